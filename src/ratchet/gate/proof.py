"""Rejects a fix or feature that has no test which fails before it and passes after."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ratchet.gate import mixtures
from ratchet.gate.baseline import Baseline
from ratchet.gate.claim import Claim
from ratchet.gate.diff import Diff
from ratchet.gate.findings import Finding
from ratchet.gate.losses import named
from ratchet.gate.roles import Role, Roles
from ratchet.runners import Report, TestId
from ratchet.workspace.workspaces import SetupFailed, Workspaces

LABEL = "the new tests on the old code"


@dataclass(frozen=True)
class Proof:
    test: str
    weak: bool  # before the change it did not get as far as an assertion, or only an exit code says that it failed


@dataclass(frozen=True, kw_only=True)
class Search:
    diff: Diff
    roles: Roles
    baseline: Baseline
    after: Report
    flaky: Collection[TestId]
    workspaces: Workspaces

    def find(self, claim: Claim) -> Proof | None:
        passing = [test for test in self.after.having("passed") if test not in self.flaky]
        passing.sort(key=lambda test: test in self.baseline.report.results)  # a new test makes the clearest proof
        mended = _best(passing, self.baseline.report)
        if mended and claim.failing_tests:
            return mended
        shown = self._on_old_code(passing, with_data=False) or self._on_old_code(passing, with_data=True)
        if shown and not (shown.weak and mended):
            return shown
        return mended or self._in_new_module(passing)

    def _in_new_module(self, passing: Sequence[TestId]) -> Proof | None:
        """The inline tests of a new file have no old code to run on."""
        added = {change.path for change in self.diff.changes if not change.old.exists}
        modules = {path for path in added if self.roles[path] is Role.SOURCE_WITH_TESTS}
        for test in passing:
            if modules and test not in self.baseline.report.results and (test.file in modules or not test.file):
                return Proof(str(test), weak=True)
        return None

    def _on_old_code(self, passing: Sequence[TestId], with_data: bool) -> Proof | None:
        """`with_data` is for new cases that stand in a data file."""
        tree = mixtures.new_tests_on_old_code(self.diff, self.roles, with_data)
        if tree in (self.diff.tree, self.diff.store.tree_of(self.diff.base)) or not passing:
            return None
        new = [test for test in passing if test not in self.baseline.report.results]
        if with_data and (not new or tree == mixtures.new_tests_on_old_code(self.diff, self.roles)):
            return None
        try:
            before = self.workspaces.test(LABEL, tree, self._affected(passing, new))
        except SetupFailed:
            before = None
        if before and not before.trouble and before.coarse == self.after.coarse:
            return _best(passing, before)
        candidates = new or [test for test in passing if test.file in self.roles] or passing
        return Proof(str(candidates[0]), weak=True)

    def _affected(self, passing: Sequence[TestId], new: Sequence[TestId]) -> list[TestId]:
        """Empty, which stands for all, if a helper or data changed."""
        in_changed_files = [test for test in passing if test.file in self.roles]
        changed = {path for path, role in self.roles.items() if role in (Role.TEST, Role.TEST_DATA)}
        if changed <= {test.file for test in in_changed_files}:
            return [*new, *in_changed_files]
        return []


def check(claim: Claim, proof: Proof | None) -> list[Finding]:
    if proof:
        return []
    if claim.untestable:
        return [Finding("held", f"The author says that no test can prove it: {claim.untestable}")]
    problem = f"No test fails before this {claim.kind} and passes after."
    mend = (
        f"In the run of {LABEL}, nothing failed that passes now. Add a test that shows the change, where the test "
        "command finds it. If none can, say why in `untestable`."
    )
    return [Finding("rejected", problem, mend)]


def check_task(claim: Claim, after: Report) -> list[Finding]:
    failed = set(after.having("failed"))
    if not claim.failing_tests or not all(test in failed for test in claim.failing_tests):
        return []
    problem = f"With the change, the tests that were the task still fail: {named(claim.failing_tests)}."
    return [Finding("rejected", problem, f"Make at least one of them pass.\n\n{after.explain(claim.failing_tests)}")]


def _best(passing: Sequence[TestId], before: Report) -> Proof | None:
    failed = set(before.having("failed"))
    for test in passing:
        if test in failed and not before.results[test].only_missing:
            return Proof(str(test), weak=before.coarse)
    for test in passing:
        if test in failed or before.load_failure(test):
            return Proof(str(test), weak=True)
    return None
