"""Where a test failed, and the heart of what it said."""

import posixpath
import re
import textwrap

from ratchet.check.lines import Lines
from ratchet.runners import Report, TestId

LINES_SHOWN = 5
_FRAME = re.compile(
    r'\s*(at:? .*(:\d+|\(.*)\)?|File ".*", line \d+.*|Traceback .*|note: run with .*|thread .* panicked .*)'
)
_PYTEST_ERROR = re.compile(r"^E(?: {3}(?!\s*\+\s+(?:where|and) )(.*))?$", re.M)
_LAST_PYTHON_FRAME = re.compile(r'(?s).*\n  File "[^\n]*\n(?:    [^\n]*\n)*')


def detail(test: TestId, run: Report | None) -> str:
    """The failure of the test, or of the file that kept it from running."""
    result = run and run.results.get(run.load_failure(test) or test)
    return result.detail if result else ""


def locate(test: TestId, detail: str, lines: Lines) -> tuple[str, int]:
    """The line of the test's file that its failure names first, or else that on which it is declared; or 0."""
    if not test.file:
        return "", 0
    name = re.escape(posixpath.basename(test.file))
    for mention in re.finditer(rf'([\w@./-]*{name})(?::|", line )(\d+)', detail):
        if _may_be(test.file, mention[1]) and int(mention[2]) <= len(lines.of(test.file)):
            return test.file, int(mention[2])
    return test.file, _declaration(test, lines.of(test.file))


def essence(detail: str) -> str:
    """The message, without the source and the stack that runners print around it."""
    if errors := _PYTEST_ERROR.findall(detail):
        detail = "\n".join(errors)
    elif stack := _LAST_PYTHON_FRAME.match(detail):
        detail = detail[stack.end() :]
    said = [line.rstrip() for line in detail.splitlines() if line.strip() and not _FRAME.fullmatch(line)]
    if len(said) > LINES_SHOWN:
        said[LINES_SHOWN:] = ["…"]
    return textwrap.dedent("\n".join(said))


def _may_be(path: str, mentioned: str) -> bool:
    """Go gives only a file's name, and others give its whole path."""
    return f"/{path}".endswith(f"/{mentioned}") or mentioned.endswith(f"/{path}")


def _declaration(test: TestId, lines: list[str]) -> int:
    """Each name is looked for below the one that encloses it. A name that is made at run time is not found."""
    found = 0
    for name in test.names:
        declares = re.compile(rf"""(\b(def|class|func|fn|mod)\s+|["'`]){re.escape(name)}(?!\w)""").search
        found = next((number for number, line in enumerate(lines[found:], found + 1) if declares(line)), found)
    return found
