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
