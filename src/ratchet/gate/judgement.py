"""What the gate found, with its evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ratchet.gate.baseline import Baseline
from ratchet.gate.claim import Claim
from ratchet.gate.diff import Diff
from ratchet.gate.findings import Finding, Verdict, verdict_of
from ratchet.gate.proof import Proof
from ratchet.gate.roles import Roles
from ratchet.notebook.records import Measurement
from ratchet.runners import Report, TestId


@dataclass(frozen=True, kw_only=True)
class Judgement:
    diff: Diff
    claim: Claim
    baseline: Baseline
    findings: Sequence[Finding] = ()
    roles: Roles = field(default_factory=dict)
    after: Report | None = None
    flaky: Sequence[TestId] = ()
    proof: Proof | None = None
    metric: Measurement | None = None

    def adding(self, findings: Iterable[Finding]) -> "Judgement":
        return replace(self, findings=[*self.findings, *findings])

    @property
    def verdict(self) -> Verdict | None:
        return verdict_of(self.findings)

    @property
    def deciding(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == self.verdict]
