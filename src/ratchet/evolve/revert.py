"""Taking back one run's change, and none of the notebook."""

from ratchet.core.errors import RatchetError
from ratchet.core.text import one_line, some
from ratchet.evolve import commits
from ratchet.evolve.commits import CHANGE_TRAILER, RUN_TRAILER
from ratchet.evolve.filing import Filing
from ratchet.evolve.landing import carry
from ratchet.evolve.ledger import Ledger
from ratchet.evolve.repository import Repository
from ratchet.notebook import book
from ratchet.notebook.records import Record
from ratchet.safety import key_shapes
from ratchet.safety.git import IDENTITY
from ratchet.safety.secrets import Secrets


def revert(repository: Repository, run: int, why: str) -> Record:
    secrets = Secrets.of(repository.root)
    why = one_line(key_shapes.redact(why, secrets), 1000) or "No reason was given."
    with repository.session() as store:
        filing = Filing(repository, store, secrets)
        filing.check()
        record = _revertible(Ledger.at(repository, repository.tip()), run)
        landed, parent = _commit_of(repository, record)
        change = {one.path: one.old for one in store.changes(parent, landed) if one.path not in book.PATHS}
        if dirty := repository.uncommitted(list(change)):
            raise RatchetError(f"{some(dirty)} has uncommitted changes. Commit or stash them first.")
        undone = store.overlay(landed, change)
        if not (tree := carry(store, landed, undone, repository.tip())):
            raise RatchetError(f"Later commits changed the same lines as run {run}. Revert it by hand: {landed[:12]}.")
        filing.refuse_faults(repository.tip(), tree)
        filing.commit_edits()
        tip = repository.tip()
        tree = carry(store, landed, undone, tip) or tip
        notebook = Ledger.at(repository, tip).notebook
        notebook.amend(run, reverted=why)
        tree = filing.with_notebook(tree, notebook) or tree
        commit = store.commit(tree, [tip], commits.message(f"Revert run {run}: {record.title}", why), IDENTITY)
        repository.receive(store, [commit], [tip])
        repository.advance(commit, {})
    return record


def _commit_of(repository: Repository, record: Record) -> tuple[str, str]:
    """The commit that brought the run's change, and its parent."""
    pattern = f"--grep=^{CHANGE_TRAILER if record.merged else RUN_TRAILER}: {record.run}$"
    found = repository.git("log", "--no-merges", "--format=%H %P", "-1", pattern, repository.ref, "--").split()
    if len(found) != 2:
        raise RatchetError(
            f"The commit of run {record.run} is not in this history. If the clone is shallow, deepen it."
        )
    return found[0], found[1]


def _revertible(ledger: Ledger, run: int) -> Record:
    if not (record := next((one for one in reversed(ledger.notebook.records) if one.run == run), None)):
        raise RatchetError(f"There is no record of run {run}.")
    if record.reverted:
        raise RatchetError(f"Run {run} is reverted already.")
    if not record.in_effect:
        raise RatchetError(f"Run {run} was {record.outcome}, so it put nothing on the branch.")
    return record
