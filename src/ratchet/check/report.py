"""What a check found, as data with no secret in it. `--json` prints it as it is."""

from typing import Literal

import msgspec
from msgspec import Struct

from ratchet import runners
from ratchet.check import failures
from ratchet.check.bases import Base
from ratchet.check.lines import Lines
from ratchet.core.text import map_strings, some
from ratchet.gate import findings
from ratchet.gate.diff import Diff
from ratchet.gate.findings import Verdict
from ratchet.gate.judgement import Judgement
from ratchet.notebook.records import Counts, Evidence
from ratchet.runners import TestId
from ratchet.safety import key_shapes

MAX_TESTS_PLACED = 200


class Place(Struct, kw_only=True):
    path: str  # from the top of the repository; "" if the runner names no file
    line: int  # 0 if unknown
    source: str  # the text of that line
    what: str
    failure: str = ""  # of a test, in a few lines


class Finding(Struct, kw_only=True):
    verdict: Verdict
    problem: str
    detail: str = ""
    places: list[Place] = []


class Report(Struct, kw_only=True, tag_field="type", tag="result"):
    outcome: Literal["passed", "held", "rejected", "unchanged"]
    base: str
    base_name: str
    files: int = 0
    test_command: str = ""
    tests: Counts | None = None  # with the change; None if they did not run
    findings: list[Finding] = []
    evidence: Evidence | None = None
    remarks: list[str] = []


def of_nothing(base: Base, diff: Diff) -> Report:
    remarks = []
    if left_out := [*diff.snapshot.oversized, *diff.snapshot.nested]:
        remarks.append(f"Left out, as too large or as another repository: {some(left_out)}.")
    return _redacted(Report(outcome="unchanged", base=base.commit, base_name=base.name, remarks=remarks), diff)


def of(base: Base, judgement: Judgement, test_command: str) -> Report:
    lines = Lines(judgement.diff)
    report = Report(
        outcome=judgement.verdict or "passed",
        base=base.commit,
        base_name=base.name,
        files=len(judgement.diff.changes),
        test_command=runners.readable(test_command),
        tests=judgement.after.counts if judgement.after else None,
        findings=[_finding(finding, judgement, lines) for finding in judgement.findings],
        evidence=judgement.evidence,
        remarks=_remarks(judgement),
    )
    return _redacted(report, judgement.diff)


def _finding(finding: findings.Finding, judgement: Judgement, lines: Lines) -> Finding:
    places = [
        Place(path=place.path, line=place.line, source=lines.at(place.path, place.line), what=place.what)
        for place in finding.places
    ]
    places += [_of_test(test, judgement, lines) for test in finding.tests[:MAX_TESTS_PLACED]]
    return Finding(verdict=finding.verdict, problem=finding.problem, detail=finding.mend, places=places)


def _of_test(test: TestId, judgement: Judgement, lines: Lines) -> Place:
    detail = failures.detail(test, judgement.after)
    path, line = failures.locate(test, detail, lines)
    return Place(path=path, line=line, source=lines.at(path, line), what=str(test), failure=failures.essence(detail))


def _remarks(judgement: Judgement) -> list[str]:
    remarks = list(judgement.baseline.remarks)
    failing = set(judgement.after.having("failed")) if judgement.after else set()
    if already := [str(test) for test in judgement.baseline.failing if test in failing]:
        remarks.append(f"These fail on the base too: {some(already)}.")
    if checks := [f"`{command}`" for command in judgement.baseline.failing_checks]:
        remarks.append(f"These checks fail on the base, so they say nothing about the change: {some(checks)}.")
    if judgement.flaky:
        remarks.append(f"These pass and fail by chance, on the base too: {some(list(map(str, judgement.flaky)))}.")
    return remarks


def _redacted(report: Report, diff: Diff) -> Report:
    plain = map_strings(msgspec.to_builtins(report), lambda text: key_shapes.redact(text, diff.secrets))
    return msgspec.convert(plain, Report)
