"""Whether a proof depends on what the change does, and not just on a name or on the text of the source."""

from collections.abc import Collection

from ratchet import languages
from ratchet.gate.evidence.plan import Plan, Spoiling
from ratchet.gate.evidence.search import Outcome, Search
from ratchet.runners import TestId
from ratchet.workspace.trials import OutOfTime


def is_hollow(proving: Collection[TestId], plan: Plan, search: Search) -> bool:
    """True only if there are spoilings, and those tests surely miss each one."""
    of_lines = (spoiling for line in plan.lines for spoiling in line.spoilings)
    spoilings = list(dict.fromkeys([*of_lines, *plan.undoings]))
    missed = False
    try:
        for spoiling in sorted(spoilings, key=lambda one: not search.is_quick(one)):
            search.trials.require_time()
            if not spoiling.is_worth_trying:
                continue
            outcome = search.by_these(spoiling, proving)
            if outcome is Outcome.NOT_LOADED and _defines_more(spoilings):
                continue
            if not outcome.is_unnoticed:
                return False
            missed = True
    except OutOfTime:
        return False
    return missed


def _defines_more(spoilings: Collection[Spoiling]) -> bool:
    """If not, the change may be just that: to make something importable."""
    for file in {spoiling.file.path: spoiling.file for spoiling in spoilings}.values():
        if languages.defined_names(file.path, file.new.whole) - languages.defined_names(file.path, file.old.whole):
            return True
    return False
