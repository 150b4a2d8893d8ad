"""Issues and roadmaps as people type them: read, closed, answered and reopened."""

import random

import pytest

from ratchet.notebook import issues, journal, records, roadmap
from ratchet.notebook.book import Notebook, fingerprint
from ratchet.notebook.records import Record, TaskName

REPLY = "> **Ratchet, run 5 (fixed):** Mended.\n"
# In each file, the open tasks are "Wanted" and then "Second".
LISTS = [
    "- Wanted\n- Second\n",
    "Some words.\n\n1. Wanted\n\n   A body.\n   - a step\n\n2) Second",
    "- [x] Old\n- [ ] Wanted\nthat runs on\n* [] Second\n",
    "[x] Old\n[ ] Wanted\n[/] Second\n",
    "- [ ] Epic\n\t- [x] Old\n\t- [ ] Wanted\n- [ ] Second\n",
    "- Parser\n  - [ ] Deeper\n    - [ ] Wanted\n  - [ ] Second\n",
    "- [ ] Finished\n  - [x] Old\n- [ ] Wanted\n - [ ] Second\n",
    "- [x] Too early\n  - [ ] Wanted\n- [ ] Second\n",
    "- [ ] ~~Dropped~~\n  - [ ] Old\n- [ ] Wanted\n- [ ] <del>Old</del>\n- [ ] Second\n",
    "- ~~Old~~ fixed in 1.2\n- Old (done)\n- ✅ Old\n- Old ✔\n- [DONE] Old\n- Old - fixed\n- Wanted\n- Second\n",
    "## Done\n\n- [ ] Old\n\n## Open\n\n- [ ] Wanted\n- [ ] Second\n\n## Won’t fix\n\n- Old\n",
    "## ✅ Recently completed (3)\n### May\n- Old\n## To do\n- Wanted\n- Second\n## On hold\n- Old\n",
    "## ~~Phase 1~~\n- [ ] Old\n## Phase 2 (shipped)\n- [ ] Old\n## ✅ Phase 3\n- [ ] Wanted\n- [ ] Second\n",
    "Done\n----\n- Old\n\nOpen\n----\n- Wanted\n- Second\n",
    "Done:\n- Old\n\n**To do**\n- Wanted\n- Second\n",
    "- Done\n  - Old\n- Later\n  - Wanted\n  - Second\n",
    "<details><summary>Done</summary>\n\n- [ ] Old\n\n</details>\n\n- [ ] Wanted\n- [ ] Second\n",
    "- Old\n  - Status: done\n- Wanted\n  - Status: open\n- Second\n",
    "- [ ] Wanted\n  ```\n  - [ ] Quoted\n  ```\n- [ ] Second\n\n## Notes\n\n- Be kind\n",
    "## Parser\n\n- [ ] Wanted\n- [ ] Second\n",
    "## 已完成\n- 旧的\n## 待办\n- Wanted\n- Second\n",
    "| Task | Status |\n|---|---|\n| Old | ✅ |\n| Wanted | **Open** |\n| Second ||\n",
    "| Issue | Description |\n|-|-|\n| #1 | Wanted |\n| #2 | Second |\n",
    "Task | Notes\n-|-\n~~Old~~ | a\nWanted | b \\| c\nSecond | d",
    "| Done | Title |\n|:-:|--|\n| x | Old |\n| [ ] | Wanted |\n|  | Second |\n| — | — |\n",
]
HEADINGS = [
    "## Wanted\n\nText.\n\n## Second\n\nText.\n",
    "## Wanted\n## Second\n",
    "# Wanted\n\nText.\n\n# Second\n\nText.\n",
    "Wanted\n------\nText.\n\nSecond\n---\nText.\n",
    "### Issue #1: Old\nStatus: done\n\nText.\n\n### Wanted\n\nText\n---\n\n## Second\n\nText.\n",
    "## Wanted\n### Steps to reproduce\n1. Run it\n### What I tried\n- a\n## Expected behaviour:\nB\n## Second\n",
    "### Issue #1: Wanted\n## To Reproduce\n- a\n#### Odd corner\n- [ ] b\n### Issue #2: Second\n## Notes\nBe kind.\n",
    "## Parser\n\nIt is old.\n\n### Wanted\nText.\n### Second\nText.\n",
    "## Open\n### Issue #2: Wanted\n### Second\n## Done\n### Issue #1: Old\n## Won't fix\n### Old\nText.\n",
    "### ~~Issue #1: Old~~\n### Issue #2: ~~Old~~\nStatus: open\n"
    "### [x] Old\n### 3. ✅ Old\n### [ ] Wanted\n### Second\n",
    "### Old\nText.\n\n**Status:** done\n### Wanted\nText.\n\nStatus: open\n### Second\nText.\n\nStatus: 500\n",
    "### Old\nPriority: low | Status: done\n### Wanted\nStatus: open (ask Kim), Priority: medium\n### Second\n",
    "### Old\n|a|b|\n|-|-|\n| Status | Fixed |\n### Old\n#### Status\nDone\n### Wanted\n### Second\n",
    "### Wanted\nIt prints this:\n\nStatus: done\n### Second\nText.\n\n    Status: done\n",
    "| # | Title |\n|-|-|\n| 1 | Wanted |\n\n### Issue #1: Wanted\nText.\n\n## Later\n\n- Second\n",
]
PATHS = {"issue": issues.PATH, "roadmap": roadmap.PATH}
FORMS = [(source, text) for source in PATHS for text in LISTS] + [("issue", text) for text in HEADINGS]


