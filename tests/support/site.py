"""Run records made by hand, and a built site read as a browser would parse it."""

from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import msgspec
from bs4 import BeautifulSoup

from ratchet.evolve.tasks import timestamp
from ratchet.notebook import records
from ratchet.notebook.records import Record, TaskName

HOSTILE = "<script>document.title='hacked'</script><img src=x>"
ATOM = "{http://www.w3.org/2005/Atom}"


def record(run, outcome="landed", days_ago=0, **fields):
    usual = {"reason": "Because.", "task": TaskName("roadmap", "Upkeep"), "title": f"Work w{run}x"}
    time = timestamp(datetime.now(UTC) - timedelta(days=days_ago))
    return Record(version=1, run=run, outcome=outcome, time=time, **usual | fields)


def stored(runs):
    return {records.PATH: b"".join(msgspec.json.encode(run) + b"\n" for run in runs)}


class Built:
    def __init__(self, project, *flags):
        self.ran = project.cli("site", "build", *flags)
        assert self.ran.code == 0, self.ran.err
        self.folder = project.root / "build"

    def page(self, name="index"):
        return BeautifulSoup((self.folder / f"{name}.html").read_text(), "lxml")

    def text(self, selector, page="index"):
        return " ".join(" ".join(one.text for one in self.page(page).select(selector)).split())

    def links(self, selector, page="index"):
        return [link["href"] for link in self.page(page).select(f"{selector} a")]

    def feed(self, field):
        entries = ElementTree.parse(self.folder / "feed.xml").findall(f"{ATOM}entry")
        return [entry.findtext(ATOM + field) for entry in entries]

    @property
    def badge(self):
        return ElementTree.parse(self.folder / "badge.svg").getroot().get("aria-label")
