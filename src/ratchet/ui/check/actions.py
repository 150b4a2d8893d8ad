"""Under GitHub Actions: annotations, a job summary, and a log in which no text is taken for a workflow command."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ratchet.check.report import Place, Report
from ratchet.core.events import Event
from ratchet.core.text import clip, printable
from ratchet.ui import output
from ratchet.ui.check import text

LEVELS = {"rejected": "error", "held": "warning"}
MAX_SUMMARY = 200_000  # GitHub drops a summary of over 1 MiB
_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def pull_request_base() -> str:
    branch = os.environ.get("GITHUB_BASE_REF")
    return f"origin/{branch}" if branch else ""


def inert(words: str) -> str:
    """The runner obeys `::` at the start of a line, and `##[` anywhere, on stdout and stderr alike."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", printable(words)).replace("##[", "## [")


def show_progress(event: Event) -> None:
    for line, _ in output.lines(event, verbose=False):
        output.say(inert(line), sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value)).replace("##[", r"#\u0023["), flush=True)


def publish(report: Report) -> None:
    """Annotations go to stderr, so that stdout can be JSON."""
    for line in annotations(report):
        output.say(line, sys.stderr)
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(name).open("a", encoding="utf-8") as file:
            file.write(summary(report))


def annotations(report: Report) -> Iterator[str]:
    for finding in report.findings:
        level = LEVELS[finding.verdict]
        for place in finding.places:
            yield _annotation(level, f"{finding.problem}\n{place.what}\n{place.failure}", place)
        if not finding.places:
            yield _annotation(level, f"{finding.problem}\n{finding.detail}")
    for place in text.unpinned(report):
        yield _annotation("notice", place.what, place)


def summary(report: Report) -> str:
    """The report is an indented code block, which nothing in it can end."""
    block = "".join(f"    {line}\n" for line in clip(text.plain(report), MAX_SUMMARY).splitlines())
    return f"### ratchet check\n\n{block}\n"


def _annotation(level: str, message: str, place: Place | None = None) -> str:
    properties = ["title=ratchet check"]
    if place and place.path:
        properties.append(f"file={place.path.translate(_IN_PROPERTIES)}")
        if place.line and not place.in_base:
            properties.append(f"line={place.line}")
    return f"::{level} {','.join(properties)}::{message.strip().translate(_IN_MESSAGES)}"
