import pytest

from ratchet.runners import TestId, readable

from support.runs import Folder, states

REPORT = "<testsuite name='s'><testcase name='a'/></testsuite>"


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.mark.parametrize(("command", "state"), [("true", "passed"), ("exit 3", "failed")])
def test_an_exit_code_is_one_coarse_test(folder, command, state):
    report = folder.run(command)
    assert report.coarse
    assert report.trouble is None
    assert states(report) == {"the test command": state}


@pytest.mark.parametrize("command", ["no-such-runner", "python -S -m no_such_runner"])
def test_a_missing_runner_could_not_start(folder, command):
    assert folder.run(command).trouble.startswith("could not start: ")


def test_a_timeout_keeps_the_output(folder):
    report = folder.run("echo begun; sleep 30", timeout=0.3)
    assert report.trouble == "did not end within the time limit"
    assert report.tail == "begun"


def test_tap_is_read_beyond_the_output_limit(folder):
    report = folder.run("echo 1..5000; seq -f 'ok - case %g' 5000")
    assert report.counts.passed == 5000


def test_a_promised_report_must_be_written(folder):
    assert folder.run("true {junit}").trouble == "exited with code 0 and wrote no report"


@pytest.mark.parametrize("command", ["ln -s $PWD/r.xml {junit}", "ln -s $PWD {junit}", "mkfifo {junit}"])
def test_only_regular_files_are_reports(folder, command):
    folder.write({"r.xml": REPORT})
    assert folder.run(command.replace("$PWD", '"$PWD"')).coarse


def test_only_fresh_maven_and_gradle_reports_count(folder):
    folder.write({"old/target/surefire-reports/TEST-a.xml": REPORT, "r.xml": REPORT})
    folder.set_up("touch -t 202001010000 old/target/surefire-reports/TEST-a.xml")
    places = "target/surefire-reports app/build/test-results/test"
    report = folder.run(f"for place in {places}; do mkdir -p $place; cp r.xml $place/TEST-a.xml; done")
    assert report.counts.passed == 2


def test_a_python_runner_is_seen_when_the_command_sets_its_own_path(folder):
    folder.write({"lib/test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"})
    report = folder.run("PYTHONPATH=lib python -m unittest test_a")
    assert report.having("passed") == [TestId("lib/test_a.py", ("A", "test_a"))]


def test_a_sitecustomize_of_the_project_still_runs(folder):
    folder.write({"lib/sitecustomize.py": "print('customized')"})
    assert folder.run("PYTHONPATH=lib python -c pass").tail == "customized"


@pytest.mark.slow
def test_a_process_left_behind_does_not_hold_up_the_run(folder):
    assert folder.run("sleep 100 & echo done", timeout=30).process.ok


@pytest.mark.parametrize(
    ("command", "plain"),
    [
        ("npm test", "npm test"),
        ("node --test --test-reporter=junit --test-reporter-destination={junit}", "node --test"),
        ("npx vitest run --reporter=junit --outputFile={junit}", "npx vitest run"),
        ("JEST_JUNIT_OUTPUT_FILE={junit} npx jest --reporters=jest-junit", "npx jest"),
        ("npx mocha --reporter xunit --reporter-option output={junit}", "npx mocha"),
        ("gotestsum --junitfile {junit} ./...", "gotestsum ./..."),
        ("./check {junit}", './check "${TMPDIR:-/tmp}/junit-report"'),
    ],
)
def test_a_readable_command_asks_for_no_report(command, plain):
    assert readable(command) == plain
