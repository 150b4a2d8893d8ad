"""The notebook as it truly stands at a commit: with runs that wait on the side branch, and merges noticed."""

import re
from dataclasses import dataclass

from ratchet.config import EvolveSettings
from ratchet.core.messages import Usage
from ratchet.evolve.repository import Repository
from ratchet.evolve.tasks import timestamp
from ratchet.notebook.book import Notebook
from ratchet.notebook.records import Record

# Where runs are recorded when they cannot go on the branch itself.
SIDE_BRANCH = "ratchet/journal"
RUN_TRAILER, CHANGE_TRAILER = "Ratchet-Run", "Ratchet-Change"
MAX_WAITING, MAX_PAID_ERRORS = 3, 3


@dataclass
class Ledger:
    notebook: Notebook
    branches: dict[str, list[str]]
    state: str

    @classmethod
    def at(cls, repository: Repository, commit: str, notebook: Notebook | None = None) -> "Ledger":
        """`notebook` stands in for the commit's own."""
        notebook, branches = notebook or repository.notebook(commit), repository.own_branches()
        for side in dict.fromkeys(branches.get(SIDE_BRANCH, ())):
            last = notebook.last_run
            for record in repository.notebook(side).records:
                if record.run > last:
                    notebook.write(record)
        for record in _merged(repository, commit, [record for record in notebook.records if record.waiting]):
            notebook.note_merge(record)
        return cls(notebook, branches, repository.state(commit))

    @property
    def waiting(self) -> list[Record]:
        """Deleting a held branch declines it."""
        return [record for record in self.notebook.records if record.waiting and record.branch in self.branches]

    @property
    def this_month(self) -> Usage:
        month = timestamp()[:7]
        return sum((record.usage for record in self.notebook.records if record.time.startswith(month)), Usage())

    def reason_to_idle(self, settings: EvolveSettings) -> str | None:
        if (spent := self.this_month.spend) >= settings.max_cost_per_month:
            return f"The monthly cap of ${settings.max_cost_per_month:.2f} is reached: ${spent:.2f} is spent."
        if len(waiting := self.waiting) >= MAX_WAITING:
            names = ", ".join(record.branch for record in waiting)
            return f"{len(waiting)} held changes wait for a person: {names}. Merge or delete one, and cycles go on."
        return None

    def reason_to_pause(self) -> str | None:
        last = self.notebook.records[-MAX_PAID_ERRORS:]
        paid_errors = [run for run in last if run.outcome == "error" and run.usage.cost and run.state == self.state]
        if len(paid_errors) < MAX_PAID_ERRORS:
            return None
        return (
            f"Paused after {MAX_PAID_ERRORS} paid errors in a row. The last: {last[-1].reason} "
            "Run `ratchet evolve --resume`, start the workflow by hand, or commit any change."
        )


def _merged(repository: Repository, commit: str, held: list[Record]) -> list[Record]:
    """A squash or a rebase changes a commit's id, so go by its trailer, or else by the content of its files."""
    if not held:
        return []
    log = repository.git("log", f"--grep={CHANGE_TRAILER}: ", "--format=%B", "--max-count=500", commit, "--")
    named = set(re.findall(rf"^{CHANGE_TRAILER}: (\d+)\s*$", log, re.M))
    paths = {file.path for record in held[-20:] for file in record.files[:100]}
    entries = repository.git.names("ls-tree", "-r", commit, "--", *paths) if paths else []
    blobs = {entry.partition("\t")[2]: entry.split()[2] for entry in entries}

    def present(record: Record) -> bool:
        files = record.files[:100] if record in held[-20:] else []
        return any(file.added or file.removed for file in files) and all(blobs.get(f.path, "") == f.blob for f in files)

    return [record for record in held if str(record.run) in named or present(record)]
