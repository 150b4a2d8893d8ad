"""Goes through the changed lines, and says of each whether the tests pin it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from ratchet.core.text import one_line
from ratchet.gate.evidence.hunks import Hunk
from ratchet.gate.evidence.plan import Line, Spoiling
from ratchet.gate.evidence.search import Outcome, Search
from ratchet.notebook.records import Evidence, Unpinned
from ratchet.workspace.trials import OutOfTime

NEVER_RUN = "No test runs this line."


@dataclass(frozen=True)
class Pinning:
    evidence: Evidence
    unclear: Sequence[Line]  # nothing could be learnt of these, so the evidence does not count them


@dataclass
class _Progress:
    line: Line
    waiting: list[Spoiling]
    is_noticed: bool = False
    unnoticed: tuple[Spoiling, Outcome] | None = None

    @property
    def is_doubtful(self) -> bool:
        return bool(self.unnoticed) or not (self.is_noticed or self.waiting)

    def advance(self, search: Search, is_due: Callable[[Spoiling], bool], exposed: set[Hunk]) -> None:
        """`exposed` holds the hunks with an unpinned line. That undoing them goes unnoticed too would be no news."""
        for spoiling in list(self.waiting):
            if self.unnoticed or not is_due(spoiling):
                continue
            is_needless = spoiling.undoes in exposed and len(self.line.spoilings) > 1
            if spoiling.is_worth_trying and not is_needless:
                outcome = search.by_any_test(spoiling)
                self.is_noticed = self.is_noticed or outcome.is_noticed
                if outcome.is_unnoticed:
                    self.unnoticed = (spoiling, outcome)
                    exposed.add(self.line.hunk)
            self.waiting.remove(spoiling)


def pin(lines: Sequence[Line], search: Search) -> Pinning:
    """Always in the same order: hunk by hunk, first all that is quick to try, and then the rest."""
    progress = [_Progress(line, list(line.spoilings)) for line in lines]
    exposed: set[Hunk] = set()
    with suppress(OutOfTime):
        for is_due in (search.is_quick, lambda spoiling: True):
            for _, of_hunk in groupby(progress, key=lambda one: one.line.hunk):
                first, *others = of_hunk
                for one in (*others, first):  # the first line carries the undoing
                    search.trials.require_time()
                    one.advance(search, is_due, exposed)
    # To tell that an edit alters nothing takes longer than to try it, so that is asked only where it matters.
    return _summed([one for one in progress if not (one.is_doubtful and one.line.hunk.is_inert)])


def _summed(progress: Sequence[_Progress]) -> Pinning:
    evidence = Evidence()
    unclear = []
    told: set[Spoiling] = set()  # that of a hunk is told once, at its first line
    for one in progress:
        if one.unnoticed:
            spoiling, outcome = one.unnoticed
            evidence.unpinned += 1
            if spoiling not in told:
                told.add(spoiling)
                evidence.lines.append(_unpinned(one.line, spoiling, outcome))
        elif one.waiting:
            evidence.untried += 1
        elif one.is_noticed:
            evidence.pinned += 1
        else:
            unclear.append(one.line)
    return Pinning(evidence, unclear)


def _unpinned(line: Line, spoiling: Spoiling, outcome: Outcome) -> Unpinned:
    sentence = NEVER_RUN if outcome is Outcome.NEVER_RUN else f"No test fails if {spoiling.what}."
    return Unpinned(one_line(line.path, 500), line.number, one_line(line.source, 200), one_line(sentence, 300))
