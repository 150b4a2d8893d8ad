"""One attempt at a task: the model works in a scratch clone, and `finish` calls the gate."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from ratchet.app import assemble, workspace_tools
from ratchet.context import skills
from ratchet.core.advisors import budget_warnings
from ratchet.core.budget import Budget
from ratchet.core.errors import RatchetError, Stop
from ratchet.core.events import Notice, Phase, Result
from ratchet.core.messages import Assistant
from ratchet.core.protocols import Provider
from ratchet.core.text import count, one_line
from ratchet.core.tool import Output, tool
from ratchet.evolve import prompt
from ratchet.evolve.gate import stages
from ratchet.evolve.gate.case import Case, Claim
from ratchet.evolve.gate.protected import RefuseEarly
from ratchet.evolve.gate.strays import MAX_FILE
from ratchet.evolve.junit import Report
from ratchet.evolve.tasks import Task
from ratchet.evolve.workshop import Workshop
from ratchet.notebook.book import Notebook
from ratchet.notebook.records import Kind, Resolution
from ratchet.safety import key_shapes
from ratchet.safety.permissions import Permissions
from ratchet.safety.secrets import Secrets
from ratchet.tools.web import Web, addresses_in

REPAIRS, REMINDERS = 2, 2


@dataclass
class Attempt:
    task: Task
    notebook: Notebook
    workshop: Workshop
    baseline: Report
    provider: Provider
    secrets: Secrets
    budget: Budget
    case: Case | None = None  # the last that the gate judged to the end
    claim: Claim | None = None
    web: Web = field(default_factory=Web)
    _verdicts: int = 0
    _reminders: int = 0

    def run(self, first_message: str) -> Result:
        workshop, emit = self.workshop, self.workshop.emit
        self._bench = bench = workshop.bench("work", workshop.base)
        self.web.given = addresses_in(self.task.text)
        clone = bench.shell.cwd

        def warn(text: str) -> None:
            emit(Notice(text.replace(f"{clone}/", "")))

        self._instructions = prompt.instructions(clone, warn)
        available = skills.discover(clone, warn, personal=False)
        tools = [*workspace_tools(bench.shell, self.secrets, self.budget), *self.web.tools()]
        return assemble(
            self.provider,
            prompt.system(self._instructions, available, self.task, workshop),
            [*tools, skills.skill_tool(available), tool(self.finish, "internal")],
            [
                RefuseEarly(clone, workshop.config.evolve),
                Permissions(clone, ["web_*"], workshop.config.agent.deny, sandboxed=True),
            ],
            self.budget,
            self.secrets,
            emit,
            [self._remind, budget_warnings(self.budget, "Keep some for the gate and a repair: call `finish` in time.")],
        ).run(first_message)

    def finish(
        self,
        kind: Kind,
        title: Annotated[str, Meta(min_length=1)],
        summary: str,
        learning: str = "",
        follow_ups: Sequence[str] = (),
        resolution: Resolution | None = None,
        untestable: str = "",
    ) -> Output:
        """Hand your work to the gate. Give resolution only if the task is not simply fixed."""
        if self.task.name.source == "research" and not all(addresses_in(one) & self.web.found for one in follow_ups):
            raise RatchetError("Each follow-up must end with an address that web_search returned. Drop those without.")
        new_items = self.notebook.new_items([self._prose(one, 400) for one in follow_ups])
        self.claim = claim = Claim(
            kind,
            self._prose(title, 100) or self.task.name.title,
            self._prose(summary, 1500),
            self._prose(learning, 800),
            new_items,
            resolution or "fixed",
            self._prose(untestable, 500),
        )
        try:
            return self._judge(claim)
        except Stop:
            raise
        except Exception as error:  # a fault of the harness is not for the model to repair
            raise Stop(f"The gate could not run: {error}") from error

    def _judge(self, claim: Claim) -> Output:
        workshop, last = self.workshop, self.case
        self._bench.shell.close()
        snapshot = self._bench.folder.snapshot(MAX_FILE)
        if last and last.snapshot == snapshot and last.claim == claim:
            return Output(f"Nothing changed, so it stays {last.verdict}.", ends_run=True)
        workshop.emit(Phase("gate"))
        settings = workshop.config.evolve
        facts = (self.task, claim, workshop, self.baseline, self._instructions, self.provider)
        self.case = case = stages.judge(Case(workshop.store, workshop.base, snapshot, settings, self.secrets, *facts))
        self._verdicts += 1
        if not case.verdict:
            return Output("The gate passed it.", ends_run=True)
        problems = "\n\n".join(key_shapes.redact(f"{one.problem} {one.mend}", self.secrets) for one in case.deciding)
        left = REPAIRS + 1 - self._verdicts
        if not left or not all(finding.mend for finding in case.deciding):
            return Output(f"{case.verdict.capitalize()}. {problems}", failed=True, ends_run=True)
        if case.verdict == "held":
            ending = (
                "If the task needs it as it is, call `finish` again with the same arguments, and a person will decide."
            )
            return Output(f"This would be held for a person.\n\n{problems}\n\n{ending}", failed=True)
        return Output(
            f"Rejected.\n\n{problems}\n\nMend it and call `finish` again: {count(left, 'repair')} left.", True
        )

    def _remind(self, reply: Assistant, outputs: Sequence[Output]) -> str | None:
        if reply.calls or self._reminders == REMINDERS:
            return None
        self._reminders += 1
        return "Nobody reads this, and work that does not reach `finish` is dropped. Go on, or call `finish`."

    def _prose(self, text: str, limit: int) -> str:
        return one_line(key_shapes.redact(one_line(text, 20 * limit), self.secrets), limit)
