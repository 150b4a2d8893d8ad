"""Rejects a fix or feature that has no test which fails before it and passes after."""

import re
from collections.abc import Iterator

from ratchet.core.text import some
from ratchet.evolve.gate.case import Case, Finding
from ratchet.evolve.junit import file_of

_ONLY_MISSING = re.compile(r"^E\s+(ImportError|ModuleNotFoundError|AttributeError: module)", re.M).search


def check(case: Case) -> Iterator[Finding]:
    if not case.after:
        return
    if case.task.tests and all(case.after.states.get(test) == "failed" for test in case.task.tests):
        mend = f"Make at least one of them pass.\n\n{case.after.explain(list(case.task.tests))}"
        yield Finding("rejected", f"The tests that were the task still fail: {some(list(case.task.tests))}.", mend)
    if case.claim.kind not in ("fix", "feature"):
        return
    passing = [test for test in case.after.having("passed") if test not in case.flaky + case.baseline.flaky]
    failed = set(case.baseline.having("failed"))
    mended = [test for test in passing if test in failed or file_of(test) in failed]
    case.proof, case.weak_proof = (mended[0], mended[0] not in failed) if mended else ("", False)
    if not case.task.tests or not mended:
        _try_new_tests(case, passing)
    if case.claim.untestable and not case.proof:
        yield Finding("held", f"The author says that no test can prove it: {case.claim.untestable}")
    elif not case.proof:
        mend = "Add one that shows the change, where the runner finds it. If none can, say why in `untestable`."
        yield Finding("rejected", f"No test fails before this {case.claim.kind} and passes after.", mend)


def _try_new_tests(case: Case, passing: list[str]) -> None:
    """Run the change's tests on the base's code."""
    changed = {change.path for change in case.changes if case.is_test(change.path)}
    if not changed:
        return
    tree = case.only(lambda change: change.path in changed or change.path.endswith("conftest.py"))
    unaffected = sorted(case.collected - changed) if changed <= set(map(file_of, passing)) else []
    before = case.workshop.test_once("new tests on the old code", case.workshop.bench("judge", tree), unaffected)
    new = [test for test in passing if test not in case.baseline.states]
    failing = [test for test in new + passing if before.states.get(test) == "failed"]
    strong = [test for test in failing if not _ONLY_MISSING(before.errors[test])]
    weak = failing + [test for test in new + passing if before.states.get(file_of(test)) == "failed"]
    # Other runners report a file that did not load under a name that is no test's.
    if before.trouble or set(before.errors) - set(case.baseline.states) - set(passing):
        weak += [test for test in new if test not in before.states]
    if strong or (weak and not case.proof):
        case.proof, case.weak_proof = (strong or weak)[0], not strong
