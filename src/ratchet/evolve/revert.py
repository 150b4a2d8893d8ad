"""Taking back one run's change, and none of the notebook."""

from ratchet.core.errors import RatchetError
from ratchet.core.text import one_line, some
from ratchet.evolve import commits
from ratchet.evolve.landing import carry, with_files
from ratchet.evolve.ledger import CHANGE_TRAILER, RUN_TRAILER, Ledger
from ratchet.evolve.repository import Repository
from ratchet.notebook import book
from ratchet.notebook.records import Record
from ratchet.safety import key_shapes
from ratchet.safety.git import IDENTITY
from ratchet.safety.secrets import Secrets


def revert(repository: Repository, run: int, why: str) -> Record:
    why = one_line(key_shapes.redact(why, Secrets.of(repository.root)), 1000) or "No reason was given."
    with repository.session() as store:
        record = _revertible(Ledger.at(repository, repository.tip()), run)
        pattern = f"--grep=^{CHANGE_TRAILER if record.merged else RUN_TRAILER}: {run}$"
        found = repository.git("log", "--no-merges", "--format=%H %P", "-1", pattern, repository.ref, "--").split()
        if len(found) != 2:
            raise RatchetError(f"The commit of run {run} is not in this history. If this clone is shallow, deepen it.")
        change = {one.path: one.old for one in store.changes(found[1], found[0]) if one.path not in book.PATHS}
        if dirty := repository.uncommitted([*change, *book.WRITTEN_BY_CYCLES]):
            raise RatchetError(f"{some(dirty)} has uncommitted changes. Commit or stash them first.")
        undone = store.overlay(found[0], change)
        if not carry(store, found[0], undone, repository.tip()):
            raise RatchetError(
                f"Later commits changed the same lines as run {run}. Revert it by hand: {found[0][:12]}."
            )
        repository.commit_filed_work()
        tip = repository.tip()
        notebook = Ledger.at(repository, tip).notebook
        notebook.note_revert(record, why)
        tree = with_files(store, carry(store, found[0], undone, tip) or tip, notebook.edited())
        commit = store.commit(tree, [tip], commits.message(f"Revert run {run}: {record.title}", why), IDENTITY)
        repository.receive(store, [commit], [tip])
        repository.advance(commit, {})
    return record


def _revertible(ledger: Ledger, run: int) -> Record:
    if not (record := next((one for one in reversed(ledger.notebook.records) if one.run == run), None)):
        raise RatchetError(f"There is no record of run {run}.")
    if record.reverted:
        raise RatchetError(f"Run {run} is reverted already.")
    if not record.in_effect:
        raise RatchetError(f"Run {run} was {record.outcome}, so it put nothing on the branch.")
    return record
