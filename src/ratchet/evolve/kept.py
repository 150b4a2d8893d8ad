"""Changes that did not land, kept for a while. Each is a patch on a ref that is no branch, so it starts no workflow."""

from datetime import UTC, datetime

from ratchet.evolve.remote import KEPT_ON_REMOTE, KEPT_REFS
from ratchet.evolve.repository import Repository
from ratchet.notebook.records import Record

FILE = "change.patch"


def read(repository: Repository, record: Record) -> bytes | None:
    if not record.kept_until or has_expired(record):
        return None
    for refs in (KEPT_REFS, KEPT_ON_REMOTE):
        if patch := repository.git.attempt("cat-file", "blob", f"{refs}/{record.id}:{FILE}").stdout:
            return patch
    return None


def has_expired(record: Record) -> bool:
    return record.kept_until < datetime.now(UTC).date().isoformat()
