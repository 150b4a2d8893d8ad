"""What a pull request asks of its held change. Each piece of feedback counts once: the record notes what was heard."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from ratchet.core.errors import RatchetError
from ratchet.core.events import Emit, Notice
from ratchet.evolve.decisions import MAX_WORDS, Decision, Decline, Heard, Merged, Revise
from ratchet.evolve.github import checks, pulls, remarks
from ratchet.evolve.github.comments import as_data
from ratchet.evolve.github.connection import Hosted, as_ratchet_error
from ratchet.evolve.github.people import Maintainers
from ratchet.evolve.github.pulls import Pull
from ratchet.evolve.github.remarks import Remark
from ratchet.evolve.ledger import Ledger
from ratchet.evolve.noticing import BY_DELETION
from ratchet.notebook.book import Notebook, fingerprint
from ratchet.notebook.records import Record

MAX_WATCHED = 10
MAX_REVISIONS = 10  # of one pull request: an account with rights may be a program that comments on every push
MAX_FOR_CHECKS = 2
AROUND_CLOSING = timedelta(hours=1)
# How a record's `heard` names what is no comment.
CHECK = "check "
CLOSING = "closed "
NO_REASON = "Its pull request was closed."


def watched(ledger: Ledger) -> list[Record]:
    """Those that may have a pull request. One whose branch is gone may have been merged, or closed with a reason."""
    newest = {record.branch: record for record in ledger.notebook.records if record.branch}.values()
    held = [one for one in newest if one.is_held and one.branch in ledger.branches]
    deleted = [one for one in newest if one.declined == BY_DELETION and not _has_heard(one, CLOSING)]
    return [*held, *reversed(deleted)][:MAX_WATCHED]


def on(record: Record, notebook: Notebook, maintainers: Maintainers, emit: Emit) -> Iterator[Decision]:
    hosted = maintainers.hosted
    versions = pulls.versions(record, notebook)
    if not (found := pulls.find(hosted, record, notebook)):
        return
    if found.merged_at:
        yield Merged(record.run)
        return
    heard = {mark for version in versions for mark in version.heard}
    pull = pulls.read(hosted, found.number)
    said = remarks.of(pull, maintainers)
    if found.closed_at:
        if (mark := f"{CLOSING}{found.closed_at.isoformat()}") not in heard:
            reason = _closing_comment(pull, said, heard) or record.declined or NO_REASON
            yield from (Decline(record.run, reason), Heard(record.run, [mark]))
    elif len(versions) > MAX_REVISIONS:
        emit(Notice(f"Pull request #{pull.number} had {MAX_REVISIONS} revisions. Only `ratchet revise` asks for more."))
    elif record.is_held:
        asker = next((one for one in notebook.records if one.asks and record in notebook.originals(one)), None)
        asked = {remark.id: str(remark) for remark in _asking(said, asker)}
        if sum(_has_heard(version, CHECK) for version in versions) < MAX_FOR_CHECKS and not asker:
            asked |= _failed_checks(hosted, pull.number, emit)
        if news := _as_many_as_fit({mark: words for mark, words in asked.items() if mark not in heard}):
            yield from (Revise((asker or record).run, " ".join(news.values())), Heard(record.run, list(news)))


def _has_heard(record: Record, kind: str) -> bool:
    return any(mark.startswith(kind) for mark in record.heard)


def _closing_comment(pull: Pull, said: Sequence[Remark], heard: set[str]) -> str:
    """The remark of whoever closed it that is nearest in time, unless a revision has long since dealt with it."""
    closing = next(iter(pull.timeline_items), None)
    if not closing or not closing.actor:
        return ""

    def distance(remark: Remark) -> timedelta:
        return abs(remark.time - closing.created_at)

    theirs = [remark for remark in said if remark.login == closing.actor.login and remark.text.strip()]
    fresh = [one for one in theirs if one.id not in heard or distance(one) < AROUND_CLOSING]
    return as_data(min(fresh, key=distance).text) if fresh else ""


def _asking(said: list[Remark], asker: Record | None) -> list[Remark]:
    """After a question, even "OK" is an answer."""
    if not asker:
        return remarks.requests(said)
    return [one for one in said if one.time >= datetime.fromisoformat(asker.time) and one.text.strip()]


def _failed_checks(hosted: Hosted, number: int, emit: Emit) -> dict[str, str]:
    """A check goes by its name alone, so one that fails again after a revision asks for no other."""
    try:
        with as_ratchet_error():
            failures = checks.failed(hosted, number)
    except RatchetError as error:
        emit(Notice(f"Reading the checks of #{number} takes the rights `checks: read` and `statuses: read`. {error}"))
        return {}
    return {CHECK + fingerprint("check", failure.name): as_data(str(failure)) for failure in failures}


def _as_many_as_fit(asked: Mapping[str, str]) -> dict[str, str]:
    """The others stay unheard, for the next cycle."""
    fitting = {}
    room = MAX_WORDS
    for mark, words in asked.items():
        room -= len(words) + 1
        if room < 0:
            break
        fitting[mark] = words
    return fitting
