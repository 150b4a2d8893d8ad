"""`ratchet check` on a loosely tested function in each language: its guard never runs, and its boundary could move."""

import pytest

from support.project import PYTEST
from support.samples import SAMPLES

pytestmark = pytest.mark.slow
BODY = "  if (score < 0) {\n    throw new Error('negative');\n  }\n  return score >= 50;\n}\n"
NODE = {
    "grade.js": f"exports.passes = function (score) {{\n{BODY}",
    "test/grade.test.js": """\
const { passes } = require('../grade.js');
require('node:test')('grade', () => require('node:assert').deepEqual([passes(90), passes(10)], [true, false]));
""",
}
TYPESCRIPT = {
    "grade.ts": f"export function passes(score: number): boolean {{\n{BODY}",
    "test/grade.test.ts": """\
import { passes } from '../grade';
test('grade', () => expect([passes(90), passes(10)]).toEqual([true, false]));
""",
}
GO = {
    "grade.go": """\
package calc; func Passes(score int) bool {
\tif score < 0 {
\t\tpanic("negative")
\t}
\treturn score >= 50
}
""",
    "grade_test.go": """\
package calc

import "testing"

func TestGrade(t *testing.T) {
\tif !Passes(90) || Passes(10) {
\t\tt.Fail()
\t}
}
""",
}
RUST = {
    "src/lib.rs": """\
pub fn passes(score: i32) -> bool {
    if score < 0 {
        panic!("negative");
    }
    score >= 50
}

#[test]
fn grade() {
    assert_eq!((passes(90), passes(10)), (true, false));
}

"""
    + SAMPLES["cargo"].files["src/lib.rs"],
}
IN_A_SUBPROCESS = {
    "grade.py": """\
def passes(score):
    if score < 0:
        raise ValueError(score)

    return score >= 50


if __name__ == "__main__":
    print(passes(90), passes(10))
""",
    "tests/test_grade.py": """\
import subprocess, sys


def test_grade():
    assert subprocess.check_output([sys.executable, "grade.py"], text=True) == "True False\\n"
""",
}


def unpinned(project, files):
    project.put(files)
    ran = project.cli("check", "--json")
    assert ran.code == 0, ran.result
    assert not ran.result["evidence"]["untried"]
    return {line["line"]: line["spoiling"] for line in ran.result["evidence"]["lines"]}


@pytest.mark.parametrize(
    ("name", "files", "has_coverage"),
    [("node-test", NODE, True), ("vitest", TYPESCRIPT, False), ("go", GO, True), ("cargo", RUST, False)],
)
def test_the_loose_lines_are_named(tmp_path, model, name, files, has_coverage):
    found = unpinned(SAMPLES[name].project(tmp_path, model), files)
    assert list(found) == [2, 3, 5]
    assert (found[3] == "No test runs this line.") == has_coverage
    assert "`>`" in found[5]


def test_code_that_runs_in_a_subprocess_is_followed_and_spoiled(project):
    project.commit({"ratchet.toml": PYTEST})
    found = unpinned(project, IN_A_SUBPROCESS)
    assert list(found) == [2, 3, 5]
    assert found[3] == "No test runs this line."
