"""What an attempt comes to: a record, and the tree that goes with it if the gate let it through."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from ratchet.config import Metric
from ratchet.core.events import Result
from ratchet.core.messages import Usage
from ratchet.core.text import map_strings, one_line
from ratchet.evolve.author import Attempt
from ratchet.evolve.gate.case import Case, Finding
from ratchet.evolve.tasks import timestamp
from ratchet.notebook.records import Outcome, Record
from ratchet.safety import key_shapes
from ratchet.safety.secrets import Secrets

BEST_FIRST: Sequence[Outcome] = ("landed", "held", "unchanged", "rejected", "error")


@dataclass(frozen=True)
class Proposal:
    record: Record  # its run number is given at landing
    tree: str | None = None

    def demoted(self, outcome: Outcome, reason: str) -> "Proposal":
        record = replace(self.record, outcome=outcome, reason=reason)
        if outcome == "held":
            return Proposal(record, self.tree)
        return Proposal(replace(record, learning="", follow_ups=[], resolution=None))

    def judged(self, findings: Sequence[Finding]) -> "Proposal":
        """A further verdict can only make things stricter."""
        rejections = [finding for finding in findings if finding.verdict == "rejected"]
        if rejections or (findings and self.record.outcome == "landed"):
            reason = one_line(" ".join(finding.problem for finding in rejections or findings), 1500)
            return self.demoted("rejected" if rejections else "held", reason)
        return self

    def measured(self, case: Case) -> "Proposal":
        record = replace(
            self.record,
            base=case.base,
            files=case.files[:1000],
            tests_before=case.baseline.counts,
            tests_after=case.after.counts if case.after and case.after.written else None,
            proof=case.proof,
            weak_proof=case.weak_proof,
            flaky=sorted({*case.baseline.flaky, *case.flaky})[:50],
            metric=case.metric,
        )
        return Proposal(record, case.tree if case.changes else None).judged(case.findings)

    def redacted(self, secrets: Secrets) -> "Proposal":
        """Test names, paths and errors can carry a secret too."""
        fields = map_strings(msgspec.to_builtins(self.record), lambda text: key_shapes.redact(text, secrets))
        return Proposal(msgspec.convert(fields, Record), self.tree)


def conclude(attempt: Attempt, result: Result, state: str) -> Proposal:
    case, claim = attempt.case, attempt.claim
    record = Record(
        version=1,
        run=0,
        time=timestamp(),
        outcome="landed",
        reason="The gate passed it.",
        task=attempt.task.name,
        id=os.urandom(6).hex(),
        base=attempt.workshop.base,
        state=state,
        tests_before=attempt.baseline.counts,
        flaky=attempt.baseline.flaky[:50],
        model=attempt.provider.model,
        steps=result.steps,
    )
    if claim := case.claim if case else claim:
        said = {"kind": claim.kind, "title": claim.title, "summary": claim.summary, "learning": claim.learning}
        record = replace(record, **said, follow_ups=list(claim.follow_ups), resolution=claim.resolution)
    proposal = Proposal(record).measured(case) if case else Proposal(record)
    if result.status in ("error", "interrupted"):
        return proposal.demoted("error", one_line(result.reason, 1500))
    if not case:
        return proposal.demoted("rejected", result.reason or "The model stopped without calling `finish`.")
    if case.changes or case.snapshot.oversized or case.snapshot.nested:
        return proposal
    failures = attempt.web.failures
    searched = f" The search failed: {failures[-1]}" if failures and not attempt.web.found else ""
    if case.findings:
        return proposal.demoted("unchanged", proposal.record.reason + searched)
    closing = case.claim.resolution if case.claim.resolution in ("wontfix", "already", "split") else None
    reason = f"The model changed no files{f', and resolved the task as {closing}' if closing else ''}.{searched}"
    return Proposal(replace(proposal.record, outcome="unchanged", reason=reason, resolution=closing))


def best(proposals: Sequence[Proposal], metric: Metric | None) -> Proposal:
    """By outcome, completeness, metric, proof and smallness. The winner's record bears the cost of all."""

    def rank(proposal: Proposal) -> tuple[float, ...]:
        record, sign = proposal.record, -1 if metric and metric.goal == "max" else 1
        gain = sign * record.metric.after if record.metric and record.kind == "optimize" else float("inf")
        size = sum(file.added + file.removed for file in record.files)
        return BEST_FIRST.index(record.outcome), not record.closes_task, gain, not record.proof, record.weak_proof, size

    winner = min(proposals, key=rank)
    records = [proposal.record for proposal in proposals]
    combined = replace(
        winner.record,
        usage=sum((record.usage for record in records), Usage()),
        steps=sum(record.steps for record in records),
        candidates=len(records),
        charges=sorted({name for record in records for name in record.charges}),
    )
    return Proposal(combined, winner.tree)
