"""Run records and notebooks, made without a cycle."""

from ratchet.notebook import issues, roadmap
from ratchet.notebook.book import Notebook
from ratchet.notebook.records import Record

PATHS = {"issue": issues.PATH, "roadmap": roadmap.PATH}


def record_of(task, run=1, outcome="unchanged", **fields):
    return Record(version=1, run=run, time="2027-01-02T09:00:00Z", outcome=outcome, reason="Why.", task=task, **fields)


def notebook_of(source, text):
    return Notebook({PATHS[source]: text.encode()})


def retyped(notebook, source, change):
    """The notebook after a person has edited one file."""
    files = notebook.edited()
    files[PATHS[source]] = change(files[PATHS[source]].decode()).encode()
    return Notebook(files)
