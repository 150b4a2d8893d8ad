"""One cycle, from the lock to the landing."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from ratchet.config import Config
from ratchet.core import spending
from ratchet.core.budget import Budget
from ratchet.core.errors import RatchetError
from ratchet.core.events import Emit, Event, Notice, Phase, Replied
from ratchet.core.protocols import Provider
from ratchet.core.spending import Charge
from ratchet.core.text import one_line
from ratchet.evolve import github, handover, outcome, prompt
from ratchet.evolve.candidates import Candidates
from ratchet.evolve.filing import IGNORED, Filing
from ratchet.evolve.landing import Landed, Landing, Reach, Regate
from ratchet.evolve.ledger import Ledger
from ratchet.evolve.outcome import CycleResult
from ratchet.evolve.proposal import Proposal
from ratchet.evolve.purse import Purse
from ratchet.evolve.repository import Repository
from ratchet.evolve.tasks import Backlog, Task
from ratchet.evolve.unlanded import Unlanded
from ratchet.gate import stages
from ratchet.gate.baseline import Baseline, measure
from ratchet.gate.diff import Diff
from ratchet.gate.judgement import Judgement
from ratchet.providers.fallback import Fallback, connect
from ratchet.runners import TestId
from ratchet.safety import key_shapes, sandbox
from ratchet.safety.secrets import Secrets, redacting
from ratchet.safety.store import Snapshot
from ratchet.workspace.workspaces import Workspaces


@dataclass(frozen=True)
class Options:
    push: bool = False
    sandboxed: bool = True
    resume: bool = False
    candidates: int = 1
    only_candidate: int | None = None  # this machine's one of `candidates`, from 0
    hand_over: Path | None = None  # write the proposal here, for `publish`, and land nothing
    reservation: Charge | None = None  # what `reserve` set aside for all the candidates


def run(config: Config, options: Options, emit: Emit, provider: Provider | None = None) -> CycleResult:
    secrets = Secrets.of(config.root)
    emit = redacting(emit, lambda text: key_shapes.redact(text, secrets))
    try:
        with ExitStack() as stack:
            charge = _first_charge(options)
            return _Cycle(config, options, emit, secrets, provider, stack, charge).run()
    except (RatchetError, OSError) as error:
        return CycleResult("error", key_shapes.redact(str(error), secrets))
    except KeyboardInterrupt:
        return CycleResult("error", "Interrupted.")


def _first_charge(options: Options) -> Charge:
    """A receipt for nothing comes before all else, so that a cycle that fails to start frees its reservation."""
    charge = Charge()
    if options.reservation:
        machines = 1 if options.only_candidate is None else options.candidates
        charge = Charge(reserved=options.reservation.spend / machines)
    if options.hand_over:
        spending.write(options.hand_over / handover.RECEIPT, charge)
    return charge


class _Cycle:
    def __init__(
        self,
        config: Config,
        options: Options,
        emit: Emit,
        secrets: Secrets,
        provider: Provider | None,
        stack: ExitStack,
        charge: Charge,
    ) -> None:
        self.config = config
        self.settings = config.evolve
        self.options = options
        self.secrets = secrets
        self._forward = emit
        self.replies = 0
        self.repository = Repository(config.root)
        self.unlanded = Unlanded(self.repository)
        stack.callback(self.unlanded.save)  # runs once the scratch folder is gone
        self.store = stack.enter_context(self.repository.session())
        self.provider = provider or connect(config)
        self.sandbox = sandbox.find() if options.sandboxed else sandbox.UNCONFINED
        self.budget = Budget(math.inf, self.settings.max_minutes * 60, self.settings.max_tokens or math.inf)
        receipt = options.hand_over and options.hand_over / handover.RECEIPT
        self.purse = Purse(self.repository, self.settings, emit, charge, options.reservation, receipt)
        stack.callback(self.purse.close)
        self.filing = Filing(self.repository, self.store, secrets)
        self.landing = Landing(self.filing, self.settings, Reach.HERE_AND_REMOTE if options.push else Reach.HERE)
        self._open_workspaces = stack.enter_context(ExitStack())

    def emit(self, event: Event) -> None:
        if isinstance(event, Replied):
            self.replies += 1
        self._forward(event)

    def run(self) -> CycleResult:
        self._check_the_ground()
        ledger = Ledger.at(self.repository, self.repository.tip())
        if left := self._left_unlanded(ledger):
            return self._land(left)
        if reason := ledger.reason_to_idle(self.settings, without=self.purse.own):
            return self._idle(reason)
        if not self.options.resume and (reason := ledger.reason_to_pause()):
            raise RatchetError(reason)
        workspaces = self._workspaces(self.repository.tip())
        baseline = self._baseline(workspaces, ledger)
        ledger = self._with_filed_work(ledger, workspaces.base)
        backlog = Backlog(ledger.notebook, self.settings, ledger.state)
        queue = self._queue(ledger, backlog, workspaces.base, baseline)
        if not (task := next((task for task in queue if not task.parked), None)):
            parked = "; ".join(f"{task.name.label} ({task.parked})" for task in queue[:5])
            return self._idle(f"Nothing to do. Parked: {parked}.")
        if not self.purse.open(ledger, self.budget, self.options.push):
            return self._idle(f"The monthly cap of ${self.settings.max_cost_per_month:.2f} is reached.")
        message = prompt.first_message(task, ledger.notebook, backlog.attempts(task), baseline, self.settings.max_steps)
        candidates = Candidates(
            task=task,
            message=message,
            ledger=ledger,
            workspaces=workspaces,
            baseline=baseline,
            provider=self.provider,
            secrets=self.secrets,
            budget=self.budget,
            total=self.options.candidates,
            refusals=backlog.refusals(task),
        )
        winner = candidates.best(self.options.only_candidate)
        winner = Proposal(replace(winner.record, charges=[self.purse.charge.id]), winner.tree)
        if not self.replies and not self.budget.usage.spend:
            return CycleResult("error", winner.record.reason, task=task.name)
        return self._deliver(winner, candidates.judgements.get(winner.record.id))

    def _left_unlanded(self, ledger: Ledger) -> Proposal | None:
        """A passed change whose landing an earlier cycle did not finish."""
        if self.options.hand_over or not (left := self.unlanded.read(self.store)):
            return None
        if any(record.id == left.record.id for record in ledger.records):
            self.unlanded.forget()
            return None
        self.emit(Notice(f"Landing what the last cycle could not: {left.record.title}"))
        return left

    def _baseline(self, workspaces: Workspaces, ledger: Ledger) -> Baseline:
        if isinstance(self.provider, Fallback):
            self.provider.warm_up()
        self.emit(Phase("baseline"))
        return measure(workspaces, Backlog(ledger.notebook, self.settings, ledger.state).flaky_tests)

    def _with_filed_work(self, ledger: Ledger, base: str) -> Ledger:
        if self.options.hand_over:
            return ledger
        self.filing.commit_edits()
        tip = self.repository.tip()
        return ledger if tip == base else Ledger.at(self.repository, tip)

    def _queue(self, ledger: Ledger, backlog: Backlog, base: str, baseline: Baseline) -> list[Task]:
        for warning in ledger.notebook.warnings(with_journal=False):
            self.emit(Notice(warning))
        failing = backlog.failing(baseline, self._test_wording(base))
        return list(ledger.parking_reverted(backlog.queue(failing, github.tasks(self.config, self.emit))))

    def _check_the_ground(self) -> None:
        if self.sandbox.caveat:
            self.emit(Notice(self.sandbox.caveat))
        if ignored := [name for name in self.config.ignored if name in ("base_url", "protocol", "sandbox_read")]:
            raise RatchetError(
                f"ratchet.toml sets {', '.join(ignored)}. Run `ratchet trust`, or pass --trust, to allow that."
            )
        self.filing.check()
        self.filing.edits()
        for path in self.filing.ignored():
            self.emit(Notice(IGNORED.format(path)))
        if self.options.push:
            self.landing.catch_up()
        elif self.options.hand_over:
            handover.look_at_remote(self.repository)

    def _workspaces(self, base: str) -> Workspaces:
        self._open_workspaces.close()  # the project has one place for them
        workspaces = Workspaces(
            config=self.config, store=self.store, base=base, sandbox=self.sandbox, budget=self.budget, emit=self.emit
        )
        return self._open_workspaces.enter_context(workspaces)

    def _test_wording(self, base: str) -> Callable[[TestId], str]:
        """Editing a test's file unparks it. Where the runner names no file, any change does."""
        blob = cache(lambda path: self.store.git.maybe("rev-parse", "-q", "--verify", f"{base}:{path}"))
        state = self.repository.state(base)
        return lambda test: f"{test} {blob(test.file) if test.file else state}"

    def _regate(self, old: Judgement, proposal: Proposal, tip: str, tree: str) -> Proposal:
        """The branch moved: test the merged change again. The reviewer's approval of the change itself stands."""
        self.emit(Phase("gate", "the branch moved"))
        try:
            workspaces = self._workspaces(tip)
            baseline = measure(workspaces, set(map(str, old.baseline.flaky)))
            diff = Diff(
                store=self.store, base=tip, snapshot=Snapshot(tree), settings=self.settings, secrets=self.secrets
            )
            proposal = proposal.measured(stages.judge(diff, old.claim, baseline, workspaces, self.provider))
        except RatchetError as error:
            proposal = proposal.demoted("held", one_line(f"The branch moved, and testing again failed: {error}", 600))
        return Proposal(replace(proposal.record, usage=self.budget.usage), proposal.tree).redacted(self.secrets)

    def _idle(self, reason: str) -> CycleResult:
        if self.options.hand_over:
            handover.write(self.options.hand_over, self.store, None)
            return CycleResult("idle", reason)
        return self._announce(self.landing.land(None), reason)

    def _deliver(self, proposal: Proposal, judgement: Judgement | None) -> CycleResult:
        if self.options.hand_over:
            handover.write(self.options.hand_over, self.store, proposal)
            return outcome.of(proposal.record)
        self.unlanded.keep(self.store, proposal)
        return self._land(proposal, partial(self._regate, judgement) if judgement else None)

    def _land(self, proposal: Proposal, regate: Regate | None = None) -> CycleResult:
        self.emit(Phase("land"))
        try:
            landed = self.landing.land(proposal, regate)
        except (RatchetError, OSError) as error:
            if not proposal.tree:
                raise
            raise RatchetError(f"The change is kept, and the next cycle lands it. {error}") from None
        self.unlanded.forget()
        return self._announce(landed)

    def _announce(self, landed: Landed, idle: str = "") -> CycleResult:
        return outcome.after(landed, idle, github.announce(self.config, self.repository, landed, self.emit))
