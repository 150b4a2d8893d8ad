"""Which changes to an existing test file are mere additions."""

import pytest

from ratchet.evolve.gate import roles
from ratchet.evolve.gate.edits import compare

OLD = """\
import os
import pytest
from calc import half

CASES = [1, 2]
LIMIT = [5]


@pytest.mark.parametrize("n", CASES)
def test_half(n, clock):
    assert abs(half(n)) < LIMIT[0]


class TestMore:
    @pytest.mark.parametrize("n", [3, 4])
    def test_more(self, n):
        assert half(n)
"""
NODE = "const { half } = require('./calc');\n\ntest('half', () => {\n  assert.equal(half(4), 2);\n});\n"


def changed(text, old, new):
    assert old in text
    return text.replace(old, new) if old else text + new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "def test_new():\n    assert helper()\n\n@pytest.fixture\ndef helper(): ...\nNEW = 1\n"),
        ("", "        assert half(n) > 0\n\n    def test_new(self): ...\n"),
        ("import half", "import double, half"),
        ("", "@pytest.fixture\ndef n(): ...\n"),
        ("import os\n", ""),
        ("[1, 2]", "[0, 1, 2]"),
        ("[3, 4]", "[3, 4, 5]"),
        ("clock):\n", 'clock):\n    """Why."""\n'),
    ],
)
def test_additions(old, new):
    assert not compare("test_x.py", OLD, changed(OLD, old, new)).what


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("clock):\n", "clock):\n    return\n"),
        ("[1, 2]", "[1, 9]"),
        ("[5]", "[500, 5]"),
        ("from calc", "from fake"),
        ("def test_half", "async def test_half"),
        ("class TestMore", "@pytest.mark.skip\nclass TestMore"),
        ("", "        yield\n"),
        ("", "def test_half(): ...\n"),
        ("", "def half(n): return 1\n"),
        ("", "def abs(n): return 0\n"),
        ("", "@pytest.fixture\ndef clock(): ...\n"),
        ("", "@pytest.fixture(autouse=True)\ndef rig(): ...\n"),
        ("", "    def setup_method(self): ...\n"),
        ("", "pytestmark = pytest.mark.xfail\n"),
        ("", "from fake import *\n"),
        ("", "import calc\ncalc.half = abs\n"),
        ("", "del test_half\n"),
    ],
)
def test_edits_even_where_no_test_body_is_touched(old, new):
    assert compare("test_x.py", OLD, changed(OLD, old, new)).what


def test_only_the_edited_test_is_excused():
    edits = compare("test_x.py", OLD, changed(OLD, "assert half(n)\n", "assert True\n"))
    assert (edits.tests, edits.everything) == ({"TestMore::test_more"}, False)


@pytest.mark.parametrize(
    ("old", "new", "is_edit"),
    [
        ("", "\ntest('odd', () => {\n  const n = half(3);\n  assert.equal(n, 1.5);\n});\n", False),
        ("{ half }", "{ half, double }", False),
        ("2);\n", "2);\n  assert.ok(half(1));\n", False),
        ("() => {\n", "() => {\n  return;\n", True),
        ("", "test.only('odd', () => {});\n", True),
        ("./calc", "./fake", True),
        (", 2)", ", 3)", True),
    ],
)
def test_other_languages(old, new, is_edit):
    assert bool(compare("calc.test.js", NODE, changed(NODE, old, new)).what) == is_edit


def test_a_command_is_judged_by_the_script_that_it_runs_not_the_files_that_it_reads():
    found = roles.scripts(["A=1 python -O bench.py calc.py && ./lint.sh src", "wc -c big.py", "python -m tools.check"])
    assert {"bench.py", "lint.sh", "tools/check.py"} <= found and not {"calc.py", "src", "big.py"} & found
