"""Whether a proof depends on what the change does, and not just on a name or on the text of the source."""

from collections.abc import Collection

from ratchet.gate.evidence.plan import Plan
from ratchet.gate.evidence.search import Outcome, Search
from ratchet.runners import TestId
from ratchet.workspace.trials import OutOfTime


def is_hollow(proving: Collection[TestId], plan: Plan, search: Search) -> bool:
    """True only if there are spoilings, and those tests surely miss each one."""
    of_lines = (spoiling for line in plan.lines for spoiling in line.spoilings)
    spoilings = list(dict.fromkeys([*of_lines, *plan.undoings]))
    # If not, the change may be just that: to make something importable.
    defines_more = any(spoiling.file.defines_more for spoiling in plan.undoings)
    missed = False
    try:
        for spoiling in sorted(spoilings, key=lambda one: not search.is_quick(one)):
            search.trials.require_time()
            if not spoiling.is_worth_trying:
                continue
            outcome = search.by_these(spoiling, proving)
            if outcome is Outcome.NOT_LOADED and defines_more:
                continue
            if not outcome.is_unnoticed:
                return False
            missed = True
    except OutOfTime:
        return False
    return missed
