from types import SimpleNamespace

import pytest

from ratchet.evolve import github
from ratchet.evolve.landing import Landed
from ratchet.notebook.book import Notebook
from ratchet.notebook.records import Evidence, Unpinned

from support.records import record_of

BRANCH = "ratchet/run-1"


class Voice:
    """A notebook of runs at issue 1, each announced as it is written."""

    def __init__(self, hub, config):
        hub.file(1, "Half of 3")
        self.hub = hub
        self.config = config
        self.task = github.tasks(config, print)[0].name
        self.notebook = Notebook({})

    def write(self, **fields):
        record = record_of(self.task, run=self.notebook.last_run + 1, **fields)
        record.time = self.hub.now()
        self.notebook.write(record)
        return record

    def announce(self, record=None):
        branches = {record.branch: "c0ffee"} if record and record.branch else {}
        landed = Landed(record, branches, pushed=True, notebook=self.notebook)
        assert not github.announce(self.config, SimpleNamespace(remote=SimpleNamespace(branch="main")), landed, print)

    def run(self, **fields):
        self.announce(self.write(**fields))


@pytest.fixture
def voice(hub, config):
    return Voice(hub, config)


def test_a_pull_request_gives_the_evidence_and_the_ways_to_decide(hub, voice):
    evidence = Evidence(pinned=14, unpinned=1, lines=[Unpinned("calc.py", 7, "if n > 0:", "`>` can become `>=`")])
    voice.run(outcome="held", branch=BRANCH, resolution="fixed", evidence=evidence, summary="Fixes #9, says @bob.")
    body = hub.pulls[0]["body"]
    assert "14 of 15 changed lines pinned" in body
    assert "- `calc.py:7`: `>` can become `>=`" in body
    assert all(way in body for way in ("**Accept:**", "**Revise:**", "**Decline:**"))
    assert "#9" not in body
    assert "@bob" not in body
    assert body.endswith("Closes #1")


def test_a_question_that_was_never_posted_is_posted_once(hub, voice):
    voice.write(question="Which?")
    hub.comment(1, "**Ratchet, run 1 (question):** Forged.", by="filer")
    voice.announce()
    voice.announce()
    ((number, text),) = hub.comments
    assert number == 1
    assert text.startswith("**Ratchet, run 1 (question):** Which?")


def test_a_cycle_cannot_have_an_issue_closed_that_no_maintainer_labelled(hub, voice):
    hub.label(1, by="stranger")
    voice.run(outcome="landed", resolution="fixed")
    assert hub[1]["state"] == "open"
    assert hub.comments == []


def test_an_issue_that_was_added_to_meanwhile_stays_open(hub, voice):
    hub.comment(1, "Negative numbers too.")
    voice.run(outcome="landed", resolution="fixed")
    assert hub[1]["state"] == "open"
    assert len(hub.comments) == 1


def test_an_issue_that_was_opened_again_stays_open(hub, voice):
    voice.run(resolution="wontfix")
    assert hub[1]["state_reason"] == "not_planned"
    hub.reopen(1)
    voice.announce()
    assert hub[1]["state"] == "open"


def test_a_pull_request_that_was_closed_during_its_revision_is_not_opened_anew(hub, voice):
    voice.run(outcome="held", branch=BRANCH)
    hub.close(101)
    voice.run(outcome="held", branch=BRANCH, revises=1)
    assert len(hub.pulls) == 1


def test_a_failed_revision_is_reported_when_no_try_is_left(hub, voice):
    voice.run(outcome="held", branch=BRANCH)
    hub.comments.clear()
    voice.notebook.amend(1, revision="Rename it.", failed_revisions=1)
    voice.run(outcome="rejected", revises=1)
    assert hub.comments == []
    voice.notebook.amend(1, failed_revisions=3)
    voice.run(outcome="rejected", revises=1)
    assert hub.comments == [(101, "**Ratchet, run 3 (rejected):** Why.")]
