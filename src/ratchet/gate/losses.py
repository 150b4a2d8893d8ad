"""Which of the tests that passed on the base do not pass in another run."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ratchet.core.text import some
from ratchet.runners import Report, TestId


def lost(base: Report, now: Report) -> list[TestId]:
    """Case ids may differ from run to run, so a missing one counts only if its test passed fewer cases."""
    passed_before = Counter(_whole(test) for test in base.having("passed"))
    passed_now = Counter(_whole(test) for test in now.having("passed"))

    def is_lost(test: TestId) -> bool:
        if result := now.results.get(test):
            return result.state != "passed"
        return passed_now[_whole(test)] < passed_before[_whole(test)]

    return [test for test in base.having("passed") if is_lost(test)]


def failing(tests: Iterable[TestId], now: Report) -> list[TestId]:
    """Those that failed, or whose file did not load, as opposed to those that were skipped or are gone."""
    failed = set(now.having("failed"))
    return [test for test in tests if test in failed or now.load_failure(test)]


def without_renamed(missing: Iterable[TestId], base: Report, now: Report, renames: Mapping[str, str]) -> list[TestId]:
    """A test that was renamed or moved must pass under its new id, and one new id stands for one old."""
    arrivals = Counter(test.names[-1:] for test in now.having("passed") if test not in base.results)
    left = []
    for test in missing:
        name = tuple(renames.get(name, name) for name in test.names[-1:])
        if test not in now.results and arrivals[name] > 0:
            arrivals[name] -= 1
        else:
            left.append(test)
    return left


def named(tests: Iterable[TestId]) -> str:
    return some([str(test) for test in tests])


def _whole(test: TestId) -> TestId:
    return replace(test, case="")
