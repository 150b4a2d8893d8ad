"""What git's history knows of the runs, where the notebook has forgotten it."""

import re
from dataclasses import dataclass

from ratchet.evolve.commits import CHANGE_TRAILER, RUN_TRAILER
from ratchet.evolve.repository import Repository
from ratchet.notebook import records
from ratchet.notebook.records import Record
from ratchet.safety.git import Git

MAX_COMMITS = 500
MAX_COMPARED = 10
# Without context, and whatever the user's settings, so that the same edits give the same id in any surroundings.
FOR_PATCH_ID = (
    *("-p", "-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--no-renames", "--no-ext-diff", "--no-textconv"),
)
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

    def commit_with_edits_of(self, record: Record) -> str | None:
        """A squash or a rebase may leave no trailer, so go by the edits, or else by the content of the files."""
        git = self.repository.git
        files = record.files
        if not any(file.added or file.removed for file in files) or not self.repository.resolve(record.base):
            return None
        since = [f"--max-count={MAX_COMMITS}", f"{record.base}..{self.tip}", "--", *(file.path for file in files)]
        log = git.raw("log", "--format=commit %H", *FOR_PATCH_ID, *since)
        for line in git("patch-id", "--stable", stdin=log).splitlines():
            patch_id, commit = line.split()
            if patch_id == record.patch_id:
                return commit
        newest = git("log", "--format=%H", *since).split()[:MAX_COMPARED]
        return next((commit for commit in reversed(newest) if has_files_of(self.repository, commit, record)), None)


def has_files_of(repository: Repository, commit: str, record: Record) -> bool:
    """Whether each file that the run changed is exactly as the run left it."""
    entries = repository.git.names("ls-tree", "-r", commit, "--", *(file.path for file in record.files))
    blobs = {entry.partition("\t")[2]: entry.split()[2] for entry in entries}
    return all(blobs.get(file.path, "") == file.blob for file in record.files)


def patch_id(git: Git, base: str, tree: str) -> str:
    return git("patch-id", "--stable", stdin=git.raw("diff-tree", *FOR_PATCH_ID, base, tree)).partition(" ")[0]
