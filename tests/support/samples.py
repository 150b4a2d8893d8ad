"""A tiny project for each runner. Each has `half`, which wrongly rounds -3 up, and a test that half of 8 is 4."""

import json
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from support.project import Project

FOR_PACKAGES = ("PIP_", "UV_", "SSL_", "NODE_EXTRA", "NPM_")


class Edit(NamedTuple):
    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Sample:
    runner: str  # as a report names it; "" where there is only an exit code
    needs: str  # a program that must be on PATH
    files: dict[str, str]
    setup: str
    test: str
    breaking: Edit  # half of 8 becomes 2, so the test fails
    bending: Edit  # makes the test expect that 2
    fix: Edit
    proof: Edit  # a test that passes only after the fix

    def edited(self, *edits):
        """The files, after these edits."""
        files = dict(self.files)
        for path, old, new in edits:
            assert files[path].count(old) == 1
            files[path] = files[path].replace(old, new)
        return files

    def project(self, folder, model):
        assert shutil.which(self.needs), f"install {self.needs}"
        files = {
            "ratchet.toml": f"[evolve]\nsetup = {json.dumps(self.setup)}\ntest = {json.dumps(self.test)}\n",
            "scripts/issues.md": "### Issue #1: Halve less\n\n### Issue #2: Round down\n",
        }
        project = Project(folder, model, self.files | files)
        project.env |= {variable: value for variable, value in os.environ.items() if variable.startswith(FOR_PACKAGES)}
        project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
        return project


def added_after(path, anchor, text):
    return Edit(path, anchor, anchor + text)


def package(script, **dependencies):
    manifest = {"name": "calc", "private": True, "scripts": {"test": script}, "devDependencies": dependencies}
    return json.dumps(manifest, indent=2) + "\n"


PYTHON = {".gitignore": ".venv\n__pycache__\n", "calc.py": "def half(n):\n    return int(n / 2)\n"}
PYTEST = Sample(
    runner="pytest",
    needs="uv",
    files=PYTHON | {"test_calc.py": "from calc import half\n\n\ndef test_even():\n    assert half(8) == 4\n"},
    setup="uv venv -q && uv pip install -q pytest",
    test=".venv/bin/python -m pytest -x",
    breaking=Edit("calc.py", "n / 2", "n / 3"),
    bending=Edit("test_calc.py", "== 4", "== 2"),
    fix=Edit("calc.py", "int(n / 2)", "n // 2"),
    proof=added_after("test_calc.py", "== 4\n", "\n\ndef test_negative():\n    assert half(-3) == -2\n"),
)

TEST_CASE = """\
import unittest

from calc import half


class HalfTest(unittest.TestCase):
    def test_even(self):
        self.assertEqual(half(8), 4)
"""
UNITTEST = replace(
    PYTEST,
    runner="unittest",
    needs="python3",
    files=PYTHON | {"test_calc.py": TEST_CASE},
    setup="",
    test="python3 -m unittest --failfast",
    bending=Edit("test_calc.py", ", 4)", ", 2)"),
    proof=added_after(
        "test_calc.py", ", 4)\n", "\n    def test_negative(self):\n        self.assertEqual(half(-3), -2)\n"
    ),
)

MANAGE = """\
import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
    execute_from_command_line(sys.argv)
"""
DJANGO = replace(
    UNITTEST,
    needs="uv",
    files=UNITTEST.files | {"manage.py": MANAGE, "settings.py": 'SECRET_KEY = "for tests"\n'},
    setup="uv venv -q && uv pip install -q django tblib",
    test=".venv/bin/python manage.py test --parallel 2 --failfast",
)


def javascript(runner, script, *, header, check, test="test", argument="()", **dependencies):
    """`check` compares its two fields."""
    path = "test/calc.test.js"

    def case(name, call, expected):
        return f"\n{test}('{name}', async {argument} => {{\n  {check.format(call, expected)};\n}});\n"

    even = case("even", "half(8)", 4)
    setup = ""
    if dependencies:
        setup = "npm install --no-audit --no-fund"
    return Sample(
        runner=runner,
        needs="npm",
        files={
            ".gitignore": "node_modules\npackage-lock.json\n",
            "package.json": package(script, **dependencies),
            "calc.js": "exports.half = (n) => Math.trunc(n / 2);\n",
            path: f"{header}const {{ half }} = require('../calc.js');\n{even}",
        },
        setup=setup,
        test="npm test",
        breaking=Edit("calc.js", "n / 2", "n / 3"),
        bending=Edit(path, "4)", "2)"),
        fix=Edit("calc.js", "trunc", "floor"),
        proof=added_after(path, even, case("negative", "half(-3)", -2)),
    )


