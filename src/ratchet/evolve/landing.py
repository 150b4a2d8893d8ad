"""Turning a proposal into one commit, on a branch that may have moved meanwhile."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from ratchet.core.errors import RatchetError
from ratchet.core.text import one_line, some
from ratchet.evolve import commits
from ratchet.evolve.ledger import SIDE_BRANCH, Ledger
from ratchet.evolve.proposal import Proposal
from ratchet.evolve.repository import Repository
from ratchet.notebook import book
from ratchet.notebook.records import Record
from ratchet.safety.git import IDENTITY, GitError
from ratchet.safety.store import Blob, Store

TRIES = 6
BY_PULL_REQUEST = 'With land = "pr", every change waits for a person.'
# Given a proposal, the new tip and the change merged into it, judges it again.
Regate = Callable[[Proposal, str, str], Proposal]


@dataclass
class Landed:
    record: Record | None
    branches: Mapping[str, str] = field(default_factory=dict)
    problem: str = ""  # why it is not where it should be
    pushed: bool = False


def with_files(store: Store, tree: str, files: Mapping[str, bytes]) -> str:
    return store.overlay(tree, {path: Blob("100644", store.write(data)) for path, data in files.items()})


def carry(store: Store, base: str, tree: str, onto: str) -> str | None:
    """The change from `base` to `tree`, applied to any commit; None if they conflict."""
    if onto == base:
        return tree
    return store.merge(*(store.commit(side, [base], "-", IDENTITY) for side in (store.tree_of(onto), tree)))


@dataclass
class Landing:
    repository: Repository
    store: Store
    push: bool
    aside: str = ""  # why nothing may go on the branch itself; runs are then recorded on the side branch
    disposable: bool = False  # this clone will be thrown away, so a commit kept only here is lost
    regate: Regate | None = None

    def catch_up(self) -> None:
        """Before anything is spent: take in what the remote has, and check that it can be reached for a push."""
        self.repository.commit_filed_work()
        local, remote = self.repository.tip(), self.repository.remote.fetch()
        if (tip := self._joined(local, remote)) is None:
            raise RatchetError(f"{self.repository.branch} conflicts with its remote. Merge the two first.")
        if tip != local:
            self.repository.advance(tip, {})
        self.repository.remote.push(tip, {}, "--dry-run")

    def land(self, proposal: Proposal | None) -> Landed:
        """With no proposal, only brings the notebook up to date with merges."""
        repository, problem = self.repository, ""
        for tries_left in reversed(range(TRIES)):
            with suppress(GitError):  # the run must be recorded somewhere, even if git is busy
                repository.commit_filed_work()
            local, remote = repository.tip(), None
            try:
                remote = repository.remote.fetch() if self.push else None
                if (tip := self._joined(local, remote)) is None:
                    raise GitError(f"{repository.branch} conflicts with its remote.")
            except GitError as error:
                tip, self.push, problem = local, False, f"The push failed, and the commit is kept here: {error}"
            if not tries_left:
                self.aside = self.aside or "The branch kept moving."
            ledger = Ledger.at(repository, tip)
            if proposal and (known := [one for one in ledger.notebook.records if one.id == proposal.record.id]):
                return Landed(known[0])
            proposal = proposal and self._fitted(proposal, tip)
            record, commit, branches = self._commit(proposal, tip, ledger)
            if not commit and not branches:
                return Landed(None)
            try:
                if self.push:
                    repository.remote.push(commit, branches)
            except GitError as error:
                if tries_left and self._remote_moved(remote):
                    continue
                if self.disposable and not self.aside:
                    self.aside, problem = "The branch refused the push.", f"The push was refused: {error}"
                    continue
                self.push, problem = False, f"The push failed, and the commit is kept here: {error}"
            try:
                repository.advance(commit, branches)
            except GitError as error:
                if not self.push and not self.aside:  # once pushed it has landed, and the next run catches up
                    if repository.tip() == local:
                        self.aside = f"It could not go on the branch: {one_line(str(error), 300)}"
                    continue
                problem = problem if self.push else f"The run could not be recorded: {error}"
            return Landed(record, branches, problem, self.push)
        raise RatchetError("The run could not be recorded.")

    def _remote_moved(self, seen: str | None) -> bool:
        try:
            return self.repository.remote.fetch() != seen
        except GitError:
            return False

    def _joined(self, local: str, remote: str | None) -> str | None:
        if not remote or self.repository.contains(local, remote):
            return local
        if self.repository.contains(remote, local):
            return remote
        if not (tree := self.store.merge(local, remote)):
            return None
        merge = self.store.commit(tree, [remote, local], f"Merge {self.repository.branch} with its remote\n", IDENTITY)
        self.repository.receive(self.store, [merge], [local, remote])
        return merge

    def _fitted(self, proposal: Proposal, tip: str) -> Proposal:
        """The proposal as it stands on `tip`. Nothing lands on code that it was not tested with."""
        record = proposal.record
        if record.outcome != "landed" or not proposal.tree:
            return proposal
        if self.aside:
            return proposal.demoted("held", f"It passed the gate. {self.aside}")
        if clashing := self.repository.uncommitted(
            [one.path for one in self.store.changes(record.base, proposal.tree)]
        ):
            return proposal.demoted("held", f"It collides with uncommitted work in {some(clashing)}.")
        if not (tree := carry(self.store, record.base, proposal.tree, tip)):
            return proposal.demoted("held", "The branch moved, and the change conflicts with what came in.")
        moved = {change.path for change in self.store.changes(record.base, tip)} if tip != record.base else set()
        if moved <= set(book.PATHS):
            return Proposal(replace(record, base=tip), tree)
        if not self.regate or "ratchet.toml" in moved:
            return proposal.demoted("held", "The branch moved, and the change is untested on what came in.")
        return self.regate(proposal, tip, tree)

    def _commit(
        self, proposal: Proposal | None, tip: str, ledger: Ledger
    ) -> tuple[Record | None, str | None, dict[str, str]]:
        """The record, the branch's next commit, and the other branches to set."""
        store, notebook, record, tree, branches = self.store, ledger.notebook, None, tip, {}
        message = "Note merged changes in the notebook\n"
        if proposal:
            record = replace(proposal.record, run=notebook.last_run + 1)
            if record.outcome == "held" and proposal.tree:
                names = (f"ratchet/run-{record.run}{suffix}" for suffix in ("", f"-{record.id}"))
                record.branch = next(name for name in names if name not in ledger.branches)
                branches[record.branch] = store.commit(
                    proposal.tree, [record.base], commits.for_held_change(record), IDENTITY
                )
            elif proposal.tree:
                tree = proposal.tree
            notebook.write(record)
            message = commits.for_run(record)
        if not (edited := notebook.edited()):
            return None, None, {}
        tree = with_files(store, tree, edited)
        sides = list(dict.fromkeys(ledger.branches.get(SIDE_BRANCH, ()))) if self.aside else []
        if not record and any(store.tree_of(side) == tree for side in sides):
            return None, None, {}
        parents = [tip, *(side for side in sides if not self.repository.contains(tip, side))]
        commit = store.commit(tree, parents, message, IDENTITY)
        known = [*parents, *([record.base] if record else [])]
        self.repository.receive(store, [commit, *branches.values()], known)
        return (record, None, branches | {SIDE_BRANCH: commit}) if self.aside else (record, commit, branches)
