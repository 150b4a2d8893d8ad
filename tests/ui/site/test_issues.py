import pytest

from ratchet.notebook.issues import parse
from ratchet.notebook.records import TaskName
from ratchet.ui.site import issues

from support.site import record


def runs_of(text, *runs):
    return [one.run for one in issues.listed(parse(text), runs, [])[0].runs]


@pytest.mark.parametrize(("status", "state"), [("open", "open"), ("blocked", "waiting"), ("done", "closed")])
def test_a_status_looks_like_what_it_means(status, state):
    assert issues.listed(parse(f"### Issue #1: A\nStatus: {status}\n"), [], [])[0].state == state


def test_a_reworded_issue_keeps_its_runs():
    assert runs_of("### Issue #1: New words\n", record(1, "rejected", task=TaskName("issue", "Old", number=1))) == [1]


def test_an_issue_does_not_inherit_the_runs_of_one_that_had_its_number():
    old = TaskName("issue", "Old", number=1)
    runs = [record(1, "rejected", task=old), record(2, task=old, resolution="fixed")]
    assert runs_of("### Issue #1: Another\n", *runs) == []


def test_a_reply_links_to_its_run():
    text = "### Issue #1: A\n\n> **Ratchet, run 2 (fixed):** Done.\n"
    [issue] = issues.listed(parse(text), [record(2, task=TaskName("issue", "B", number=9))], [])
    assert '<a href="runs/2.html">run 2</a>' in issue.html


def test_issues_on_github_come_from_the_runs_and_from_github():
    def hosted(number):
        return TaskName("issue", "A", number=number, github=True)

    runs = [
        record(1, task=hosted(1), resolution="fixed"),
        record(2, "rejected", task=hosted(2)),
        record(3, task=hosted(3), resolution="fixed"),
    ]
    found = issues.listed([], runs, [hosted(3), hosted(4)])
    assert {issue.number: issue.status for issue in found} == {1: "done", 2: "see GitHub", 3: "open", 4: "open"}
