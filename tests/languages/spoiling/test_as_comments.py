import pytest

from ratchet.languages import same_program
from ratchet.languages.spoiling import as_comments


@pytest.mark.parametrize(
    ("path", "code"), [("a.py", "x = 1\n"), ("a.ts", "f();\n"), ("a.go", "package a\n"), ("a.rs", "fn f() {}\n")]
)
def test_the_comments_leave_the_program_as_it_was(path, code):
    lines = ["if a:", "", "type: ignore", "/ doc", "! doc", "go:embed x", "a\rb = 2", "c\u2028d()", "*/ e\0 \\"]
    assert same_program(path, code, code + as_comments(path, lines))


def test_the_lines_can_still_be_found():
    assert "    return 0" in as_comments("a.py", ["    return 0\n"])


def test_an_unknown_language_gets_none():
    assert as_comments("a.rb", ["x"]) == ""
