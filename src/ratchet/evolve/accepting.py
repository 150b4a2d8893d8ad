"""Testing a change that a person accepts. Their word lifts holds, but no failing test, secret or protected path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ratchet.config import Config, commands
from ratchet.core.budget import Budget
from ratchet.core.errors import RatchetError
from ratchet.core.events import Emit, Phase
from ratchet.core.text import some
from ratchet.evolve.filing import Filing
from ratchet.evolve.ledger import Ledger
from ratchet.gate import dependencies, stages
from ratchet.gate.baseline import Baseline, measure
from ratchet.gate.claim import Claim
from ratchet.gate.diff import Diff
from ratchet.gate.findings import Finding
from ratchet.gate.judgement import Judgement
from ratchet.notebook.records import Record
from ratchet.safety.git import IDENTITY
from ratchet.safety.sandbox import Sandbox
from ratchet.safety.store import Snapshot
from ratchet.workspace import git_rules
from ratchet.workspace.workspaces import Workspaces


@dataclass(frozen=True, kw_only=True)
class Acceptance:
    config: Config
    filing: Filing
    sandbox: Sandbox
    emit: Emit

    def test(self, record: Record, tip: str, tree: str) -> None:
        """Raises if the change must not land."""
        diff = self._diff(tip, tree)
        if not diff.changes:
            return
        git_rules.follow(self.filing.store, self.filing.repository.git, tip)
        _refuse_rejected(record, stages.without_running(diff))
        if dirty := self.filing.repository.uncommitted(diff.paths):
            raise RatchetError(f"{some(dirty)} has uncommitted changes. Commit or stash them first.")
        judgement = self._judgement(record, diff)
        _refuse_rejected(record, judgement.findings)
        if judgement.untested:
            raise RatchetError(
                f"Run {record.run} was not accepted. {judgement.findings[-1].problem} "
                "Have `setup` in ratchet.toml install what it needs, or install that yourself."
            )

    def _judgement(self, record: Record, diff: Diff) -> Judgement:
        setups = list(self._setups(diff))
        with self._workspaces(diff.base) as workspaces:
            self.emit(Phase("baseline"))
            backlog = Ledger.at(self.filing.repository, diff.base).backlog(self.config.evolve)
            baseline = measure(workspaces, backlog.flaky_tests)
            installs = any(map(dependencies.is_manifest, diff.paths))
            if not (installs and setups):
                judgement = self._gate(record, diff, baseline, workspaces)
                if not judgement.untested:
                    return judgement
        for commit in setups:
            with self._workspaces(commit) as workspaces:
                rest = self._diff(commit, diff.tree)
                judgement = self._gate(record, rest if rest.changes else diff, baseline, workspaces)
            if not judgement.untested:
                break
        return judgement

    def _setups(self, diff: Diff) -> Iterator[str]:
        """Commits on which `setup` may now run with network: with the new manifests alone, or else with everything."""
        if not commands(self.config.evolve.setup):
            return
        manifests = diff.mix(lambda change: change.new if dependencies.is_manifest(change.path) else change.old)
        for tree in dict.fromkeys([manifests, diff.tree]):
            if tree != diff.store.tree_of(diff.base):
                yield diff.store.commit(tree, [diff.base], "What a person agreed to install\n", IDENTITY)

    def _gate(self, record: Record, diff: Diff, baseline: Baseline, workspaces: Workspaces) -> Judgement:
        """A change that was held untested has the rest of the gate still to pass. Any other has had it."""
        self.emit(Phase("gate"))
        if record.untested and record.outcome == "held":
            return stages.judge(diff, Claim(kind=record.kind), baseline, workspaces, model=None)
        return stages.retest(diff, baseline, workspaces)

    def _workspaces(self, base: str) -> Workspaces:
        store = self.filing.store
        budget = Budget()
        return Workspaces(
            config=self.config, store=store, base=base, sandbox=self.sandbox, budget=budget, emit=self.emit
        )

    def _diff(self, base: str, tree: str) -> Diff:
        secrets = self.filing.secrets
        return Diff(
            store=self.filing.store, base=base, snapshot=Snapshot(tree), settings=self.config.evolve, secrets=secrets
        )


def _refuse_rejected(record: Record, findings: Sequence[Finding]) -> None:
    if problems := [finding.problem for finding in findings if finding.verdict == "rejected"]:
        raise RatchetError(
            f"Run {record.run} was not accepted. {' '.join(problems)} "
            f"`ratchet revise {record.run} -m WHAT` has the next cycle mend it."
        )
