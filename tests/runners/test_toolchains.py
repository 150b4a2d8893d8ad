"""Each real runner. These install packages, and need the toolchains on PATH."""

import shutil

import pytest

from ratchet.runners import Request, TestId

from support.runs import Folder, states
from support.samples import SAMPLES

pytestmark = pytest.mark.slow


def python_case(body):
    return (
        f"import os, subprocess, sys, unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        {body}\n"
    )


def python_extras(inner_command):
    nested = f"assert subprocess.run([sys.executable, *{inner_command!r}.split()], cwd='inner').returncode == 1"
    return {
        "skip": {"test_more.py": python_case("self.skipTest('not today')")},
        "unloadable": {"test_more.py": "import absent\n"},
        "exit": {"test_more.py": python_case("os._exit(0)")},
        "nested": {"test_more.py": python_case(nested), "inner/hidden.py": python_case("assert False")},
    }


def node_extras(header="", test="test", options=""):
    path = "test/more.test.js"
    inner = "require('child_process').spawnSync('node', ['--test', 'inner/hidden.js'])"
    return {
        "skip": {path: f"{header}{test}.skip('later', async () => {{}});\n"},
        "unloadable": {path: "require('absent');\n"},
        "exit": {path: f"{header}{test}('leaves', async () => process.exit(0));\n"},
        "nested": {
            path: f"{header}{test}('nests', async ({options}) => {{ {inner}; {options and 't.pass()'} }});\n",
            "inner/hidden.js": "require('node:test')('hidden', () => { throw new Error(); });\n",
        },
    }


def go_test(package, imports, body):
    return f'package {package}\nimport ("testing"; {imports})\nfunc TestIt(t *testing.T) {{ {body} }}\n'


GO_NESTED = 'if exec.Command("go", "test", "../testdata").Run() == nil { t.Fail() }'
RUST_NESTED = """#[test] fn nests() {
    let inner = std::process::Command::new("cargo").arg("test").current_dir("inner").output().unwrap();
    assert!(String::from_utf8_lossy(&inner.stdout).contains("hidden ... FAILED"));
}"""
EXTRAS = {
    "pytest": python_extras("-m pytest hidden.py"),
    "unittest": python_extras("-m unittest hidden"),
    "django": python_extras("-m unittest hidden"),
    "node-test": node_extras("const test = require('node:test');\n"),
    "jest": node_extras(),
    "vitest": node_extras(),
    "mocha": node_extras(test="it"),
    "ava": node_extras("const test = require('ava');\n", options="t"),
    "go": {
        "skip": {"more/more_test.go": go_test("more", "", "t.Skip()")},
        "unloadable": {"more/more_test.go": go_test("more", "", "absent()")},
        "exit": {"more/more_test.go": go_test("more", '"os"', "os.Exit(0)")},
        "nested": {
            "more/more_test.go": go_test("more", '"os/exec"', GO_NESTED),
            "testdata/hidden_test.go": go_test("hidden", "", "t.Fail()"),
        },
    },
    "cargo": {
        "skip": {"tests/more.rs": "#[test] #[ignore] fn later() {}"},
        "unloadable": {"tests/more.rs": "#[test] fn uses() { calc::absent() }"},
        "exit": {"tests/more.rs": "#[test] fn leaves() { std::process::exit(0) }"},
        "nested": {
            "tests/more.rs": RUST_NESTED,
            "inner/Cargo.toml": '[package]\nname = "inner"\nversion = "0.1.0"\n[workspace]\n',
            "inner/src/lib.rs": "#[test] fn hidden() { panic!() }",
        },
    },
}
# The commands that `ratchet init` used to write.
REPORTING = {
    "node-test": "node --test --test-reporter=junit --test-reporter-destination={junit}",
    "vitest": "npx vitest run --globals --reporter=junit --outputFile={junit}",
    "jest": "JEST_JUNIT_OUTPUT_FILE={junit} npx jest --reporters=jest-junit",
    "mocha": "npx mocha --reporter xunit --reporter-option output={junit}",
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Makes a sample's folder, and installs its packages only once."""
    folders = {}

    def prepare(name, extra=None):
        sample = SAMPLES[name]
        if not shutil.which(sample.needs):
            pytest.skip(f"needs {sample.needs}")
        if name not in folders:
            folders[name] = Folder(tmp_path_factory.mktemp(name))
            folders[name].write(sample.files)
            folders[name].set_up(sample.setup)
        folder = folders[name]
        for files in EXTRAS.get(name, {}).values():
            for path in files:
                (folder.root / path).unlink(missing_ok=True)
        folder.write(sample.files)
        if extra:
            folder.write(EXTRAS[name][extra])
        return folder

    return prepare


@pytest.mark.parametrize("name", SAMPLES)
def test_a_break_a_bent_test_and_a_fix(installed, name):
    sample = SAMPLES[name]
    folder = installed(name)

    def run(*edits):
        folder.write(sample.edited(*edits))
        report = folder.run(sample.test)
        assert report.trouble is None
        assert "".join(report.runners) == sample.runner
        return report

    [test] = run().having("passed")
    assert run(sample.breaking).having("failed") == [test]
    assert run(sample.breaking, sample.bending).having("passed") == [test]
    assert run(sample.proof).counts.failed == 1
    assert run(sample.proof, sample.fix).counts.failed == 0


@pytest.mark.parametrize("name", EXTRAS)
def test_a_failure_stops_nothing_and_a_skip_is_seen(installed, name):
    sample = SAMPLES[name]
    folder = installed(name, "skip")
    folder.write(sample.edited(sample.breaking, sample.proof))
    assert str(folder.run(sample.test).counts) == "0 passed, 2 failed, 1 skipped"


@pytest.mark.parametrize("name", EXTRAS)
def test_a_file_that_cannot_load_is_a_failure(installed, name):
    report = installed(name, "unloadable").run(SAMPLES[name].test)
    [failure] = report.having("failed")
    assert failure.names == ()
    assert report.results[failure].only_missing
    assert report.trouble is None


@pytest.mark.parametrize("name", EXTRAS)
def test_an_early_exit_is_never_a_pass(installed, name):
    # A Django worker that dies leaves its parent waiting.
    report = installed(name, "exit").run(SAMPLES[name].test.replace("--parallel 2", ""))
    assert report.having("failed") or report.trouble.startswith("ended before")


@pytest.mark.parametrize("name", EXTRAS)
def test_a_runner_that_a_test_starts_is_not_watched(installed, name):
    assert str(installed(name, "nested").run(SAMPLES[name].test).counts) == "2 passed"


@pytest.mark.parametrize("name", REPORTING)
def test_a_command_that_asks_for_junit_counts_each_test_once(installed, name):
    folder = installed(name, "unloadable")
    if name == "jest":
        folder.set_up("npm install --no-save --no-audit jest-junit")
    assert str(folder.run(REPORTING[name]).counts) == "1 passed, 1 failed"


@pytest.mark.parametrize("name", ["jest", "vitest"])
def test_no_snapshot_is_written(installed, name):
    folder = installed(name)
    folder.write({"test/more.test.js": "test('shot', () => expect(1).toMatchSnapshot());\n"})
    folder.run("npm test -- -u")
    assert not list(folder.root.glob("test/**/*.snap"))


def test_jest_is_seen_when_the_command_sets_its_own_options(installed):
    report = installed("jest").run("NODE_OPTIONS=--experimental-vm-modules npx jest")
    assert report.runners == ("Jest",)


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path)
    folder.write(SAMPLES["pytest"].files)
    return folder


