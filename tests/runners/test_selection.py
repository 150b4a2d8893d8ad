"""What the shims are told of a request."""

from pathlib import Path

import pytest

from ratchet.runners import Request, TestId, selection

GO = TestId("a/a_test.go", ("TestA",), unit="m/a")
GO_SUBTEST = TestId("a/a_test.go", ("TestA", "x"), unit="m/a")
RUST = TestId("src/m.rs", ("m", "holds"), unit="src/lib.rs")


def search(*tests):
    return Request(only=tests, until_failure=True)


def test_go_functions_are_named_only_in_a_search_for_a_failure():
    assert selection.for_go(search(GO, GO_SUBTEST, TestId("test_a.py", ("test",)))) == ["m/a ^(TestA)$"]
    assert selection.for_go(Request(only=[GO])) == ["m/a ."]


def test_a_package_that_stands_for_its_tests_runs_whole():
    assert selection.for_go(search(GO, TestId("", (), unit="m/a"))) == ["m/a ."]


def test_a_test_that_could_be_anywhere_narrows_nothing():
    request = search(GO, RUST, TestId("", ()))
    assert selection.for_go(request) == []
    assert not any(selection.for_cargo(request, Path("/p")).values())


def test_go_does_not_stop_where_other_subtests_run_too():
    assert selection.go_may_stop(search(GO, GO_SUBTEST))
    assert not selection.go_may_stop(search(GO_SUBTEST))


def test_cargo_gets_targets_names_and_a_word_of_each_doctest():
    doctests = [TestId("src/m.rs", (name,), unit="doctests of p") for name in ("Pair<A, B>::swap", "crate")]
    assert selection.for_cargo(search(RUST, *doctests), Path("/p")) == {
        "cargo-roots": ["/p/src/lib.rs"],
        "cargo-names": ["m::holds"],
        "cargo-doctests": ["swap", "m.rs"],
    }


@pytest.mark.parametrize("name", ["main", "tests/ui/bad.rs"])
def test_a_result_that_libtest_cannot_select_turns_names_off(name):
    other = TestId("tests/a.rs", (name,), unit="tests/a.rs")
    assert selection.for_cargo(search(RUST, other), Path("/p"))["cargo-names"] == []
