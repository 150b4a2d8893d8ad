"""What git's history knows of the runs, where the notebook has forgotten it."""

import re
from dataclasses import dataclass

from ratchet.evolve.commits import CHANGE_TRAILER, RUN_TRAILER
from ratchet.evolve.repository import Repository
from ratchet.notebook import records
from ratchet.notebook.records import Record

MAX_COMMITS = 500
_RUN = re.compile(rf"^({RUN_TRAILER}|{CHANGE_TRAILER}): (\d{{1,9}})\s*$", re.M)
_REVERT = re.compile(r"^This reverts commit (\w+)", re.M)


@dataclass(frozen=True)
class History:
    repository: Repository
    tip: str
    recorded_in: dict[int, str]  # the commit of each run
    merged: set[int]
    reverted: set[int]  # as `git revert` words it

    @classmethod
    def at(cls, repository: Repository, tip: str) -> "History":
        patterns = [f"--grep=^{start}" for start in (f"{RUN_TRAILER}: ", f"{CHANGE_TRAILER}: ", "This reverts commit ")]
        history = cls(repository, tip, recorded_in={}, merged=set(), reverted=set())
        undone: list[str] = []
        options = ("--format=%H %B", "--topo-order", f"--max-count={MAX_COMMITS}")
        for entry in repository.git.names("log", *options, *patterns, tip, "--"):
            commit, _, message = entry.partition(" ")
            is_undone = commit.startswith(tuple(undone))
            if not is_undone:
                undone += _REVERT.findall(message)
            for trailer, number in _RUN.findall(message):
                run = int(number)
                if is_undone and run not in history.recorded_in:
                    history.reverted.add(run)
                if trailer == RUN_TRAILER:
                    history.recorded_in.setdefault(run, commit)
                else:
                    history.merged.add(run)
        return history

    def lost(self, present: set[int]) -> list[Record]:
        """The records, oldest first, that were committed and have since been reverted, deleted or damaged."""
        missing = self.recorded_in.keys() - present
        found: dict[int, Record] = {}
        for run in sorted(missing, reverse=True):
            if run not in found:
                text = self.repository.git.maybe("cat-file", "blob", f"{self.recorded_in[run]}:{records.PATH}") or ""
                found = {record.run: record for record in records.parse(text) if record.run in missing} | found
        return [found[run] for run in sorted(found)]

    def took_back(self, record: Record) -> bool:
        """Whether a lost run's change went with its record, whatever the message of that commit says."""
        if record.run in self.reverted:
            return True
        files = [file.path for file in record.files[:100]]
        before = f"{self.recorded_in[record.run]}^"
        return self.repository.git.maybe("diff-tree", "--quiet", "-r", before, self.tip, "--", *files) is not None