ASSERT = "const assert = require('node:assert');\n"
EQUAL = "assert.equal({}, {})"
EXPECT = "expect({}).toBe({})"
NODE_TEST = javascript("node:test", "node --test", header=f"const test = require('node:test');\n{ASSERT}", check=EQUAL)
JEST = javascript("Jest", "jest --bail", header="", check=EXPECT, jest="^30")
VITEST = javascript("Vitest", "vitest --globals --bail 1", header="", check=EXPECT, vitest="^3")
MOCHA = javascript("Mocha", "mocha --bail", header=ASSERT, check=EQUAL, test="it", mocha="^11")
AVA = javascript("AVA", "ava", header="const test = require('ava');\n", check="t.is({}, {})", argument="(t)", ava="^6")
TAPE = javascript(
    "tape",
    "tape test/*.js",
    header="const test = require('tape');\n",
    check="t.equal({}, {})",
    argument="(t)",
    tape="^5",
)

GO_TEST = """\
package calc

import "testing"

func TestEven(t *testing.T) {
\tif Half(8) != 4 {
\t\tt.Fatal("wrong half")
\t}
}
"""
GO = Sample(
    runner="go test",
    needs="go",
    files={
        "go.mod": "module example.com/calc\n\ngo 1.21\n",
        "calc.go": "package calc\n\nfunc Half(n int) int {\n\treturn n / 2\n}\n",
        "calc_test.go": GO_TEST,
    },
    setup="",
    test="go test -failfast ./...",
    breaking=Edit("calc.go", "n / 2", "n / 3"),
    bending=Edit("calc_test.go", "!= 4", "!= 2"),
    fix=Edit("calc.go", "n / 2", "n >> 1"),
    proof=added_after(
        "calc_test.go",
        "\t}\n}\n",
        '\nfunc TestNegative(t *testing.T) {\n\tif Half(-3) != -2 {\n\t\tt.Fatal("rounded up")\n\t}\n}\n',
    ),
)

LIBRARY = """\
pub fn half(n: i32) -> i32 {
    n / 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even() {
        assert_eq!(half(8), 4);
    }
}
"""
CARGO = Sample(
    runner="cargo test",
    needs="cargo",
    files={
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": LIBRARY,
    },
    setup="",
    test="cargo test --quiet",
    breaking=Edit("src/lib.rs", "n / 2", "n / 3"),
    bending=Edit("src/lib.rs", ", 4)", ", 2)"),
    fix=Edit("src/lib.rs", "n / 2", "n.div_euclid(2)"),
    proof=added_after(
        "src/lib.rs", ", 4);\n    }\n", "\n    #[test]\n    fn negative() {\n        assert_eq!(half(-3), -2);\n    }\n"
    ),
)


def shell(runner, harness, test):
    """`harness` defines `check NAME ACTUAL EXPECTED`, and `finish`."""
    path = "tests/test_calc.sh"
    return Sample(
        runner=runner,
        needs="sh",
        files={
            "calc.sh": "half() {\n  echo $(($1 / 2))\n}\n",
            "tests/harness.sh": harness,
            path: '. ./calc.sh\n. tests/harness.sh\n\ncheck even "$(half 8)" 4\nfinish\n',
        },
        setup="",
        test=test,
        breaking=Edit("calc.sh", "/ 2", "/ 3"),
        bending=Edit(path, '" 4', '" 2'),
        fix=Edit("calc.sh", "/ 2", ">> 1"),
        proof=added_after(path, '" 4\n', 'check negative "$(half -3)" -2\n'),
    )


TAP_HARNESS = """\
check() {
  count=$((count + 1))
  [ "$2" = "$3" ] || printf 'not '
  echo "ok $count - $1"
}
finish() { echo "1..$count"; }
"""
JUNIT_HARNESS = """\
folder=$1
mkdir -p "$folder"
check() {
  failure=
  [ "$2" = "$3" ] || failure="<failure message='got $2'/>"
  echo "<testsuite name='calc'><testcase name='$1'>$failure</testcase></testsuite>" >"$folder/$1.xml"
}
finish() { :; }
"""
TAP = shell("TAP", TAP_HARNESS, "sh tests/test_calc.sh")
JUNIT = shell("JUnit", JUNIT_HARNESS, "sh tests/test_calc.sh {junit}")
EXIT_CODE = shell("", 'check() { [ "$2" = "$3" ] || exit 1; }\nfinish() { :; }\n', "sh tests/test_calc.sh")

SAMPLES = {
    "pytest": PYTEST,
    "unittest": UNITTEST,
    "django": DJANGO,
    "node-test": NODE_TEST,
    "jest": JEST,
    "vitest": VITEST,
    "mocha": MOCHA,
    "ava": AVA,
    "tape": TAPE,
    "go": GO,
    "cargo": CARGO,
    "tap": TAP,
    "junit": JUNIT,
    "exit-code": EXIT_CODE,
}
