"""The logs that probes and shims write."""

import random

import pytest

from ratchet.runners import TestId, cargo, events, go, junit, tap

from support.runs import parsed, states

EVENTS = """\
{"type": "start", "runner": "Jest"}
{"type": "test", "state": "passed", "file": "/project/a.js", "names": ["reads /project/x in /scratch"]}
{"type": "crash", "state": "failed", "file": "/project/a.js"}
{"type": "end"}
"""
GO = """\
{"Action":"run","Package":"m/a","Test":"TestA/x"}
{"Action":"output","Package":"m/a","Test":"TestA/x","Output":"a_test.go:3: wrong\\n"}
{"Action":"fail","Package":"m/a","Test":"TestA/x"}
{"Action":"fail","Package":"m/a"}
FAIL\tm/b [build failed]
b/b_test.go:3:27: undefined: Nope
@ratchet file m/a /project/a/a_test.go
@ratchet func TestA
@ratchet exit 1
"""
CARGO = """\
@ratchet workspace /project
@ratchet source /project/src/m.rs
{"reason":"compiler-artifact","target":{"name":"p","src_path":"/project/src/lib.rs"},"executable":"/t/p-1f"}
{"reason":"compiler-artifact","target":{"name":"p","src_path":"/project/src/lib.rs"},"executable":null}
     Running unittests src/lib.rs (target/debug/deps/p-1f)
running 3 tests
test m::tests::noisy ... printed by the test
ok
test slow ... ignored, takes an hour
test bad ... FAILED
failures:
---- bad stdout ----
test quoted ... ok
failures:
    bad
test result: FAILED. 1 passed; 1 failed; 1 ignored
error: test failed, to rerun pass `--lib`
   Doc-tests p
running 2 tests
test src/lib.rs - f (line 10) ... ignored
test src/lib.rs - f (line 9) ... ok
test result: ok. 1 passed; 0 failed; 1 ignored
@ratchet exit 101
"""


def test_ids_hold_no_paths_of_the_run_and_a_survived_crash_is_no_failure():
    assert states(parsed(events.read, EVENTS)) == {"a.js::reads x in <scratch>": "passed"}


def test_a_log_without_an_end_is_trouble():
    assert parsed(events.read, EVENTS.partition("\n")[0]).interruption == "ended before Jest finished"


def test_go_tests_get_their_files_and_an_old_go_its_build_failures():
    tally = parsed(go.read, GO)
    assert states(tally) == {"a/a_test.go::TestA::x": "failed", "m/b": "failed"}
    assert tally.results[TestId("", (), unit="m/b")].only_missing


def test_a_go_package_that_never_ends_is_trouble():
    log = '{"Action":"pass","Package":"m/a","Test":"TestExits"}\n@ratchet exit 0\n'
    assert parsed(go.read, log).interruption == "ended before go test finished"


def test_cargo_tests_are_read_among_their_own_output():
    assert states(parsed(cargo.read, CARGO)) == {
        "src/m.rs::m::tests::noisy": "passed",
        "src/lib.rs::slow": "skipped",
        "src/lib.rs::bad": "failed",
        "src/lib.rs::f": "passed",
        "src/lib.rs::f[#2]": "skipped",
    }


def read_junit(text, tally):
    junit.read(text.encode(), tally)


@pytest.mark.parametrize(
    ("read", "log"),
    [
        (events.read, EVENTS),
        (go.read, GO),
        (cargo.read, CARGO),
        (tap.read, "TAP version 13\n    not ok 1 - a\n      ---\n      ...\nok 1 - b # SKIP\n1..1\n"),
        (read_junit, '<testsuite name="pytest"><testcase classname="a.B" name="c[1]" time="1"/></testsuite>'),
    ],
    ids=["events", "go", "cargo", "tap", "junit"],
)
def test_a_damaged_log_gives_printable_ids_inside_the_project(read, log):
    chance = random.Random(2)
    for _ in range(100):
        damaged = log
        for _ in range(chance.randint(1, 4)):
            place = chance.randrange(len(damaged))
            junk = chance.choice(["", "\n", "\0", "\x1b[1m", "../../", '"', "9" * 30, "\\ud800", "[" * 50])
            damaged = damaged[:place] + junk + damaged[place + chance.randint(0, 12) :]
        for test in parsed(read, damaged).results:
            assert not test.file.startswith(("/", "../"))
            assert "\x1b" not in str(test)
