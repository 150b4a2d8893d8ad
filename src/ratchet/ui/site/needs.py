"""What waits for the reader, and what holds cycles up."""

from dataclasses import dataclass
from urllib.parse import urlencode

from ratchet.config import EvolveSettings
from ratchet.evolve.ledger import Ledger
from ratchet.evolve.repository import Repository
from ratchet.evolve.tasks import Backlog, Task
from ratchet.evolve.waiting import Waiting, waiting
from ratchet.notebook import issues, roadmap


@dataclass(frozen=True)
class Needs:
    waiting: list[Waiting]
    idle: str | None  # why no cycle starts
    parked: list[Task]  # for another reason than those in `waiting`
    hosted: str  # the repository's page on GitHub
    pushed: set[str]  # the branches that are there

    @classmethod
    def of(cls, ledger: Ledger, settings: EvolveSettings, repository: Repository, hosted: str) -> "Needs":
        found = waiting(ledger)
        listed = {one.task.title if one.task else one.title for one in found}
        queue = ledger.parking_reverted(Backlog(ledger.notebook, settings, ledger.state).queue())
        filed = [task for task in queue if task.name.source in ("issue", "roadmap")]
        return cls(
            waiting=found,
            idle=ledger.reason_to_idle(settings),
            parked=[task for task in filed if task.parked and task.name.title not in listed],
            hosted=hosted,
            pushed=repository.pushed_branches() or set(),
        )

    def link(self, one: Waiting) -> str:
        """Where it can be settled on GitHub, if anywhere."""
        if not self.hosted:
            return ""
        if one.branch in self.pushed:
            return f"{self.hosted}/pulls?{urlencode({'q': f'is:pr head:{one.branch}'})}"
        if not one.edit:
            return ""
        if one.task and one.task.github:
            return f"{self.hosted}/issues/{one.task.number}"
        if one.task and one.task.source == "issue":
            return f"{self.hosted}/blob/HEAD/{issues.PATH}"
        return f"{self.hosted}/blob/HEAD/{roadmap.PATH}"
