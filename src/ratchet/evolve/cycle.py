"""One cycle, from the lock to the landing."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from ratchet.config import Config
from ratchet.core.budget import Budget
from ratchet.core.errors import RatchetError
from ratchet.core.events import Emit, Notice, Phase
from ratchet.core.protocols import Provider
from ratchet.core.text import one_line, some
from ratchet.evolve import github, handover, outcome, prompt
from ratchet.evolve.author import Attempt
from ratchet.evolve.gate import stages
from ratchet.evolve.gate.case import Case
from ratchet.evolve.junit import Report, file_of
from ratchet.evolve.landing import BY_PULL_REQUEST, Landing
from ratchet.evolve.ledger import Ledger
from ratchet.evolve.outcome import CycleResult
from ratchet.evolve.proposal import Proposal, best, conclude
from ratchet.evolve.repository import Repository
from ratchet.evolve.tasks import Backlog, Task
from ratchet.evolve.workshop import Workshop
from ratchet.notebook import book, journal, records
from ratchet.providers.fallback import Fallback, connect
from ratchet.safety import key_shapes, sandbox
from ratchet.safety.secrets import Secrets, redacting
from ratchet.safety.store import Snapshot

APPROACHES = (
    "",
    "Look for the smallest change that does the whole task.",
    "Look for the root cause, and fix it where every caller gains.",
    "Start from the edge cases: write their tests first.",
)


@dataclass(frozen=True)
class Options:
    push: bool = False
    sandboxed: bool = True
    resume: bool = False
    candidates: int = 1
    only_candidate: int | None = None  # this machine's one of `candidates`, from 0
    hand_over: Path | None = None  # write the proposal here, for `publish`, and land nothing


def run(config: Config, options: Options, emit: Emit, provider: Provider | None = None) -> CycleResult:
    secrets = Secrets.of(config.root)
    emit = redacting(emit, lambda text: key_shapes.redact(text, secrets))
    try:
        with ExitStack() as stack:
            return _Cycle(config, options, emit, secrets, provider, stack).run()
    except (RatchetError, OSError) as error:
        return CycleResult("error", key_shapes.redact(str(error), secrets))
    except KeyboardInterrupt:
        return CycleResult("error", "Interrupted.")


class _Cycle:
    def __init__(
        self,
        config: Config,
        options: Options,
        emit: Emit,
        secrets: Secrets,
        provider: Provider | None,
        stack: ExitStack,
    ) -> None:
        self.config, self.settings, self.options = config, config.evolve, options
        self.emit, self.secrets, self.stack = emit, secrets, stack
        self.repository = Repository(config.root)
        self.store = stack.enter_context(self.repository.session())
        self.provider = provider or connect(config)
        self.sandbox = sandbox.find() if options.sandboxed else sandbox.UNCONFINED
        self.budget = Budget(math.inf, self.settings.max_minutes * 60, self.settings.max_tokens or math.inf)
        aside = BY_PULL_REQUEST if self.settings.land == "pr" else ""
        self.landing = Landing(self.repository, self.store, options.push, aside, regate=self._regate)
        self.cases: dict[str, Case] = {}

    def run(self) -> CycleResult:
        self._check_the_ground()
        ledger = Ledger.at(self.repository, self.repository.tip())
        if reason := ledger.reason_to_idle(self.settings):
            return self._finish(None, reason)
        if not self.options.resume and (reason := ledger.reason_to_pause()):
            raise RatchetError(reason)
        self.budget.max_cost = min(self.settings.max_cost, self.settings.max_cost_per_month - ledger.this_month.spend)
        workshop = self._workshop(self.repository.tip())
        if isinstance(self.provider, Fallback):
            self.provider.warm_up()
        self.emit(Phase("baseline"))
        baseline = workshop.baseline()
        if not self.options.hand_over:
            self.repository.commit_filed_work()
            if (tip := self.repository.tip()) != workshop.base:
                ledger = Ledger.at(self.repository, tip)
        backlog = Backlog(ledger.notebook, self.settings, ledger.state)
        queue = self._queue(ledger, backlog, workshop, baseline)
        if not (task := next((task for task in queue if not task.parked), None)):
            parked = "; ".join(f"{task.name.label} ({task.parked})" for task in queue[:5])
            return self._finish(None, f"Nothing to do. Parked: {parked}.")
        message = prompt.first_message(task, ledger.notebook, backlog.attempts(task), baseline, self.settings.max_steps)
        winner = self._best_candidate(partial(self._attempt, task, ledger, workshop, baseline, message))
        if not winner.record.usage.tokens:  # the model never replied
            return CycleResult("error", winner.record.reason, task=task.name)
        return self._finish(winner)

    def _queue(self, ledger: Ledger, backlog: Backlog, workshop: Workshop, baseline: Report) -> list[Task]:
        for warning in ledger.notebook.warnings(with_journal=False):
            self.emit(Notice(warning))
        failing = backlog.failing(baseline, self._test_wording(workshop))
        return list(backlog.queue(failing, github.tasks(self.config, self.emit)))

    def _best_candidate(self, attempt: Callable[[int, int], Proposal]) -> Proposal:
        only = self.options.only_candidate
        numbers = range(self.options.candidates) if only is None else [only]
        proposals: list[Proposal] = []
        for number in numbers:
            proposals.append(attempt(number, len(numbers) - len(proposals)))
            if proposals[-1].record.outcome == "error":
                break
        return best(proposals, self.settings.metric)

    def _check_the_ground(self) -> None:
        if self.sandbox.caveat:
            self.emit(Notice(self.sandbox.caveat))
        if ignored := [name for name in self.config.ignored if name in ("base_url", "protocol", "sandbox_read")]:
            raise RatchetError(
                f"ratchet.toml sets {', '.join(ignored)}. Run `ratchet trust`, or pass --trust, to allow that."
            )
        if dirty := self.repository.uncommitted([journal.PATH, records.PATH, book.RUN_COUNT]):
            raise RatchetError(
                f"{some(dirty)} has uncommitted changes, and a cycle must write to it. Commit them first."
            )
        if self.options.push:
            self.landing.catch_up()
        elif self.options.hand_over:
            handover.look_at_remote(self.repository)

    def _workshop(self, base: str) -> Workshop:
        return self.stack.enter_context(
            closing(Workshop(self.config, self.store, base, self.sandbox, self.budget, self.emit))
        )

    def _test_wording(self, workshop: Workshop) -> Callable[[str], str]:
        """Editing a test's file unparks it."""
        blob = cache(lambda path: self.store.git.maybe("rev-parse", "-q", "--verify", f"{workshop.base}:{path}"))
        return lambda test: f"{test} {blob(file_of(test))}"

    def _attempt(
        self, task: Task, ledger: Ledger, workshop: Workshop, baseline: Report, message: str, number: int, left: int
    ) -> Proposal:
        """Candidates share the cycle's money and time equally."""
        total = self.options.candidates
        self.emit(Phase("work", task.name.label + (f" (candidate {number + 1} of {total})" if total > 1 else "")))
        whole = self.budget
        workshop.budget = share = Budget(
            math.inf, whole.seconds_left / left, whole.max_tokens / total, whole.max_cost / total, parent=whole
        )
        budget = Budget(self.settings.max_steps, parent=share)
        attempt = Attempt(task, ledger.notebook, workshop, baseline, self.provider, self.secrets, budget)
        result = attempt.run(f"{message} {APPROACHES[number % len(APPROACHES)]}".strip())
        proposal = conclude(attempt, result, ledger.state)
        if attempt.case:
            self.cases[proposal.record.id] = attempt.case
        seconds = round(time.monotonic() - whole.began, 1)
        return Proposal(replace(proposal.record, usage=share.usage, seconds=seconds), proposal.tree).redacted(
            self.secrets
        )

    def _regate(self, proposal: Proposal, tip: str, tree: str) -> Proposal:
        """The branch moved: test the merged change again. The reviewer's approval of the change itself stands."""
        self.emit(Phase("gate", "the branch moved"))
        old = self.cases[proposal.record.id]
        try:
            workshop = self._workshop(tip)
            facts = (old.task, old.claim, workshop, workshop.baseline(), old.instructions, old.provider)
            case = stages.judge(
                Case(self.store, tip, Snapshot(tree), self.settings, self.secrets, *facts), review=False
            )
            proposal = proposal.measured(case)
        except RatchetError as error:
            proposal = proposal.demoted("held", one_line(f"The branch moved, and testing again failed: {error}", 600))
        return Proposal(replace(proposal.record, usage=self.budget.usage), proposal.tree).redacted(self.secrets)

    def _finish(self, proposal: Proposal | None, idle: str = "") -> CycleResult:
        if self.options.hand_over:
            handover.write(self.options.hand_over, self.store, proposal)
            return outcome.of(proposal.record) if proposal else CycleResult("idle", idle)
        if proposal:
            self.emit(Phase("land"))
        landed = self.landing.land(proposal)
        return outcome.after(landed, idle, github.announce(self.config, self.repository, landed, self.emit))
