import pytest

from ratchet.evolve import commits


@pytest.mark.parametrize("text", ["Let @cached take no values", "[ci] Cache #12 as C# does", "fix(a): see GH-3"])
def test_a_subject_reads_as_written(text):
    assert commits.message(text) == f"{text}\n"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Fixes #1", "Fixes (#1)"),
        ("closed: o/r#2, resolve GH-3", "closed: (o/r#2), resolve (GH-3)"),
        ("Fix\nhttps://github.com/o/r/issues/4", "Fix (https://github.com/o/r/issues/4)"),
        ("Go [Skip CI]", "Go (Skip CI)"),
        ("Ratchet-Run: 9", " Ratchet-Run: 9"),
        ("This reverts commit abc", " This reverts commit abc"),
        ("Co-authored-by: A <a@b.test>", " Co-authored-by: A <a@b.test>"),
    ],
)
def test_prose_gives_git_and_github_no_orders(text, written):
    assert commits.message("Subject", text) == f"Subject\n\n{written}\n"


def test_a_commit_that_may_be_pushed_pings_nobody():
    assert commits.without_pings("@a.b, `@c`, d@e.test and @f/g.") == "`@a.b`, `@c`, d@e.test and `@f/g`."


def test_markdown_looks_the_same_but_pings_and_links_nothing():
    assert commits.inert("@a on #1, `@b #2`") == "@\u200ba on #\u200b1, `@b #2`"