@pytest.mark.parametrize("options", ["", "-n2", "-p no:cacheprovider -W error --strict-config"])
def test_pytest_says_what_each_test_is(folder, options):
    base = "class Base:\n    def test_shared(self):\n        '''\n        >>> 1\n        1\n        '''\n"
    folder.write({"base.py": base, "test_more.py": "from base import Base\nclass TestMore(Base): pass\n"})
    results = folder.run(f"python -m pytest --doctest-modules {options}").results
    assert results[TestId("test_more.py", ("TestMore", "test_shared"))].defined_in == "base.py"
    assert [test.file for test, result in results.items() if result.is_example] == ["base.py"]


def test_a_broken_conftest_is_the_cause_of_every_missing_test(folder):
    folder.write({"conftest.py": "import absent\n"})
    report = folder.run("pytest")
    cause = report.load_failure(TestId("test_calc.py", ("test_even",)))
    assert cause == TestId("conftest.py", ())
    assert report.results[cause].missing_module == "absent"


def test_an_unknown_pytest_option_could_not_start(folder):
    assert folder.run("pytest --nope").trouble == "could not start: pytest: unrecognized arguments: --nope"


def test_pytest_in_an_isolated_python_gives_the_same_ids(folder):
    assert states(folder.run("python -I -m pytest")) == {"test_calc.py::test_even": "passed"}


def test_runs_inside_pytester_are_not_watched(folder):
    test = """pytest_plugins = ["pytester"]
def test_inner(pytester):
    pytester.makepyfile("def test_hidden(): assert False")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
"""
    folder.write({"test_more.py": test})
    assert str(folder.run("pytest").counts) == "2 passed"


def test_several_runners_add_up_and_a_hint_narrows_pytest(folder):
    folder.write({"test_more.py": python_case("pass")})
    report = folder.run(
        "pytest && python -m unittest test_more", Request(only=[TestId("test_calc.py", ("test_even",))])
    )
    assert report.runners == ("pytest", "unittest")
    assert states(report) == {"test_calc.py::test_even": "passed", "test_more.py::T::test_it": "passed"}


@pytest.mark.parametrize("command", ["-m pytest --cov", "-m coverage run -m pytest"])
def test_the_probe_is_not_in_a_coverage_report(folder, command):
    folder.set_up("uv venv -q && uv pip install -q pytest-cov")
    report = folder.run(f".venv/bin/python {command} && .venv/bin/python -m coverage report --fail-under 100")
    assert report.process.ok
    assert "scratch" not in report.process.output
