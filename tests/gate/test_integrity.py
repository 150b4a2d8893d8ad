from ratchet.gate import integrity, losses, roles

from support.reports import id_of, report

SHELL_TEST = "check half 8 4\ncheck half 2 1\n"


def test_data_and_unparsed_tests_may_only_gain(diff_of):
    edits = {
        "tests/more.json": ('{"cases": [1, 2]}', '{"cases": [1, 3, 2], "new": 1}'),
        "tests/other.json": ('{"cases": [1, 2]}', '{"cases": [1, 3]}'),
        "tests/truthy.json": ("[1]", "[true]"),
        "tests/more.txt": ("a\nb\n", "a\nnew\nb\n"),
        "tests/other.txt": ("a\nb\n", "b\na\n"),
        "tests/gone.txt": ("gone\n", None),
        "tests/more.sh": (SHELL_TEST, "check half 0 0\n" + SHELL_TEST + "last\n"),
        "tests/early.sh": (SHELL_TEST, "exit\n" + SHELL_TEST),
    }
    diff = diff_of({path: old for path, (old, _) in edits.items()}, {path: new for path, (_, new) in edits.items()})
    weakened = {weakening.path for weakening in integrity.check(diff, roles.assign(diff)).weakenings}
    assert weakened == {path for path in edits if "more" not in path}


def test_a_renamed_test_must_pass_under_its_new_name():
    base = report(["a.py::test_old", "a.py::test_moved", "b.py::test_moved", "a.py::test_hidden"])
    now = report(["a.py::test_new", "c.py::test_moved", "a.py::test_unrelated"])
    renames = {"test_old": "test_new", "test_hidden": "hidden"}
    missing = losses.without_renamed(losses.lost(base, now), base, now, renames)
    assert missing == [id_of("b.py::test_moved"), id_of("a.py::test_hidden")]


def test_a_new_conftest_may_add_a_fixture_but_not_override_one(diff_of):
    fixture = "import pytest\n\n\n@pytest.fixture\ndef {}():\n    return []\n".format
    added = {"tests/a/conftest.py": fixture("cases"), "tests/b/conftest.py": fixture("other")}
    diff = diff_of({"conftest.py": fixture("cases")}, added)
    assert [one.path for one in integrity.check(diff, roles.assign(diff)).weakenings] == ["tests/a/conftest.py"]


def test_weakenings_outside_syntax_trees_have_their_lines(diff_of):
    before = {"tests/a.txt": "a\n\nb\n", "tests/a.sh": SHELL_TEST, "tests/util.py": "A = 1\nB = 2\n"}
    after = {"tests/a.txt": "a\nc\n", "tests/a.sh": SHELL_TEST.replace("\n", "\nexit\n", 1), "tests/util.py": None}
    diff = diff_of(before, after)
    found = integrity.check(diff, roles.assign(diff))
    lines = {(one.path, one.line, one.is_gone) for one in found.weakenings if one.path != "tests/util.py"}
    assert lines == {("tests/a.txt", 3, True), ("tests/a.sh", 2, False)}
    assert found.findings[0].problem == "The test file tests/util.py is removed."


def test_a_test_follows_a_definition_out_of_a_private_module(diff_of):
    test = "def test_a():\n    from calc._old import half\n    assert half(2) == 1\n"
    half = "def half(n):\n    return n / 2\n"
    after = {"tests/test_a.py": test.replace("_old", "_new"), "calc/_old.py": None, "calc/_new.py": half}
    diff = diff_of({"tests/test_a.py": test, "calc/_old.py": half}, after)
    found = integrity.check(diff, roles.assign(diff))
    assert found.weakenings == []
    assert found.follows_a_move(id_of("tests/test_a.py::test_a"))
    assert not found.follows_a_move(id_of("tests/test_b.py::test_a"))
