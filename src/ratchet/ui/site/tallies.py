"""How a stretch of runs went. The header, the badge and the periods all count in this one way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from ratchet.core.messages import Usage
from ratchet.core.text import count
from ratchet.evolve.tasks import timestamp
from ratchet.notebook.records import Record

PERIODS = (7, 30)  # days


@dataclass(frozen=True)
class Tally:
    runs: int
    landed: int  # on the branch now, whoever put them there
    fates: dict[str, int]  # the commonest first
    usage: Usage

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Tally":
        return cls(
            runs=len(records),
            landed=sum(record.in_effect for record in records),
            fates=dict(Counter(record.fate for record in records).most_common()),
            usage=sum((record.usage for record in records), Usage()),
        )

    def __str__(self) -> str:
        if not self.runs:
            return "no runs"
        return f"{self.landed:,} of {count(self.runs, 'run')} landed"


def periods(records: Sequence[Record], now: datetime) -> dict[int, Tally]:
    starts = {days: timestamp(now - timedelta(days=days)) for days in PERIODS}
    return {days: Tally.of([one for one in records if one.time >= start]) for days, start in starts.items()}
