"""The geometry of the site's charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from ratchet.notebook.records import Record

WIDTH, HEIGHT, MAX_POINTS, RATE_WINDOW = 300, 90, 300, 10


@dataclass(frozen=True)
class Chart:
    title: str
    latest: str
    low: str
    high: str
    runs: tuple[int, int]
    points: list[tuple[float, float]]


def charts(records: Sequence[Record]) -> list[Chart]:
    """Tests and the metric show the branch as each run left it, not what a dropped change would have made it."""
    stands = [(r.run, r.tests_after if r.outcome == "landed" and r.tests_after else r.tests_before) for r in records]
    judged = [record for record in records if record.outcome != "error"]
    wins = [0, *accumulate(record.in_effect for record in judged)]
    rates = [(r.run, (wins[n] - wins[max(0, n - RATE_WINDOW)]) / min(n, RATE_WINDOW)) for n, r in enumerate(judged, 1)]
    metric = [(r.run, r.metric.after if r.outcome == "landed" else r.metric.before) for r in records if r.metric]
    series: list[tuple[str, Sequence[tuple[int, float]], str, bool]] = [
        ("Tests passing", [(run, counts.passed) for run, counts in stands if counts], "{:,.0f}", True),
        ("Cost per run", [(record.run, record.usage.spend) for record in records], "${:,.2f}", True),
        (f"Landed, of the last {RATE_WINDOW} runs", rates, "{:.0%}", True),
        ("Metric", metric, "{:,.4g}", False),
    ]
    return [_chart(*one) for one in series if one[1]]


def _chart(title: str, values: Sequence[tuple[int, float]], form: str, from_zero: bool) -> Chart:
    first, last = values[0][0], values[-1][0]
    low, high = 0 if from_zero else min(y for _, y in values), max(y for _, y in values)
    step = -(-len(values) // MAX_POINTS)
    groups = [values[start : start + step] for start in range(0, len(values), step)]
    means = [(group[-1][0], sum(y for _, y in group) / len(group)) for group in groups]
    points = [
        (
            round(WIDTH * (run - first) / (last - first), 1) if last > first else WIDTH,
            round(HEIGHT * (1 - (y - low) / (high - low or 1)), 1),
        )
        for run, y in means
    ]
    return Chart(title, form.format(values[-1][1]), form.format(low), form.format(high), (first, last), points)
