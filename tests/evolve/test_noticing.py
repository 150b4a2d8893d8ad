"""Answers and ticks, as people type them."""

import pytest

from ratchet.config import EvolveSettings
from ratchet.evolve import noticing
from ratchet.evolve.tasks import Backlog
from ratchet.notebook import roadmap

from support.records import notebook_of, record_of, retyped

FORMS = [
    ("issue", "### Issue #1: Wanted\n\nBody.\n\n### Issue #2: Second\n"),
    ("issue", "\ufeff## Wanted\r\n\r\n## Second\r\n"),
    ("issue", "- [ ] Wanted\n- [ ] Second\n"),
    ("issue", "| Task | Status |\n|---|---|\n| Wanted | open |\n| Second | open |\n\nA closing remark.\n"),
    ("roadmap", "- [ ] Wanted\n  Detail.\n- [ ] Second\n"),
]


def asked(source, text):
    notebook = notebook_of(source, text)
    notebook.write(record_of(notebook.open_tasks()[0], resolution="question", question="Zero or [none]?"))
    return notebook


def next_title(notebook):
    noticing.answers(notebook)
    return next(task for task in Backlog(notebook, EvolveSettings(), "").queue() if not task.parked).name.title


@pytest.mark.parametrize(("source", "text"), FORMS)
def test_a_task_waits_for_its_answer_whatever_else_is_filed(source, text):
    notebook = retyped(asked(source, text), source, lambda typed: typed + "\n## More\n\n- [ ] Third\n")
    assert next_title(notebook) == "Second"
    assert notebook.records[0].fate == "question"


@pytest.mark.parametrize("typed", [" Zero.", "\n> Zero.", "\n\nZero.", "\n\n  Zero."])
@pytest.mark.parametrize(("source", "text"), FORMS)
def test_any_answer_wakes_it(source, text, typed):
    notebook = retyped(asked(source, text), source, lambda old: old.replace("none]?", "none]?" + typed))
    assert next_title(notebook) == "Wanted"
    assert notebook.records[0].answer.startswith("Zero.")


def test_closing_the_task_ends_its_question():
    notebook = retyped(asked(*FORMS[2]), "issue", lambda old: old.replace("[ ] Wanted", "[x] Wanted"))
    noticing.answers(notebook)
    assert not notebook.records[0].asks


@pytest.mark.parametrize("tick", ["[x]", "[X]", "[✓]"])
def test_a_proposal_waits_for_a_tick_and_is_then_open(tick):
    notebook = notebook_of("issue", "## Wanted\n")
    task = notebook.open_tasks()[0]
    notebook.write(record_of(task, outcome="landed", follow_ups=["Idea", "Other"], follow_ups_wait=True))
    assert next_title(notebook) == "Self-assessment"
    notebook = retyped(notebook, "roadmap", lambda old: old.replace("[ ] Other", f"{tick} Other"))
    notebook.open_ticked_proposals()
    assert next_title(notebook) == "Other"
    assert notebook.edited()[roadmap.PATH].endswith(b"- [ ] Other (proposed in run 1)\n")
