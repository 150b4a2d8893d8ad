"""Looks for a test that notices a spoiling: the likeliest first, and only those that run the spoiled line."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ratchet import runners
from ratchet.gate.evidence.plan import Spoiling
from ratchet.runners import Report, TestId
from ratchet.workspace.trials import Trials, Version
from ratchet.workspace.workspaces import SetupFailed

UNREADABLE = ")(\0\n"  # in any language or format


class Outcome(Enum):
    NOTICED = auto()
    NOT_LOADED = auto()  # noticed, but only as a name or module that is missing or cannot be imported
    MISSED = auto()
    NEVER_RUN = auto()
    UNCLEAR = auto()  # it did not build, or something stopped the command before the tests

    @property
    def is_noticed(self) -> bool:
        return self in (Outcome.NOTICED, Outcome.NOT_LOADED)

    @property
    def is_unnoticed(self) -> bool:
        return self in (Outcome.MISSED, Outcome.NEVER_RUN)


@dataclass
class Group:
    """Tests that are tried together."""

    tests: Sequence[TestId]
    control: Report | None = None
    loading: dict[str, set[TestId]] = field(default_factory=dict)  # for some files, the tests that load it


class Search:
    def __init__(self, trials: Trials, likeliest: Sequence[TestId], others: Sequence[TestId]) -> None:
        self.trials = trials
        self._groups = [Group(tests) for tests in (likeliest, others) if tests]
        self._trusted = {*likeliest, *others}
        self._pass_alone: set[TestId] = set()
        self._missed_in: set[str] = set()
        self._noticers: list[TestId] = []  # the latest first, since it is apt to notice the next line too
        self._settled: dict[tuple[str, int], Outcome] = {}

    def is_quick(self, spoiling: Spoiling) -> bool:
        if self._groups:
            self._control(self._groups[0])
        return not self.trials.needs_a_copy(spoiling.file.path, spoiling.lines)

    def by_any_test(self, spoiling: Spoiling) -> Outcome:
        version = spoiling.version
        key = _key(version)
        if key not in self._settled:
            self._settled[key] = self._among(version, self._trusted)
        return self._settled[key]

    def by_these(self, spoiling: Spoiling, tests: Collection[TestId]) -> Outcome:
        version = spoiling.version
        outcome = self._among(version, set(tests))
        if outcome.is_noticed:
            self._settled[_key(version)] = outcome
        return outcome

    def _among(self, version: Version, wanted: set[TestId]) -> Outcome:
        outcome = Outcome.NEVER_RUN
        for groups in self._rounds(version, wanted):
            able = [self._able_to_notice(version, group) for group in groups]
            if None in able:
                return Outcome.UNCLEAR
            if tests := [test for of_group in able for test in of_group or () if test in wanted]:
                outcome = self._try(version, tests, wanted)
                if outcome is not Outcome.MISSED:
                    return outcome
                self._missed_in.add(version.path)
        return outcome

    def _rounds(self, version: Version, wanted: set[TestId]) -> list[list[Group]]:
        """A standby keeps to the order of tests, so once all are known, one run does for all."""
        groups = [group for group in self._groups if not wanted.isdisjoint(group.tests)]
        if all(group.control for group in groups) and not self.trials.needs_a_copy(version.path, version.lines):
            return [groups]
        return [[group] for group in groups]

    def _control(self, group: Group) -> Report:
        if not group.control:
            group.control = self.trials.control(group.tests)
            self._trusted -= set(group.control.having("failed"))
        return group.control

    def _able_to_notice(self, version: Version, group: Group) -> list[TestId] | None:
        """None if the group's tests do not pass by themselves, so that nothing can be learnt from them."""
        control = self._control(group)
        passed = set(control.having("passed"))
        tests = [test for test in group.tests if test in passed]
        if not tests:
            return None
        if version.lines and version.path in control.coverage:
            by_line = control.coverage[version.path]
            reaching = {test for line in version.lines for test in by_line.get(line, ())}
            broad = [one for one in reaching if not one.names]
            return [test for test in tests if test in reaching or any(one.covers(test) for one in broad)]
        if version.path in self._missed_in and version.path not in control.coverage:
            loading = self._loading(version, group, tests)
            return [test for test in tests if test in loading]
        return tests

    def _loading(self, version: Version, group: Group, tests: Sequence[TestId]) -> set[TestId]:
        """Where there is no coverage: a test that passes with the file unreadable can notice nothing in it."""
        if version.path not in group.loading:
            unreadable = Version(path=version.path, mode=version.mode, text=UNREADABLE, lines=())
            report = None
            if not runners.compiles(self.trials.whole):
                report = self._run(unreadable, tests, until_failure=False)
            group.loading[version.path] = set(tests) - set(report.having("passed") if report else ())
        return group.loading[version.path]

    def _run(self, version: Version, tests: Sequence[TestId], until_failure: bool = True) -> Report | None:
        try:
            return self.trials.run(version, tests, until_failure)
        except SetupFailed:
            return None

    def _try(self, version: Version, tests: Sequence[TestId], wanted: set[TestId]) -> Outcome:
        while tests := self._best_first([test for test in tests if test in self._trusted]):
            if not (report := self._run(version, tests)):
                return Outcome.UNCLEAR
            failed = [test for test in report.having("failed") if test in self._trusted and test in wanted]
            if not failed:
                return self._without_failure(report, tests)
            if self._is_reliable(failed[0]):
                self._noticers = [failed[0], *self._noticers[:4]]
                only_missing = all(report.results[test].only_missing for test in failed)
                return Outcome.NOT_LOADED if only_missing else Outcome.NOTICED
            self._trusted.remove(failed[0])
        return Outcome.UNCLEAR

    def _best_first(self, tests: Sequence[TestId]) -> list[TestId]:
        present = set(tests)
        return list(dict.fromkeys([*(test for test in self._noticers if test in present), *tests]))

    def _is_reliable(self, test: TestId) -> bool:
        if test not in self._pass_alone and self.trials.passes_alone(test):
            self._pass_alone.add(test)
        return test in self._pass_alone

    def _without_failure(self, report: Report, tests: Sequence[TestId]) -> Outcome:
        """None of the tests that count reported a failure of its own."""
        whole = self.trials.whole
        if report.process.timed_out or report.process.exceeded:
            return Outcome.NOTICED
        if report.coarse and not whole.coarse:
            return Outcome.UNCLEAR
        new_failures = [test for test in report.having("failed") if test not in whole.results]
        if any(test.is_unit for test in new_failures):
            return Outcome.UNCLEAR
        if any(not test.names for test in new_failures):
            return Outcome.NOT_LOADED
        if new_failures or (report.interruption and report.runners):  # in a case or hook that is new, or by a crash
            return Outcome.NOTICED
        stopped_early = report.having("failed") and not any(test in report.results for test in tests)
        return Outcome.UNCLEAR if stopped_early or report.trouble else Outcome.MISSED


def _key(version: Version) -> tuple[str, int]:
    return version.path, hash(version.text)