def notebook(source, text):
    return Notebook({PATHS[source]: text.encode()})


def open_tasks(book):
    return [issue for issue in book.issues if issue.open] + [item for item in book.items if not item.done]


def open_titles(book):
    return [task.title for task in open_tasks(book)]


def land(book, source, **fields):
    task = open_tasks(book)[0]
    name = TaskName(source, task.title, [fingerprint(source, task.wording)])
    facts = {"version": 1, "run": 5, "time": "2027-01-02T00:00:00Z", "outcome": "landed", "reason": ""}
    facts["summary"] = "Mended."
    record = Record(**facts | fields, task=name)
    book.write(record)
    return record


def text_of(book, source):
    return book.edited()[PATHS[source]].decode()


@pytest.mark.parametrize(("source", "text"), FORMS)
def test_each_form_is_read_closed_and_reopened(source, text):
    for saved in (text, f"# Issues\n\n{text}", "\ufeff" + text.replace("\n", "\r\n")):
        book = notebook(source, saved)
        assert open_titles(book) == ["Wanted", "Second"]
        wordings = [task.wording for task in open_tasks(book)]
        first = land(book, source)
        assert open_titles(book) == ["Second"]
        second = land(book, source, run=6)
        assert open_titles(book) == []
        book.amend(first.run, reverted="No.")
        book.amend(second.run, reverted="No.")
        assert [task.wording for task in open_tasks(book)] == wordings
        assert book.warnings() == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- A\n- B\n", f"- A (done)\n  {REPLY}- B\n"),
        ("10. [ ] A\n    b\n\nC", f"10. [x] A\n    b\n    {REPLY}\nC"),
        ("## A\nB.\n\nStatus: open (ask Kim)\n", f"## A\nB.\n\nStatus: done (ask Kim)\n\n{REPLY}"),
        ("## A\nStatus: new | Priority: low\n", f"## A\nStatus: done | Priority: low\n\n{REPLY}"),
        ("Crash\n-----\nB.\n", f"Crash\n-----\nStatus: done\nB.\n\n{REPLY}"),
        ("## 崩溃\n", f"## 崩溃\n状态: 已完成\n\n{REPLY}"),
        ("|Task|State|\n|-|-|\n|A|open|\n", f"|Task|State|\n|-|-|\n|A|done|\n\n{REPLY.replace('M', 'A: M')}"),
    ],
)
def test_closing_an_issue_keeps_every_other_byte(before, after):
    book = notebook("issue", before)
    land(book, "issue")
    assert text_of(book, "issue") == after


