"""Sorting failures into regressions and flaky tests. Every rerun is in a clean copy."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from ratchet.gate.baseline import Baseline
from ratchet.runners import TestId
from ratchet.workspace.workspaces import Workspaces

RERUNS, FEWEST_RERUNS, RERUN_SECONDS = 8, 2, 120


@dataclass(frozen=True)
class Failures:
    steady: list[TestId] = field(default_factory=list)  # they never passed on this tree
    unsteady: list[TestId] = field(default_factory=list)  # they fail again and again here, and never on the base
    once: list[TestId] = field(default_factory=list)  # they failed one time here, and never on the base
    flaky: list[TestId] = field(default_factory=list)  # they pass and fail on the base too


def sort_out(failed: Collection[TestId], label: str, tree: str, baseline: Baseline, workspaces: Workspaces) -> Failures:
    """`failed` passed on the base, and have just failed on `tree`."""
    if not failed:
        return Failures()
    # The whole suite, since a test may fail only after another.
    steady = set(failed) - set(workspaces.test(f"{label}, again", tree).having("passed"))
    for _ in _reruns():
        if not steady or not steady <= baseline.flaky:
            break
        steady -= set(workspaces.test(f"{label}, again", tree, steady).having("passed"))
    if steady:
        return Failures(steady=[test for test in failed if test in steady])
    suspects = set(failed) - baseline.flaky
    repeated: set[TestId] = set()
    for _ in _reruns():
        if suspects:
            suspects -= set(workspaces.test("baseline, again", workspaces.base, suspects).having("failed"))
        if doubtful := suspects - repeated:
            repeated |= doubtful & set(workspaces.test(f"{label}, again", tree, doubtful).having("failed"))
    return Failures(
        unsteady=sorted(suspects & repeated),
        once=sorted(suspects - repeated),
        flaky=sorted(set(failed) - suspects),
    )


def _reruns() -> Iterator[int]:
    deadline = time.monotonic() + RERUN_SECONDS
    for number in range(RERUNS):
        if number < FEWEST_RERUNS or time.monotonic() < deadline:
            yield number
