"""The coverage that Go and V8 write, which the code under test can spoil."""

import json
import random
from pathlib import Path

import pytest

from ratchet.runners import Request, TestId, coverage
from ratchet.runners.results import ANY_TEST
from ratchet.runners.tally import Tally

GO = {
    "0.source": "package a\nfunc F(n int) int {\n\tif n < 0 {\n\t\treturn 0\n\t}\n\treturn n\n}\n",
    "go-folders": "m/a /project/a\n",
    "go-1.package": "m/b",
    "go-1.profile": "mode: set\nm/a/a.go:2.19,3.11 1 1\nm/a/a.go:3.11,5.3 1 0\nm/a/a.go:6.2,6.10 1 1\n",
}
SCRIPT = "function f() {\n  return 1;\n}\ng();\n"


def dump(*urls, length=None):
    whole = {"startOffset": 0, "endOffset": length or len(SCRIPT), "count": 1}
    uncalled = {"startOffset": 0, "endOffset": SCRIPT.index("}") + 1, "count": 0}
    functions = [{"functionName": "", "ranges": [whole]}, {"functionName": "f", "ranges": [uncalled]}]
    return json.dumps({"result": [{"url": url, "functions": functions} for url in urls]})


OURS = "file:///project/src/a%20b.js"
DUMP = "v8/coverage-7-1-0.json"
NODE = {"0.source": SCRIPT, "7.began": "/project/a.test.js", DUMP: dump(OURS, "node:fs")}


@pytest.fixture
def read(tmp_path):
    def read(files, path, *runners):
        (tmp_path / "coverage/v8").mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / "coverage" / name).write_text(text)
        tally = Tally(Path("/project"), tmp_path, runners=list(runners))
        coverage.read(Request(follow=[path]), tally, written=tmp_path / "written", began=0)
        return tally.coverage

    return read


def test_a_go_line_ran_under_a_package_or_lies_outside_the_blocks(read):
    package = {TestId("", (), unit="m/b")}
    assert read(GO, "a/a.go", "go test") == {"a/a.go": {1: {ANY_TEST}, 2: {ANY_TEST}, 3: package, 6: package}}


@pytest.mark.parametrize("doubt", [{"go-unsure": ""}, {"go-2.package": "m/c"}, {"0.source": "//line a.y:9\n"}])
def test_go_coverage_in_doubt_is_unknown(read, doubt):
    assert read(GO | doubt, "a/a.go", "go test") == {}


def test_another_runner_may_have_run_the_same_code(read):
    assert read(GO, "a/a.go", "go test", "pytest") == {}


def test_of_an_uncalled_function_only_the_signature_ran(read):
    tests = {TestId("a.test.js", ())}
    assert read(NODE, "src/a b.js", "node:test") == {"src/a b.js": {1: tests, 4: tests}}


@pytest.mark.parametrize(
    "doubt",
    [
        {"8.began": ""},
        {DUMP: dump(OURS, length=500)},
        {DUMP: dump(OURS, "file:///project/dist/all.js")},
        {DUMP: dump(OURS, "file:///project/lib/all.js")},
        {DUMP: dump(OURS, "/tmp/copy/a b.js")},
        {DUMP: dump()},
        {"v8/coverage-7-1-1.json": "{"},
    ],
)
def test_node_coverage_in_doubt_is_unknown(read, doubt):
    assert read(NODE | doubt, "src/a b.js", "node:test") == {}


@pytest.mark.parametrize(
    ("files", "name", "path", "runner"),
    [(GO, "go-1.profile", "a/a.go", "go test"), (NODE, DUMP, "src/a b.js", "Mocha")],
)
def test_damaged_coverage_names_no_line_outside_the_file(read, files, name, path, runner):
    chance = random.Random(12)
    for _ in range(60):
        place = chance.randrange(len(files[name]))
        damaged = files[name][:place] + chance.choice(["", "0", "-", "999999999", "[", "\0"]) + files[name][place + 1 :]
        lines = read(files | {name: damaged}, path, runner).get(path, {})
        assert all(1 <= number <= files["0.source"].count("\n") + 1 for number in lines)
