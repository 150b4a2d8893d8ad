"""Totals, with 95% intervals."""

import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec import Struct

from ratchet.core.errors import RatchetError
from ratchet.core.messages import Usage
from ratchet.core.text import read_text
from ratchet.evals.trial import Trial

Z, RESAMPLES = 1.96, 5_000
MEASURES: dict[str, Callable[[Trial], float]] = {
    "solved": lambda trial: float(trial.solved),
    "steps": lambda trial: trial.steps,
    "tokens": lambda trial: trial.usage.tokens,
    "cost": lambda trial: trial.usage.spend,
    "seconds": lambda trial: trial.seconds,
}


class Report(Struct, tag="eval", tag_field="type"):
    version: int
    model: str
    score: float
    interval: tuple[float, float]
    usage: Usage
    trials: list[Trial]


class Difference(Struct):
    measure: str
    first: float
    second: float
    interval: tuple[float, float]  # of second less first


def report(model: str, trials: list[Trial]) -> Report:
    """Repeats of one task are not independent, so the interval counts tasks."""
    shares = list(_by_task(trials, MEASURES["solved"]).values())
    return Report(
        1, model, fmean(shares), _wilson(fmean(shares), len(shares)), sum((t.usage for t in trials), Usage()), trials
    )


def read(path: Path) -> Report:
    try:
        return msgspec.json.decode(read_text(path, 50_000_000), type=Report)
    except msgspec.DecodeError as error:
        raise RatchetError(f"{path} is not the result of `ratchet eval`: {error}.") from None


def compare(first: Report, second: Report) -> list[Difference]:
    """Means per task, over the tasks that both ran, with a paired bootstrap."""
    if not (shared := sorted({t.task for t in first.trials} & {t.task for t in second.trials})):
        raise RatchetError("The two results have no task in common.")
    found = []
    for name, measure in MEASURES.items():
        means = _by_task(first.trials, measure), _by_task(second.trials, measure)
        a, b = ([side[task] for task in shared] for side in means)
        gaps = [y - x for x, y in zip(a, b, strict=True)]
        # Few tasks, or none that differ, would give a share an interval of no width; one win and one loss prevent that.
        found.append(Difference(name, fmean(a), fmean(b), _bootstrap(gaps + [1, -1] * (name == "solved"))))
    return found


def _by_task(trials: Sequence[Trial], measure: Callable[[Trial], float]) -> dict[str, float]:
    values: dict[str, list[float]] = {}
    for trial in trials:
        values.setdefault(trial.task, []).append(measure(trial))
    return {task: fmean(found) for task, found in values.items()}


def _wilson(share: float, size: int) -> tuple[float, float]:
    centre, half = share + Z**2 / (2 * size), Z * math.sqrt(share * (1 - share) / size + Z**2 / (4 * size**2))
    return max(0, (centre - half) / (1 + Z**2 / size)), min(1, (centre + half) / (1 + Z**2 / size))


def _bootstrap(values: Sequence[float]) -> tuple[float, float]:
    chance = random.Random(0)
    means = sorted(fmean(chance.choices(values, k=len(values))) for _ in range(RESAMPLES))
    return means[RESAMPLES // 40], means[-1 - RESAMPLES // 40]
