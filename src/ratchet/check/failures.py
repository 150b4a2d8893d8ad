"""Where a test failed, and the heart of what it said."""

import re

from ratchet.check.lines import Lines
from ratchet.runners import Report, TestId


def detail(test: TestId, run: Report | None) -> str:
    if not run:
        return ""
    result = run.results.get(run.load_failure(test) or test)
    return result.detail if result else ""


def locate(test: TestId, detail: str, lines: Lines) -> tuple[str, int]:
    for number, line in enumerate(lines.of(test.file), 1):
        if test.names and re.search(rf"(?<!\w){re.escape(test.names[-1])}(?!\w)", line):
            return test.file, number
    return test.file, 0


def essence(detail: str) -> str:
    return "\n".join(detail.splitlines()[-4:])
