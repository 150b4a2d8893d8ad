"""JOURNAL.md: what happened, newest first."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ratchet.core.text import count, some
from ratchet.notebook import markdown
from ratchet.notebook.markdown import code, prose
from ratchet.notebook.records import Record

PATH = "JOURNAL.md"
_RUN = re.compile(r"run\s*#?(\d{1,9})\b|第\s*(\d{1,9})\s*次", re.I)


@dataclass(frozen=True)
class Entry:
    run: int
    title: str
    text: str  # with its heading
    start: int
    end: int


def parse(text: str, warn: Callable[[str], None] = lambda message: None) -> list[Entry]:
    found = [heading for heading in markdown.headings(markdown.outline(text)) if heading.level <= 2]
    entries, seen = [], set()
    for heading, stop in zip(found, [*(one.start for one in found[1:]), len(text)], strict=False):
        match = _RUN.match(heading.title)
        run = int(match[1] or match[2]) if match else None
        if heading.level == 2 and (run is None or run in seen):
            problem = "does not begin `## Run N`" if run is None else f"repeats run {run}"
            warn(f"{PATH}, line {markdown.line_number(text, heading.start)}: this heading {problem}.")
        if match and run is not None:
            seen.add(run)
            whole, title = text[heading.start : stop], markdown.plain(heading.title[match.end() :]).lstrip(" :：—–-")
            entries.append(Entry(run, title, markdown.plain(whole), heading.start, heading.start + len(whole.rstrip())))
    return entries


def add(text: str, record: Record) -> str:
    text = text or "# Journal\n"
    entries = parse(text)
    return markdown.insert(text, entries[0].start if entries else len(text), render(record))


def annotate(text: str, run: int, label: str, note: str) -> str:
    """Add a line to a run's entry, about what happened to it later."""
    if not (entry := next((one for one in parse(text) if one.run == run), None)):
        return text
    line_end = re.compile(r"[ \t]*(\r\n|\r|\n)?").match(text, entry.end)
    return markdown.insert(text, line_end.end() if line_end else entry.end, f"- **{label}:** {prose(note)}", gap=1)


def render(record: Record) -> str:
    heading = f"## Run {record.run} — {record.outcome.capitalize()}: {prose(record.title or record.task.title, 120)}"
    facts = "\n".join(f"- **{label}:** {fact}" for label, fact in _facts(record))
    parts = [heading, f"{record.time[:10]} · {prose(record.task.label, 200)}", prose(record.summary), facts]
    return "\n\n".join(filter(None, parts))


def _facts(record: Record) -> Iterator[tuple[str, str]]:
    if record.outcome != "landed":
        yield "Why", prose(record.reason)
    if record.branch:
        yield "Waiting on", code(record.branch)
    if record.files:
        files = [f"{code(file.path)} (+{file.added} −{file.removed})" for file in record.files]
        yield "Files" if record.outcome in ("landed", "held") else "Files (dropped)", some(files, 12)
    if record.tests_before:
        yield "Tests", f"{record.tests_before} before" + (f"; {record.tests_after} after" if record.tests_after else "")
    if record.proof:
        how = "could not be imported or did not report (weak proof)" if record.weak_proof else "failed"
        yield "Proof", f"{code(record.proof)} {how} before the change, and passes after"
    if record.flaky:
        yield "Flaky", f"{some(list(map(code, record.flaky)))} failed, then passed on a rerun"
    if record.metric:
        yield "Metric", f"{record.metric.before:g} before; {record.metric.after:g} after"
    if record.follow_ups:
        yield "Proposed", "; ".join(prose(title, 400) for title in record.follow_ups)
    tries = [count(record.candidates, "candidate")] * (record.candidates > 1)
    spent = [prose(record.model), *tries, count(record.steps, "step"), count(record.usage.tokens, "token")]
    yield "Cost", f"{record.usage.price} ({', '.join(spent)})"
