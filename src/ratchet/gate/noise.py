"""Whether one set of measurements is really below another."""

from collections import Counter
from collections.abc import Sequence
from math import comb

# Low enough that a change which does nothing is refused 19 times in 20 even with its two repairs.
SIGNIFICANCE = 0.005


def clearly_below(lower: Sequence[float], higher: Sequence[float]) -> bool:
    """An exact one-sided Mann-Whitney test. It uses only the order of the values, so an outlier weighs little."""
    pooled = [*lower, *higher]
    ranks = [sum(2 * (other < value) + (other == value) for other in pooled) for value in pooled]
    sums: list[Counter[int]] = [Counter({0: 1}), *(Counter() for _ in lower)]  # by size of subset
    for rank in ranks:
        for size in range(len(lower), 0, -1):
            sums[size].update({total + rank: ways for total, ways in sums[size - 1].items()})
    observed = sum(ranks[: len(lower)])
    return sum(ways for total, ways in sums[-1].items() if total <= observed) <= SIGNIFICANCE * comb(
        len(pooled), len(lower)
    )
