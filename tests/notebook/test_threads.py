"""Replies and journal lines make way when they are no longer true."""

import pytest

from ratchet.notebook import issues, journal
from ratchet.notebook.book import BY_DELETION

from support.records import notebook_of, record_of, retyped

FORMS = [
    "### Issue #1: Wanted\n\nBody.\n",
    "### Issue #1: Wanted\r\n\r\nBody.\r\n\r\n### Issue #2: Second\r\n",
    "- [ ] Wanted\n- [ ] Second\n",
    "| Task | Status |\n|---|---|\n| Wanted | open |\n| Second | open |\n\nA closing remark.\n",
]


def held(text=FORMS[0]):
    book = notebook_of("issue", text)
    book.write(record_of(book.open_tasks()[0], outcome="held", branch="ratchet/run-1"))
    return book


def issues_of(book):
    return book.edited()[issues.PATH].decode()


def declines(book):
    return [line for line in book.edited()[journal.PATH].decode().splitlines() if "Declined" in line]


@pytest.mark.parametrize("text", FORMS)
def test_the_reply_of_a_replaced_change_goes_without_a_trace(text):
    book = held(text)
    book.amend(1, replaced_by=2)
    assert issues.PATH not in book.edited()


@pytest.mark.parametrize("fate", [{"merged": True}, {"declined": "No."}])
def test_a_later_reply_takes_its_place(fate):
    book = held()
    book.amend(1, **fate)
    assert "(held)" not in issues_of(book)
    assert issues_of(book).count("Ratchet, run 1") == 1


def test_what_a_person_added_to_its_line_is_kept():
    book = retyped(held(), "issue", lambda text: text.replace("Why.", "Why. Ask Kim."))
    book.amend(1, replaced_by=2)
    assert issues.PATH not in book.edited()


def test_it_is_no_part_of_the_task():
    assert held().issues[0].body == "Body."


def test_its_going_answers_no_question():
    book = held(FORMS[3])
    book.write(record_of(book.open_tasks()[1], run=2, resolution="question", question="Zero?"))
    thread = book.thread(book.record(2))
    book.amend(1, replaced_by=3)
    assert book.thread(book.record(2)) == thread


def test_a_deleted_branch_that_then_gets_a_reason_is_declined_once():
    book = held()
    book.amend(1, declined=BY_DELETION)
    book.amend(1, declined="Not needed.")
    assert declines(book) == ["- **Declined:** Not needed."]
    assert issues_of(book) == f"{FORMS[0]}\n> **Ratchet, run 1 (declined):** Not needed.\n"


def test_a_restored_branch_waits_again():
    book = held()
    waiting = issues_of(book)
    book.amend(1, declined=BY_DELETION)
    book.amend(1, declined="")
    assert issues_of(book) == waiting