@pytest.mark.parametrize("source", PATHS)
def test_a_parent_is_context_and_is_ticked_with_its_last_child(source):
    book = notebook(source, "- [ ] Edge cases\n  Never raise.\n  - [ ] Mean\n  - [ ] Spread\n")
    child = open_tasks(book)[0]
    assert (child.body if source == "issue" else child.detail) == "Part of: Edge cases\nNever raise."
    land(book, source)
    assert "[ ] Edge cases" in text_of(book, source)
    last = land(book, source, run=6)
    assert "[x] Edge cases" in text_of(book, source)
    book.amend(last.run, reverted="No.")
    assert "[ ] Edge cases" in text_of(book, source)


def test_the_same_words_under_two_parents_are_two_tasks():
    book = notebook("roadmap", "- [ ] A\n  - [x] Test it\n- [ ] B\n  - [ ] Test it\n")
    book.amend(land(book, "roadmap").run, reverted="No.")
    assert [item.detail for item in open_tasks(book)] == ["Part of: B"]


@pytest.mark.parametrize(
    ("source", "tidied"),
    [
        ("issue", "## Done\n### Wanted\nStatus: done\n"),
        ("issue", "## Done\n### Wanted\n"),
        ("issue", "### ~~Wanted~~ ✅\n"),
        ("issue", "## Done\n- Wanted\n"),
        ("roadmap", "## Done\n- [x] ~~Wanted~~\n"),
    ],
)
def test_a_task_that_a_person_tidied_away_can_be_reopened_and_closed_again(source, tidied):
    record = land(notebook(source, "- Wanted\n"), source)
    path = issues.PATH if source == "issue" else roadmap.PATH
    book = Notebook({path: tidied.encode(), records.PATH: records.append("", record).encode()})
    book.amend(record.run, reverted="No.")
    assert open_titles(book) == ["Wanted"]
    land(book, source, run=6)
    assert open_titles(book) == []


@pytest.mark.parametrize(
    "title", ["~~XML~~ JSON export", "Drop ~~XML~~", "Crash (duplicate keys)", "Show ✅ on pass", "Font (fixed-width)"]
)
def test_a_title_that_only_looks_closed_is_open(title):
    assert open_titles(notebook("issue", f"- {title}\n")) == [title]


def test_priority_comes_from_a_field_a_tag_a_parent_or_a_section():
    text = "## Low priority\n- A\n- B [P0]\n- C\n  Text.\n  Severity: high\n  - [ ] D\n"
    assert [issue.priority for issue in issues.parse(text)] == [3, 0, 1, 1]


@pytest.mark.parametrize(
    ("source", "text", "line"),
    [
        ("issue", "# Issues\n\nThe mean crashes.\n", 3),
        ("issue", "## Open\n\nThe mean crashes.\n\n## Done\n- Old\n", 3),
        ("issue", "- A\r\rThe mean crashes.\r", 3),
        ("issue", "# Issues\n- A bullet\n### Issue #1: A\n", 2),
        ("issue", "### Issue #1: A\n\n**Issue #2: B**\n", 3),
        ("issue", "### A\nStatus: open\n\nText.\n\nStatus: done\n", 6),
        ("issue", "## Done\n### A\nStatus: open\n", 3),
        ("issue", "## Done\n## Issue #1: A\n", 2),
        ("issue", "| A | B |\n|-|-|\n| c | d |\n", 1),
        ("roadmap", "- [ ] A\n- [~] B\n", 2),
        ("roadmap", "- [ ] A\n- B\n", 2),
        ("roadmap", "- [ ] A\n<<<<<<< ours\n- [ ] B\n=======\n- [ ] C\n>>>>>>> theirs\n", 2),
        ("roadmap", "# Roadmap\n\n## Add a mode\n\nPlease.\n", 3),
    ],
)
def test_a_cycle_warns_of_text_that_it_cannot_place(source, text, line):
    (warning,) = notebook(source, text).warnings(with_journal=False)
    assert warning.startswith(f"{PATHS[source]}, line {line}:")


