"""Judging a change against a baseline that is kept from one check to the next."""

from ratchet.gate import integrity, kept_baselines, losses, stages
from ratchet.gate.baseline import Baseline, measure
from ratchet.gate.diff import Diff
from ratchet.gate.judgement import Judgement
from ratchet.runners import Report
from ratchet.workspace.workspaces import Workspaces


def judge(diff: Diff, workspaces: Workspaces, first_run: Report | None = None) -> Judgement:
    """`first_run` is a run of the base's tests that has just been made."""
    kept = None if first_run else kept_baselines.recall(workspaces)
    judgement = stages.examine(diff, kept or _measure(workspaces, first_run), workspaces)
    if kept and _is_in_doubt(judgement, workspaces):
        fresh = _measure(workspaces)
        if _outcomes(fresh) != _outcomes(kept):
            judgement = stages.examine(diff, fresh, workspaces)
    return _with_weakened_tests(judgement)


def _measure(workspaces: Workspaces, first_run: Report | None = None) -> Baseline:
    baseline = measure(workspaces, first_run=first_run)
    kept_baselines.keep(workspaces, baseline)
    return baseline


def _is_in_doubt(judgement: Judgement, workspaces: Workspaces) -> bool:
    """Whether a baseline that is out of date could have blamed the change, or excused it."""
    baseline = judgement.baseline
    after = judgement.after
    if judgement.verdict == "rejected" or (after and losses.lost(baseline.report, after)):
        return True
    if any(workspaces.run(workspaces.base, command).ok for command in baseline.failing_checks):
        return True
    if not after or not (excused := after.having("failed")):
        return False
    again = workspaces.test("baseline, again", workspaces.base, only=excused)
    return not set(excused) <= set(again.having("failed"))


def _outcomes(baseline: Baseline) -> object:
    states = {test: result.state for test, result in baseline.report.results.items()}
    return states, baseline.flaky, set(baseline.failing_checks), baseline.report.process.ok


def _with_weakened_tests(judgement: Judgement) -> Judgement:
    """The gate stops at a broken test, before it looks for weakened ones. A person wants to hear of both at once."""
    if judgement.verdict != "rejected" or not judgement.roles:
        return judgement
    weakened = integrity.check(judgement.diff, judgement.roles, judgement.baseline.report).findings
    return judgement.adding(finding for finding in weakened if finding not in judgement.findings)
