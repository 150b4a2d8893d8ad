"""The report as lines to read."""

import sys
from collections.abc import Iterator

from ratchet.check.report import Finding, Place, Report
from ratchet.core.text import count, one_line, printable
from ratchet.notebook.records import Evidence

PLACES_SHOWN = 10
WIDEST = 200
HEADINGS = {"rejected": ("Broken", "bold red"), "held": ("Worth a look", "bold yellow")}
Line = tuple[str, str]  # its text and its style


def show(report: Report) -> None:
    if not sys.stdout.isatty():
        print(plain(report), flush=True)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False, soft_wrap=True)
    for text, style in lines(report):
        console.print(Text(printable(text), style))


def plain(report: Report) -> str:
    return printable("\n".join(text for text, _ in lines(report)))


def lines(report: Report) -> Iterator[Line]:
    for verdict in HEADINGS:
        for finding in report.findings:
            if finding.verdict == verdict:
                yield from _finding(finding)
    if report.evidence and report.evidence.lines:
        yield from _unpinned(report.evidence)
    for remark in report.remarks:
        yield f"Note: {remark}", "dim"
    if report.outcome != "unchanged":
        yield what_ran(report), "dim"
    yield summary(report), "bold red" if report.outcome == "rejected" else "bold"


def what_ran(report: Report) -> str:
    compared = f"{count(report.files, 'file')} changed since {report.base_name} ({report.base[:7]})."
    if not report.tests:
        return f"{compared} The tests did not run."
    return f"{compared} Ran `{one_line(report.test_command)}`: {report.tests}."


def summary(report: Report) -> str:
    if report.outcome == "unchanged":
        return f"Nothing to check: no file differs from {report.base_name}."
    parts = ["Nothing broke" if report.tests else "Not tested"]
    if report.outcome == "rejected":
        parts = ["The change breaks something"]
    if held := sum(finding.verdict == "held" for finding in report.findings):
        parts.append(f"{count(held, 'finding')} worth a look")
    if report.evidence:
        parts.append(str(report.evidence))
    return "; ".join(parts) + "."


def _finding(finding: Finding) -> Iterator[Line]:
    heading, style = HEADINGS[finding.verdict]
    yield f"{heading}: {finding.problem}", style
    for place in finding.places[:PLACES_SHOWN]:
        yield from _place(place)
    if rest := finding.places[PLACES_SHOWN:]:
        yield f"  and {len(rest):,} more", "dim"
    if finding.detail and not finding.places:
        yield "\n".join(f"  {line}" for line in finding.detail.splitlines()), ""
    yield "", ""


def _unpinned(evidence: Evidence) -> Iterator[Line]:
    yield "Unpinned: these lines could be wrong, and no test would fail.", "bold yellow"
    for line in evidence.lines:
        yield from _place(Place(path=line.path, line=line.line, source=line.source, what=line.spoiling))
    yield "", ""


def _place(place: Place) -> Iterator[Line]:
    where = f"{place.path}:{place.line}" if place.line else place.path
    yield "  " + "  ".join(one_line(part, WIDEST) for part in (where, place.source) if part), "cyan"
    yield f"    {one_line(place.what, 2 * WIDEST)}", ""
    for line in place.failure.splitlines():
        yield f"      {line[:WIDEST]}", "red"
