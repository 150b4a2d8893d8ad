"""The order of the checks: cheap ones first, and none after a stage that rejects."""

from collections.abc import Iterator
from dataclasses import replace

from ratchet.core.protocols import Provider
from ratchet.core.text import printable, some
from ratchet.gate import (
    hygiene,
    integrity,
    kind,
    leaks,
    metric,
    mixtures,
    old_tests,
    project_checks,
    proof,
    protected,
    regressions,
    roles,
    settings,
    syntax,
)
from ratchet.gate.baseline import Baseline
from ratchet.gate.claim import Claim
from ratchet.gate.diff import Diff
from ratchet.gate.findings import Finding, verdict_of
from ratchet.gate.judgement import Judgement
from ratchet.gate.proof import Proof
from ratchet.gate.roles import Role
from ratchet.workspace.workspaces import SetupFailed, Workspaces


def without_running(diff: Diff) -> list[Finding]:
    """As much as can be said without running the change. The publishing job repeats this."""
    if verdict_of(findings := _unfit(diff)):
        return findings
    assigned = roles.assign(diff)
    return [*hygiene.check_breadth(diff), *settings.check(diff, assigned), *integrity.check(diff, assigned).findings]


def judge(diff: Diff, claim: Claim, baseline: Baseline, workspaces: Workspaces, model: Provider | None) -> Judgement:
    """Everything but the review. `model` is only for a metric that asks for one."""
    judgement = Judgement(diff=diff, claim=claim, baseline=baseline, findings=_unfit(diff) + kind.check(diff, claim))
    if judgement.verdict or not diff.changes:
        return judgement
    try:
        for judgement in _measuring(judgement, workspaces, model):  # noqa: B020
            if judgement.verdict == "rejected":
                break
    except SetupFailed as failure:
        return _unbuilt(judgement, failure)
    return judgement


def _unfit(diff: Diff) -> list[Finding]:
    """What no commit may hold."""
    findings = protected.check(diff) + hygiene.check(diff)
    if len(diff.changes) <= hygiene.MAX_FILES:
        findings += leaks.check(diff) + syntax.check(diff)
    return findings


def _measuring(judgement: Judgement, workspaces: Workspaces, model: Provider | None) -> Iterator[Judgement]:
    """The judgement as it stands after each stage."""
    diff = judgement.diff
    claim = judgement.claim
    baseline = judgement.baseline

    checked = project_checks.check(diff, claim, baseline, workspaces)
    yield (judgement := judgement.adding(checked.findings + hygiene.check_breadth(diff)))

    after = workspaces.test(regressions.LABEL, diff.tree)
    assigned = roles.assign(diff, [baseline.report, after])
    judgement = replace(judgement, after=after, roles=assigned)
    yield (judgement := judgement.adding(kind.check_content(diff, claim, assigned) + settings.check(diff, assigned)))

    if packages := regressions.awaits_packages(after, baseline.report, assigned):
        yield judgement.adding([_untested(f"its tests need {some(packages)}, which the base does not install")])
        return
    changed = regressions.check(diff, after, baseline, workspaces)
    yield (judgement := judgement.adding(changed.findings))

    edits = integrity.check(diff, assigned, baseline.report)
    fewer = regressions.check_what_ran(diff, assigned, after, baseline.report, edits)
    yield (judgement := judgement.adding(edits.findings + fewer + proof.check_task(claim, after)))

    guarded = old_tests.check(diff, assigned, edits, baseline, workspaces)
    judgement = replace(judgement, flaky=changed.flaky + guarded.flaky)
    yield (judgement := judgement.adding(guarded.findings))

    if claim.kind in ("fix", "feature"):
        flaky = {*baseline.flaky, *judgement.flaky}
        search = proof.Search(
            diff=diff, roles=assigned, baseline=baseline, after=after, flaky=flaky, workspaces=workspaces
        )
        found = Proof(checked.mended, weak=False) if checked.mended else search.find(claim)
        yield (judgement := replace(judgement, proof=found).adding(proof.check(claim, found)))

    if diff.settings.metric:
        tree = mixtures.without_settings(diff, assigned)
        optimizing = claim.kind == "optimize"
        measured = metric.check(diff.settings.metric, tree, workspaces, optimizing=optimizing, model=model)
        yield replace(judgement, metric=measured.measurement).adding(measured.findings)


def _unbuilt(judgement: Judgement, failure: SetupFailed) -> Judgement:
    assigned = roles.assign(judgement.diff, [judgement.baseline.report])
    judgement = replace(judgement, roles=assigned)
    printed = printable(failure.done.output)[-2500:].strip()
    if not failure.by_the_change:
        return judgement.adding(
            [_untested("it alters what `setup` reads, and `setup` cannot run again without network")]
        )
    if manifests := [path for path, role in assigned.items() if role in (Role.SETTINGS, Role.METADATA)]:
        why = f"with its edit of {some(manifests)}, `setup` {failure.done.ending} without network"
        return judgement.adding([_untested(why, f"Do without that edit, if the task allows. It printed:\n{printed}")])
    problem = f"With the change, `setup` {failure.done.ending}."
    return judgement.adding([Finding("rejected", problem, f"Make the project build again. It printed:\n{printed}")])


def _untested(why: str, mend: str = "") -> Finding:
    return Finding("held", f"The change is untested: {why}.", mend)
