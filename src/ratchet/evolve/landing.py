"""Turning a proposal into one commit, on a branch that may have moved meanwhile."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto

from msgspec.structs import replace

from ratchet.config import EvolveSettings
from ratchet.core.errors import RatchetError
from ratchet.core.text import one_line, some
from ratchet.evolve import commits
from ratchet.evolve.filing import Filing
from ratchet.evolve.ledger import SIDE_BRANCH, Ledger
from ratchet.evolve.proposal import Proposal
from ratchet.notebook import book
from ratchet.notebook.records import Record
from ratchet.safety.git import IDENTITY, GitError
from ratchet.safety.store import Store

TRIES = 6
# Given a proposal, the new tip and the change merged into it, judges it again.
Regate = Callable[[Proposal, str, str], Proposal]


class Reach(Enum):
    """How far the commit is to go. A push that fails for good leaves HERE."""

    HERE = auto()
    HERE_AND_REMOTE = auto()
    REMOTE = auto()  # this clone will be thrown away, so a commit kept only here is lost


@dataclass(frozen=True)
class OnBranch:
    """The run goes on the branch itself."""


@dataclass(frozen=True)
class Beside:
    """The run is recorded on the side branch, and its change is held."""

    why: str


class Step(Enum):
    DONE = auto()
    START_OVER = auto()


@dataclass(frozen=True)
class Tips:
    local: str
    remote: str | None
    joined: str


@dataclass(frozen=True)
class Draft:
    record: Record | None
    branches: Mapping[str, str]  # Ratchet's own, each with its new commit
    commit: str | None  # the branch's next


@dataclass(frozen=True)
class Landed:
    record: Record | None
    branches: Mapping[str, str] = field(default_factory=dict)
    problems: Sequence[str] = ()  # why it is not where it should be
    pushed: bool = False


def carry(store: Store, base: str, tree: str, onto: str) -> str | None:
    """The change from `base` to `tree`, applied to any commit; None if they conflict."""
    if onto == base:
        return tree
    return store.merge(*(store.commit(side, [base], "-", IDENTITY) for side in (store.tree_of(onto), tree)))


class Landing:
    def __init__(self, filing: Filing, settings: EvolveSettings, reach: Reach) -> None:
        self._filing = filing
        self._repository = filing.repository
        self._store = filing.store
        self._reach = reach
        self._place: OnBranch | Beside = OnBranch()
        self._problems: list[str] = []
        if settings.land == "pr":
            self._place = Beside('With land = "pr", every change waits for a person.')

    def catch_up(self) -> None:
        """Before anything is spent: take in what the remote has, and check that it can be reached for a push."""
        remote = self._repository.remote
        self._filing.commit_edits()
        tips = self._fetched_tips()
        if tips.joined != tips.local:
            self._repository.advance(tips.joined, {})
        remote.push({remote.ref: tips.joined}, "--dry-run")

    def land(self, proposal: Proposal | None, regate: Regate | None = None) -> Landed:
        """With no proposal, only brings the notebook up to date. Raises if the run could be recorded nowhere."""
        for tries_left in reversed(range(TRIES)):
            if not tries_left:
                self._step_aside("The branch kept moving.")
            with suppress(RatchetError):  # the run must be recorded, even if git is busy or an edit is unfit
                self._filing.commit_edits()
            tips = self._tips()
            ledger = Ledger.at(self._repository, tips.joined)
            if proposal and (known := [one for one in ledger.records if one.id == proposal.record.id]):
                return Landed(known[0])
            proposal = proposal and self._fitted(proposal, tips.joined, ledger, regate)
            if not (draft := self._draft(proposal, tips.joined, ledger)):
                return Landed(None)
            if self._push(draft, tips, tries_left) is Step.DONE and self._advance(draft, tips) is Step.DONE:
                return Landed(draft.record, draft.branches, self._problems, pushed=self._reach is not Reach.HERE)
        raise RatchetError(" ".join(["The run could not be recorded.", *self._problems]))

    def _step_aside(self, why: str) -> None:
        if isinstance(self._place, OnBranch):
            self._place = Beside(why)

    def _stay_here(self, error: GitError) -> None:
        self._reach = Reach.HERE
        self._problems.append(f"The push failed, and the commit is kept here: {error}")

    def _tips(self) -> Tips:
        if self._reach is not Reach.HERE:
            try:
                return self._fetched_tips()
            except GitError as error:
                self._stay_here(error)
        local = self._repository.tip()
        return Tips(local=local, remote=None, joined=local)

    def _fetched_tips(self) -> Tips:
        local = self._repository.tip()
        remote = self._repository.remote.fetch()
        return Tips(local, remote, self._joined(local, remote))

    def _joined(self, local: str, remote: str | None) -> str:
        repository = self._repository
        if not remote or repository.contains(local, remote):
            return local
        if repository.contains(remote, local):
            return remote
        if not (tree := self._store.merge(local, remote)):
            raise GitError(f"{repository.branch} conflicts with its remote. Merge the two first.")
        merge = self._store.commit(tree, [remote, local], f"Merge {repository.branch} with its remote\n", IDENTITY)
        repository.receive(self._store, [merge], [local, remote])
        return merge

    def _push(self, draft: Draft, tips: Tips, tries_left: int) -> Step:
        if self._reach is Reach.HERE:
            return Step.DONE
        remote = self._repository.remote
        refs = {f"refs/heads/{name}": commit for name, commit in draft.branches.items()}
        if draft.commit:
            refs[remote.ref] = draft.commit
        try:
            remote.push(refs)
        except GitError as error:
            if tries_left and self._remote_moved(tips):
                return Step.START_OVER
            if self._reach is Reach.REMOTE and isinstance(self._place, OnBranch):
                self._step_aside("The branch refused the push.")
                self._problems.append(f"The push was refused: {error}")
                return Step.START_OVER
            self._stay_here(error)
        return Step.DONE

    def _remote_moved(self, tips: Tips) -> bool:
        try:
            return self._repository.remote.fetch() != tips.remote
        except GitError:
            return False

    def _advance(self, draft: Draft, tips: Tips) -> Step:
        try:
            self._repository.advance(draft.commit, draft.branches)
        except (GitError, OSError) as error:
            if self._reach is not Reach.HERE:  # once pushed it has landed, and the next run catches up
                return Step.DONE
            if isinstance(self._place, Beside):
                raise RatchetError(f"The run could not be recorded: {error}") from None
            if self._repository.tip() == tips.local:
                self._step_aside(f"It could not go on the branch: {one_line(str(error), 300)}")
            return Step.START_OVER
        return Step.DONE

    def _fitted(self, proposal: Proposal, tip: str, ledger: Ledger, regate: Regate | None) -> Proposal:
        """The proposal as it stands on `tip`. Nothing lands on code that it was not tested with."""
        record = proposal.record
        if record.outcome != "landed" or not proposal.tree:
            return proposal
        if earlier := ledger.reverted_before(record):
            return proposal.demoted("held", f"It repeats the change of run {earlier.run}, which a person reverted.")
        if isinstance(self._place, Beside):
            return proposal.demoted("held", f"It passed the gate. {self._place.why}")
        touched = [change.path for change in self._store.changes(record.base, proposal.tree)]
        if clashing := self._repository.uncommitted(touched):
            return proposal.demoted("held", f"It collides with uncommitted work in {some(clashing)}.")
        if not (tree := carry(self._store, record.base, proposal.tree, tip)):
            return proposal.demoted("held", "The branch moved, and the change conflicts with what came in.")
        moved = {change.path for change in self._store.changes(record.base, tip)}
        if moved <= set(book.PATHS):
            return Proposal(replace(record, base=tip), tree)
        if not regate or "ratchet.toml" in moved:
            return proposal.demoted("held", "The branch moved, and the change is untested on what came in.")
        return regate(proposal, tip, tree)

    def _draft(self, proposal: Proposal | None, tip: str, ledger: Ledger) -> Draft | None:
        """Make the commits, and copy them into the repository. No ref moves yet. None if there is nothing to say."""
        store = self._store
        record = None
        changed = tip
        branches = {}
        message = "Note merged and reverted changes in the notebook\n"
        if proposal:
            record = ledger.numbered(proposal.record)
            if record.outcome == "held" and proposal.tree:
                record.branch = f"ratchet/run-{record.run}"
                if record.branch in ledger.branches:
                    record.branch += f"-{record.id}"
                held = store.commit(proposal.tree, [record.base], commits.for_held_change(record), IDENTITY)
                branches[record.branch] = held
            elif proposal.tree:
                changed = proposal.tree
            ledger.notebook.write(record)
            message = commits.for_run(record)
        if not (tree := self._filing.with_notebook(changed, ledger.notebook)):
            return None
        beside = isinstance(self._place, Beside)
        sides = list(dict.fromkeys(ledger.branches.get(SIDE_BRANCH, ()))) if beside else []
        if not record and any(store.tree_of(side) == tree for side in sides):
            return None
        parents = [tip, *(side for side in sides if not self._repository.contains(tip, side))]
        commit = store.commit(tree, parents, message, IDENTITY)
        known = [*parents, record.base] if record else parents
        self._repository.receive(store, [commit, *branches.values()], known)
        if beside:
            return Draft(record, branches | {SIDE_BRANCH: commit}, commit=None)
        return Draft(record, branches, commit)
