"""How a cycle ended."""

from ratchet.core.events import Event
from ratchet.core.messages import Usage
from ratchet.evolve.landing import Landed
from ratchet.notebook import journal
from ratchet.notebook.records import Outcome, Record, TaskName


class CycleResult(Event, tag="result", frozen=True):
    outcome: Outcome
    reason: str
    run: int | None = None
    task: TaskName | None = None
    usage: Usage = Usage()
    branch: str = ""
    entry: str = ""  # as the journal has it


def of(record: Record, problem: str = "") -> CycleResult:
    outcome: Outcome = "error" if problem else record.outcome
    entry = journal.render(record) if record.run else ""
    return CycleResult(
        outcome, problem or record.reason, record.run or None, record.task, record.usage, record.branch, entry
    )


def after(landed: Landed, idle: str, *problems: str) -> CycleResult:
    problem = " ".join(filter(None, [*landed.problems, *problems]))
    if landed.record:
        return of(landed.record, problem)
    return CycleResult("error", problem) if problem else CycleResult("idle", idle)
