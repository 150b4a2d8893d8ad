"""Rejects an `optimize` that does not beat the noise, and any change that makes the metric clearly worse."""

import math
import re
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

from ratchet.config import Metric
from ratchet.core.errors import RatchetError, Stop
from ratchet.core.events import Phase
from ratchet.core.text import one_line
from ratchet.evolve.gate import judges
from ratchet.evolve.gate.case import Case, Finding
from ratchet.evolve.gate.noise import clearly_below
from ratchet.evolve.workshop import Bench
from ratchet.notebook.records import Measurement

QUICK_ROUNDS = 3  # enough to let a change go that claims no gain and shows no loss
_LAST_NUMBER = re.compile(
    r"(?<![\w.,+-])([-+]?(?:\d{1,3}(?:,\d{3})+|\d*)\.?\d*(?<=\d)(?:e[-+]?\d+)?) ?[a-zµ%/]{0,12}\Z", re.I
)


def check(case: Case) -> Iterator[Finding]:
    if not (metric := case.settings.metric) or not case.changes:
        return
    case.workshop.emit(Phase("metric", metric.command))
    optimizing, sign = case.claim.kind == "optimize", 1 if metric.goal == "min" else -1
    measured = case.only(lambda change: not judges.is_judge(change.path, case.settings))
    benches = {"old": case.workshop.bench("old", case.base), "new": case.workshop.bench("new", measured)}
    costs: dict[str, list[float]] = {"old": [], "new": []}
    for round_ in range(metric.runs):
        for side in ("old", "new") if round_ % 2 else ("new", "old"):  # so that drift favours neither
            try:
                costs[side].append(sign * _measure(case, metric, benches[side]))
            except Stop:
                raise
            except RatchetError as error:
                if side == "new":
                    yield Finding("rejected", f"With the change, the metric {error}", "Make the command work again.")
                else:
                    yield Finding("rejected" if optimizing else "held", f"On the base, the metric {error}")
                return
        if not optimizing and round_ + 1 == QUICK_ROUNDS and median(costs["new"]) <= median(costs["old"]):
            break
    case.metric = Measurement(sign * median(costs["old"]), sign * median(costs["new"]))
    figures = f"{case.metric.before:g} before, {case.metric.after:g} after (medians of {len(costs['old'])} runs)"
    if clearly_below(costs["old"], costs["new"]):
        yield Finding(
            "rejected", f"The metric is clearly worse: {figures}.", "Find and remove the cost that you added."
        )
    elif optimizing and not clearly_below(costs["new"], costs["old"]):
        mend = "Find a larger gain, or undo the change and finish with kind `none`."
        yield Finding("rejected", f"The metric did not improve beyond its noise: {figures}.", mend)


def _measure(case: Case, metric: Metric, bench: Bench) -> float:
    with ExitStack() as stack:
        env = {}
        if metric.model:
            from ratchet.providers import broker

            env[broker.VARIABLE] = str(path := bench.temporary / "model")
            stack.enter_context(broker.lend(path, case.provider, case.workshop.budget))
            stack.callback(path.unlink, missing_ok=True)
        done = case.workshop.run(bench, metric.command, env)
    if metric.model:
        case.workshop.budget.check()  # a score that was cut short by the cap means nothing
    said = one_line(done.output[-300:], 300) or "nothing"
    if not done.ok:
        raise RatchetError(f"command {done.ending}. It printed: {said}")
    match = _LAST_NUMBER.search(done.output.strip()[-200:].rpartition("\n")[2])
    if not match or not math.isfinite(value := float(match[1].replace(",", ""))):
        raise RatchetError(f"command printed no number last. It printed: {said}")
    return value
