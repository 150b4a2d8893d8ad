"""Rejects a change under which a test that passed no longer does, or a new test fails."""

from collections import Counter
from collections.abc import Iterator

from ratchet.core.text import some
from ratchet.evolve.gate import judges
from ratchet.evolve.gate.case import Case, Finding
from ratchet.evolve.junit import Report, file_of


def check(case: Case) -> Iterator[Finding]:
    if not case.changes:
        return
    failing = set(case.baseline.having("failed"))
    case.after = after = case.workshop.test("with the change", case.tree, failing)
    if problem := _trouble(case, after) or _failures(case, after):
        yield problem
        return
    # The base's own tests and settings judge the code too, so no new test file or setting can cover for it.
    guarded = case.only(lambda c: not (case.is_test(c.path) or judges.is_judge(c.path, case.settings)))
    code_changed = guarded != case.store.tree_of(case.base)
    old = after if guarded == case.tree else None
    if code_changed and not old:
        old = case.workshop.test("the base's tests", guarded, failing)
    case.flaky = sorted({*after.flaky, *(old.flaky if old else ())})
    doctests = judges.lost_doctests(case, set(map(file_of, case.baseline.states)))
    if old and not (old.trouble and _shared_edit(case)):
        broken = [test for test in _lost(case, old) if not _edited(case, test) and file_of(test) not in doctests]
        if problem := _trouble(case, old) or (_broke(old, broken) if broken else None):
            yield problem
    if doctests:
        yield Finding("held", f"A doctest is edited or removed in {some(doctests)}.", "Restore it, and add your own.")
    if not_run := [test for test in _lost(case, after) if not _edited(case, test)]:
        yield Finding("held", f"Tests that passed are no longer run: {some(not_run)}.", "Let them run again.")


def _trouble(case: Case, report: Report) -> Finding | None:
    quiet_failure = not report.process.ok and case.baseline.process.ok and not report.errors
    if trouble := report.trouble or (quiet_failure and f"exited with code {report.process.code}"):
        return Finding(
            "rejected", f"The test run {trouble}.", f"Find what hangs or ends it. It printed:\n{report.tail}"
        )
    return None


def _failures(case: Case, after: Report) -> Finding | None:
    before = case.baseline.states
    failed = [
        test for test in after.having("failed") if before.get(test) != "failed" and test not in case.baseline.flaky
    ]
    if old := [test for test in _lost(case, after) if test in failed or file_of(test) in failed]:
        return _broke(after, old)
    if new := failed + [test for test in after.flaky if test not in before]:
        mend = f"Fix the code or the test, so that it passes every time.\n\n{after.explain(new)}"
        return Finding("rejected", f"A new test fails: {some(new)}.", mend)
    return None


def _broke(report: Report, tests: list[str]) -> Finding:
    mend = (
        f"Fix your change so that they pass as they are, without help from new test files.\n\n{report.explain(tests)}"
    )
    return Finding("rejected", f"Tests that passed now fail or do not run: {some(tests)}.", mend)


def _lost(case: Case, report: Report) -> list[str]:
    """Case ids may differ from run to run, so a missing one counts only if its test passed fewer cases."""
    passed = [test for test in case.baseline.having("passed") if test not in case.baseline.flaky]
    before, now = (Counter(test.partition("[")[0] for test in tests) for tests in (passed, report.having("passed")))
    return [
        test
        for test in passed
        if report.states.get(test) != "passed"
        and (test in report.states or now[test.partition("[")[0]] < before[test.partition("[")[0]])
    ]


def _edited(case: Case, test: str) -> bool:
    """Whether the change gives this test another form. It is then judged in that form, and the change is held."""
    path, _, name = test.partition("::")
    if edits := case.test_edits.get(path):
        name = name.partition("[")[0]
        if edits.everything or any(name == one or name.startswith(f"{one}::") for one in edits.tests):
            return True
    return _shared_edit(case)


def _shared_edit(case: Case) -> bool:
    """An edit to a helper, a fixture, or a file that the runner does not tie to its tests, may bear on any test."""
    return any(edits.everything and path not in case.collected for path, edits in case.test_edits.items())
