"""Writes the site: a timeline, a page per diff, a feed and a badge. It loads nothing from elsewhere."""

import re
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from ratchet.core import paths
from ratchet.core.errors import RatchetError
from ratchet.core.messages import Usage
from ratchet.core.text import printable
from ratchet.evolve.ledger import Ledger
from ratchet.notebook import markdown
from ratchet.notebook.records import Record
from ratchet.safety.git import Git
from ratchet.ui.site.charts import charts
from ratchet.ui.site.diffs import diffs

TEMPLATES, MARK, FEED_ENTRIES = paths.PACKAGE / "templates/site", ".ratchet-site", 50


@dataclass(frozen=True)
class Run:
    number: int
    title: str
    record: Record | None
    text: str = ""  # of a journal entry that has no record


def build(root: Path, ledger: Ledger, folder: Path, url: str = "") -> int:
    """Returns the number of runs."""
    notebook = ledger.notebook
    if folder.exists() and not (folder / MARK).exists() and any(folder.iterdir()):
        raise RatchetError(f"{folder} holds files that `ratchet site` did not write. Name a new or empty folder.")
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    (folder / MARK).touch()
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True, finalize=_as_text
    )
    told = [Run(e.run, markdown.unescaped(e.title), None, e.text.partition("\n")[2].strip()) for e in notebook.entries]
    runs = {run.number: run for run in reversed(told) if run.number}
    runs |= {record.run: Run(record.run, record.title or record.task.title, record) for record in notebook.records}
    pages.globals["name"], pages.filters["with_code"] = root.name, _with_code

    stale, with_diff, diff_page = set((folder / "runs").glob("*.html")), set[int](), pages.get_template("run.html")
    for number, diff in diffs(Git(root)):
        if number in runs and number not in with_diff:
            with_diff.add(number)
            stale.discard(page := folder / "runs" / f"{number}.html")
            page.write_text(diff_page.render(run=runs[number], diff=_coloured(diff)), encoding="utf-8")
    for page in stale:
        page.unlink()

    newest_first = sorted(runs.values(), key=lambda run: -run.number)
    newest_first += [run for run in told if not run.number]  # entries that are headed by a day
    records = [run.record for run in reversed(newest_first) if run.record]
    facts = {
        "runs": newest_first,
        "records": records,
        "recent": records[: -FEED_ENTRIES - 1 : -1],
        "with_diff": with_diff,
        "charts": charts(records),
        "landed": sum(record.in_effect for record in records),
        "month": ledger.month(),
        "cost": sum((record.usage for record in ledger.records), Usage()).price,
        "outcomes": sorted({record.fate for record in records}),
        "notebook": notebook,
        "url": url and url.rstrip("/") + "/",
        "identity": records[0].id if records else "",
    }
    for name in ("index.html", "feed.xml", "badge.svg", "style.css", "site.js"):
        (folder / name).write_text(pages.get_template(name).render(facts), encoding="utf-8")
    return len(runs)


def _as_text(value: object) -> object:
    """Control characters would break the feed's XML, and direction overrides could disguise text."""
    return printable(value).replace("\ufffe", "").replace("\uffff", "") if type(value) is str else value


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(Markup.escape(printable(text)))))


def _coloured(diff: str) -> Markup:
    kinds = {"+": "added", "-": "removed", "@": "hunk", "d": "file"}
    lines = re.sub(
        r"(?m)^(diff --git .*)\n(?:(?:index|new file|deleted file|---|\+\+\+) .*\n)+", r"\1\n", printable(diff)
    )
    escaped = str(Markup.escape(lines))
    return Markup(re.sub(r"(?m)^([-+@d]).*", lambda line: f'<span class="{kinds[line[1]]}">{line[0]}</span>', escaped))