def test_warnings_are_few():
    assert len(notebook("roadmap", "- [?] A\n" * 200).warnings()) == 11


@pytest.mark.parametrize("text", ["- Wanted\n", "- Wanted\n\nDone:\n- Old\n", "## Wanted\n## Done\n### Old\n"])
def test_a_filed_issue_is_open_and_hides_no_other(text):
    book = notebook("issue", text)
    book.file_issue("Second", "A body.\nStatus: done")
    assert open_titles(book) == ["Wanted", "Second"]


@pytest.mark.parametrize("text", ["- Old\n- Wanted\n", "- [ ] Old\n- [ ] Wanted\n## Done\n- [x] Older\n"])
def test_a_proposal_is_open_and_hides_no_item(text):
    book = notebook("roadmap", text)
    land(book, "roadmap", follow_ups=["Second"])
    assert open_titles(book) == ["Wanted", "Second"]


@pytest.mark.parametrize(
    ("days", "runs"),
    [
        ("## Day 4 — B\nText.\n## Day 4 — A\nText.\n", [0, 0]),
        ("## 2027-01-01\nText.\n\nDec 30, 2026\n------------\nText.\n", [0, 0]),
        ("## 2027-01-01\n### Run 4: B\nText.\n### Run 3\n#### Run 9 of the benchmark\n", [4, 3]),
    ],
)
def test_a_journal_headed_by_days_is_read_and_grows_at_the_top(days, runs):
    book = Notebook({journal.PATH: f"# Journal\n\n{days}".encode(), roadmap.PATH: b"- [ ] A\n"})
    land(book, "roadmap")
    assert [entry.run for entry in book.entries] == [5, *runs]
    assert book.edited()[journal.PATH].decode().endswith(days)
    assert book.warnings() == []


def test_a_cycle_warns_once_of_journal_text_that_it_skips():
    assert len(Notebook({journal.PATH: b"## Spring\n## Winter\n"}).warnings(with_journal=False)) == 1


@pytest.mark.parametrize("seed", range(4))
def test_in_any_mixture_closing_one_task_leaves_the_others_as_they_were(seed):
    chance = random.Random(seed)
    for _ in range(25):
        source = chance.choice(list(PATHS))
        text = "\n\n".join(chance.sample(LISTS + HEADINGS, 3))
        book = notebook(source, text)
        if before := [task.wording for task in open_tasks(book)]:
            land(book, source)
            assert [task.wording for task in open_tasks(book)] == before[1:], text


@pytest.mark.parametrize("said", ["a | Status: done", "a · priority: low", "✅ B", "Done: b", "B (done)", "~~B~~"])
def test_what_a_model_says_closes_nothing(said):
    book = notebook("issue", "## Wanted\n")
    wording = book.issues[0].wording
    land(book, "issue", resolution="partial", summary=said, follow_ups=[said])
    book.file_issue(said, said)
    assert [task.priority for task in book.issues] == [2, 2]
    assert len(open_tasks(book)) == 3
    assert book.issues[0].wording == wording


@pytest.mark.parametrize(
    ("source", "text", "wording"),
    [
        ("issue", "### Issue #1: A\nOwner: Kim\nTags: b, c\n\nD.\n\n---\n", "1 A 2 b, c Owner: Kim D."),
        ("issue", "## High priority\n### #1 A\nB.\n\nStatus: open\n", "1 A 2 B. Status: open"),
        ("issue", "### A\nPriority: P0\n### Expected\n- [ ] b\n", "None A 0 ### Expected - [ ] b"),
        ("roadmap", "- [x] A\n  - [ ] ✅ B\n    - c\n    Status: in progress\n", "✅ B - c Status: in progress"),
    ],
)
def test_the_wording_that_stored_fingerprints_were_made_from_stays(source, text, wording):
    assert open_tasks(notebook(source, text))[0].wording == wording
