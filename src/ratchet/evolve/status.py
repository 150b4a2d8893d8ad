"""Where things stand, from the notebook and git alone."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from msgspec import Struct

from ratchet.config import Config
from ratchet.core.text import read_text
from ratchet.evolve.ledger import Ledger
from ratchet.evolve.repository import Repository
from ratchet.evolve.tasks import Backlog, Task
from ratchet.notebook import book
from ratchet.notebook.book import Notebook
from ratchet.notebook.records import Record

WORKFLOW, MISSED_RUNS = ".github/workflows/evolve.yml", 3


class TaskLine(Struct):
    source: str
    title: str
    label: str
    why: str


class RunLine(Struct):
    run: int
    time: str
    outcome: str
    title: str
    reason: str
    branch: str
    cost: float


class Status(Struct, tag="status", tag_field="type"):
    stopped: str | None
    next: TaskLine | None
    may_come_first: list[str]
    parked: list[TaskLine]
    held: list[RunLine]
    last_runs: list[RunLine]
    month_spend: float
    month_cap: float
    warnings: list[str]


def status(config: Config) -> Status:
    repository, settings = Repository(config.root, to_land=False), config.evolve
    ledger = Ledger.at(repository, repository.tip(), on_disk := Notebook.on_disk(config.root))
    backlog = Backlog(on_disk, settings, ledger.state if not repository.uncommitted(book.WRITTEN_BY_PEOPLE) else "")
    queue, records = list(backlog.queue()), ledger.notebook.records
    upcoming = next((task for task in queue if not task.parked), None)
    stopped = ledger.reason_to_idle(settings) or ledger.reason_to_pause()
    late = _overdue(config.root, records[-1]) if records and upcoming and not stopped else None
    return Status(
        stopped,
        _task(upcoming, upcoming.why) if upcoming else None,
        ["Failing tests would come first; they are not run for this."]
        + [f"GitHub issues labelled {settings.github_label} come after the file's."] * bool(settings.github_label),
        [_task(task, task.parked) for task in (*backlog.parked_tests(), *queue) if task.parked],
        list(map(_run, ledger.waiting)),
        list(map(_run, records[:-6:-1])),
        round(ledger.this_month.spend, 4),
        settings.max_cost_per_month,
        [*filter(None, [late]), *ledger.notebook.warnings()],
    )


def _task(task: Task, why: str) -> TaskLine:
    return TaskLine(task.name.source, task.name.title, task.name.label, why)


def _run(record: Record) -> RunLine:
    title = record.title or record.task.title
    return RunLine(record.run, record.time, record.fate, title, record.reason, record.branch, record.usage.cost)


def _overdue(root: Path, last: Record) -> str | None:
    """There is work, yet runs that the workflow's schedule promised have not come. Without one, a week is too long."""
    from cronsim import CronSim, CronSimError

    text = read_text(root / WORKFLOW) if (root / WORKFLOW).is_file() else ""
    schedules = re.findall(r"""^[ \t-]*cron:\s*["']?([^"'#\n]+)""", text, re.M)
    with suppress(CronSimError, ValueError):
        then, now = datetime.fromisoformat(last.time), datetime.now(UTC)
        missed = sum(moment < now for one in schedules for moment in islice(CronSim(one, then), MISSED_RUNS))
        if missed >= MISSED_RUNS or (not schedules and (now - then).days >= 7):
            return (
                f"Scheduled runs have stopped coming: there is work, but no run since {last.time[:10]}. "
                "Pull, then check the schedule. GitHub turns one off after 60 quiet days, and in forks."
            )
    return None
