"""The evidence stage beside cosmic-ray, a full mutation tool, on the changed lines of real commits.

Usage: uv run python tests/bench_evidence.py STEP FOLDER [--set NAME] [--commits N] [GIT_DIRECTORY ...]
  pick     chooses commits from each git directory, which has its repository's name as `owner+name` in its path
  tool     runs cosmic-ray on them
  ratchet  runs `ratchet check` on them; RATCHET may name the command
  score    compares the two, by the labels in fixtures/evidence_labels.tsv
Each step keeps its results under FOLDER and skips those that it has. Delete a result to measure it again.
"""

import argparse
import ast
import json
import math
import os
import re
import resource
import shlex
import subprocess
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

LABELS = Path(__file__).parent / "fixtures/evidence_labels.tsv"
TOOL = "cosmic-ray==8.9.0"
# The limit is in processor time, because on a busy machine a limit on the clock would take survivors for endless loops.
LIMITED_SUITE = """
ulimit -t {seconds}
ulimit -v 2000000
{suite}
status=$?
[ $status -gt 128 ] && printf timeout
exit $status
"""
TOOL_SETTINGS = """
[cosmic-ray]
module-path = {paths}
test-command = "sh suite.sh"
timeout = 120
distributor.name = "local"
filters.git-filter.branch = "{base}"
"""
TEST_PACKAGES = ["pytest", "pytest-cov"]
MORE_PACKAGES = {"tinydb": ["pyyaml"], "schema": ["mypy", "mock"], "pyjwt": ["cryptography"]}
MORE_ARGUMENTS = {
    "python-slugify": ["test.py"],  # a name that pytest does not look for
    # These two watch the clock, so on a busy machine they would kill any mutant.
    "sqlparse": ["-k", "not test_large_tuple_list_performance and not test_very_large_token_list_limited"],
}
TEST_FILE = re.compile(r"(^|/)(tests?/|testing/|test[^/]*\.py$)")
NOT_PRODUCT = re.compile(r"(docs?|examples|extras|scripts|benchmarks?)/")
SETTINGS = re.compile(r"^\.|\.(toml|cfg|ini|lock|in)$|(^|/)(setup\.py|requirements[^/]*)$")


@dataclass
class Commit:
    set: str
    repository: str
    source: str
    sha: str
    parent: str
    changed: dict  # the number of lines added or altered, by product file

    @property
    def name(self):
        return f"{self.repository.split('/')[1]}-{self.sha[:10]}"

    def line(self, finding):
        return Line(self.repository, self.sha[:10], finding["path"], finding["line"])


class Line(NamedTuple):
    repository: str
    sha: str
    path: str
    number: int

    def __str__(self):
        return "\t".join(map(str, self))


def run(folder, *argv):
    return subprocess.check_output(argv, cwd=folder, text=True, errors="replace")


def measured(action):
    """What the action returns, and its seconds on the clock and on the processor in all child processes."""
    began = time.monotonic()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return result, {"wall": time.monotonic() - began, "cpu": cpu}


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1))
    print(path, flush=True)


def picked(work):
    return [Commit(**fields) for path in sorted(work.glob("picks/*.json")) for fields in json.loads(path.read_text())]


def checkout(work, step, commit, sha):
    """A clean clone at `sha`, installed in its `.venv`. Each step has its own, so that steps can run side by side."""
    project = commit.repository.split("/")[1]
    clone = work / "clones" / step / project
    if not clone.exists():
        run(work, "git", "clone", "-q", commit.source, clone)
        (clone / ".git/info/exclude").write_text(".venv\n*.egg-info\n")
        run(clone, "uv", "venv", "-q", "--no-project", "--python", "3.11")
        packages = TEST_PACKAGES + MORE_PACKAGES.get(project, [])
        run(clone, "uv", "pip", "install", "-q", "-p", ".venv", "--compile-bytecode", *packages)
        # Once, at the tip, since some old commits no longer build. This mode puts the source folder on the path.
        run(clone, "uv", "pip", "install", "-q", "-p", ".venv", "-C", "editable_mode=compat", "-e", ".")
    run(clone, "git", "checkout", "-qf", "--detach", sha)
    run(clone, "git", "clean", "-qxfd", "-e", ".venv", "-e", "_version.py")
    return clone


def suite_command(clone):
    return [".venv/bin/python", "-m", "pytest", "-x", "-q", *MORE_ARGUMENTS.get(clone.name, [])]


def passes(clone):
    return subprocess.run(suite_command(clone), cwd=clone, capture_output=True, check=False).returncode == 0


def product_change(source, parent, sha):
    """The product's changed lines by file, if the commit changes tests and 3 to 60 such lines, and no settings."""
    rows = [
        row.split("\t") for row in run(source, "git", "diff", "--numstat", "--no-renames", parent, sha).splitlines()
    ]
    paths = [path for _, _, path in rows]
    if any(map(SETTINGS.search, paths)) or not any(map(TEST_FILE.search, paths)):
        return None
    changed = {
        path: int(added)
        for added, _, path in rows
        if path.endswith(".py") and added != "0" and not TEST_FILE.search(path) and not NOT_PRODUCT.match(path)
    }
    return changed if 3 <= sum(changed.values()) <= 60 else None


def candidates(source, set_name):
    """First-parent commits by people that fit the rule, newest first."""
    repository = next(part for part in source.parts if "+" in part).replace("+", "/")
    for row in run(source, "git", "log", "--first-parent", "--min-parents=1", "--format=%an\t%H %P").splitlines():
        author, hashes = row.split("\t")
        sha, parent = hashes.split()[:2]
        if "[bot]" not in author and (changed := product_change(source, parent, sha)):
            yield Commit(
                set=set_name, repository=repository, source=str(source), sha=sha, parent=parent, changed=changed
            )


def pick(work, sources, set_name, count):
    for source in sources:
        chosen = []
        for commit in candidates(source.resolve(), set_name):
            result = work / "picks" / f"{set_name}-{commit.repository.replace('/', '+')}.json"
            if result.exists():
                break
            if all(passes(checkout(work, "pick", commit, sha)) for sha in (commit.parent, commit.sha)):
                chosen.append(asdict(commit))
            else:
                print(f"{commit.name}: the suite fails", flush=True)
            if len(chosen) == count:
                save(result, chosen)
                break
        else:
            print(f"{source} has only {len(chosen)} such commits, and is left out")


def mutate(work, commit):
    programs = work / "cosmic-ray/bin"
    if not programs.exists():
        run(work, "uv", "venv", "-q", "--no-project", "cosmic-ray")
        run(work, "uv", "pip", "install", "-q", "-p", programs.parent, "--compile-bytecode", TOOL)
    clone = checkout(work, "tool", commit, commit.sha)
    if not passes(clone):  # this run also caches the tests' bytecode, which is in the tool's favour
        raise SystemExit(f"{commit.name}: the suite fails in {clone}")
    suite = measured(lambda: passes(clone))[1]
    for path in map(Path, commit.changed):  # cosmic-ray writes no bytecode, so none can go stale after this
        for cached in (clone / path.parent).glob(f"__pycache__/{path.stem}.*"):
            cached.unlink()
    timeout = math.ceil(3 * suite["cpu"]) + 1
    (clone / "suite.sh").write_text(LIMITED_SUITE.format(seconds=timeout, suite=shlex.join(suite_command(clone))))
    (clone / "cr.toml").write_text(TOOL_SETTINGS.format(paths=json.dumps(list(commit.changed)), base=commit.parent))

    def prepare():
        run(clone, programs / "cosmic-ray", "init", "cr.toml", "cr.sqlite")
        run(clone, programs / "cr-filter-git", "--config", "cr.toml", "cr.sqlite")

    preparing = measured(prepare)[1]
    testing = measured(lambda: run(clone, programs / "cosmic-ray", "exec", "cr.toml", "cr.sqlite"))[1]
    jobs = map(json.loads, run(clone, programs / "cosmic-ray", "dump", "cr.sqlite").splitlines())
    mutants = [mutant(job, result) for job, result in jobs if result["worker_outcome"] != "skipped"]
    return {"suite": suite, "timeout": timeout, "preparing": preparing, "testing": testing, "mutants": mutants}


def mutant(job, result):
    (mutation,) = job["mutations"]
    return {
        "path": mutation["module_path"],
        "line": mutation["start_pos"][0],
        "operator": mutation["operator_name"],
        "outcome": "timeout" if result["output"].endswith("timeout") else result["test_outcome"],
        "diff": result["diff"],
    }


def check(work, commit):
    clone = checkout(work, "ratchet", commit, commit.sha)
    argv = [*shlex.split(os.environ.get("RATCHET", "ratchet")), "check", "--base", commit.parent, "--json"]
    done, whole = measured(lambda: subprocess.run(argv, cwd=clone, stdout=subprocess.PIPE, text=True, check=False))
    if not done.stdout:
        raise SystemExit(f"{commit.name}: {shlex.join(argv)} printed no result")
    *events, result = map(json.loads, done.stdout.splitlines())
    stage = sum(event["seconds"] for event in events if event["type"] == "tests" and event["label"] == "evidence")
    return {"whole": whole, "stage": stage, "events": events, "result": result}


def measure_all(work, set_name, step, measure):
    for commit in picked(work):
        result = work / step / f"{commit.name}.json"
        if commit.set == set_name and not result.exists():
            save(result, measure(work, commit))


def read_labels():
    """Whether a line is worth a test, by whose finding it is."""
    labels = {"tool": {}, "ratchet": {}}
    for row in LABELS.read_text().splitlines():
        if not row.startswith("#"):
            repository, sha, path, number, whose, worth, _ = row.split("\t")
            labels[whose][Line(repository, sha, path, int(number))] = worth == "yes"
    return labels


def statement(commit, line):
    """The first line of the statement that holds the line. A block's statement is only its heading."""
    if not line.path.endswith(".py"):
        return line
    for node in ast.walk(ast.parse(run(commit.source, "git", "show", f"{commit.sha}:{line.path}"))):
        if isinstance(node, ast.stmt | ast.ExceptHandler):
            last = node.body[0].lineno - 1 if hasattr(node, "body") else node.end_lineno
            if node.lineno <= line.number <= last:
                return line._replace(number=node.lineno)
    return line


def share(title, part, whole):
    print(f"{title}: {part:.0f} of {whole:.0f}" + (f" ({part / whole:.0%})" if whole else ""))


def listed(title, lines):
    for line in sorted(lines):
        print(f"  {title}\t{line}")


def score_tool(commits, tool, labels):
    """Returns the statement of each line that has a survivor worth a test."""
    mutants = [(commit, mutant) for commit in commits for mutant in tool[commit.name]["mutants"]]
    survivors = [(commit, mutant) for commit, mutant in mutants if mutant["outcome"] == "survived"]
    lines = {commit.line(mutant): commit for commit, mutant in survivors}
    worthy = {line: statement(commit, line) for line, commit in lines.items() if labels.get(line)}
    print(f"{len(commits)} commits, {sum(sum(commit.changed.values()) for commit in commits)} changed lines")
    share("mutants that survive", len(survivors), len(mutants))
    share("lines with a survivor that are worth a test", len(worthy), len(lines))
    listed("unlabelled", lines.keys() - labels.keys())
    return worthy


def score_findings(commits, ours, worthy, labels):
    named = {}
    untried = 0
    for commit in commits:
        if evidence := ours[commit.name]["result"].get("evidence"):
            named |= {line: statement(commit, line) for line in map(commit.line, evidence["lines"])}
            untried += evidence["untried"]
        else:
            print(f"  no evidence\t{commit.name}")
    missed = {line for line in worthy if worthy[line] not in named.values()}
    statements = set(worthy.values())
    share("named on the same line", len(worthy.keys() & named.keys()), len(worthy))
    share("named in the same statement", len(worthy) - len(missed), len(worthy))
    share("named, counting each statement once", len(statements & set(named.values())), len(statements))
    listed("missed", missed)
    idle = [line for line in named if labels.get(line) is False]
    share("Ratchet's labelled findings that are not worth a test", len(idle), len(named.keys() & labels.keys()))
    listed("not worth a test", idle)
    listed("unlabelled", named.keys() - labels.keys())
    print(f"lines that Ratchet left untried: {untried}")


def score_time(tool, ours):
    cost = {}
    for clock in ("cpu", "wall"):
        preparing = sum(result["preparing"][clock] for result in tool)
        cost[clock] = preparing + sum(result["testing"][clock] for result in tool)
        share(f"the tool's {clock} seconds that go on listing mutants", preparing, cost[clock])
    limits = [result["timeout"] for result in tool for mutant in result["mutants"] if mutant["outcome"] == "timeout"]
    share(f"the tool's cpu seconds that go on {len(limits)} timeouts", sum(limits), cost["cpu"])
    if ours:
        for clock, seconds in cost.items():
            share(f"{clock} seconds, whole check to tool", sum(result["whole"][clock] for result in ours), seconds)
        stage = sum(result["stage"] for result in ours)
        share("wall seconds, evidence stage to tool", stage, cost["wall"])
        share(
            "the stage's wall seconds to the tool's cpu seconds, for a tool run on a busy machine", stage, cost["cpu"]
        )


def results(work, step):
    return {path.stem: json.loads(path.read_text()) for path in work.glob(f"{step}/*.json")}


def score(work, set_name):
    labels = read_labels()
    tool = results(work, "tool")
    ours = results(work, "ratchet")
    commits = [commit for commit in picked(work) if commit.set == set_name and commit.name in tool]
    checked = [commit for commit in commits if commit.name in ours]
    share(f"\n{set_name} set, commits that Ratchet has checked", len(checked), len(commits))
    commits = checked or commits
    worthy = score_tool(commits, tool, labels["tool"])
    if checked:
        score_findings(checked, ours, worthy, labels["ratchet"])
    score_time([tool[commit.name] for commit in commits], [ours[commit.name] for commit in checked])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["pick", "tool", "ratchet", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--set", default="first")
    parser.add_argument("--commits", type=int, default=6)
    options = parser.parse_intermixed_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # as on most machines
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if options.step == "pick":
        pick(folder, options.sources, options.set, options.commits)
    elif options.step == "tool":
        measure_all(folder, options.set, "tool", mutate)
    elif options.step == "ratchet":
        measure_all(folder, options.set, "ratchet", check)
    else:
        for name in sorted({commit.set for commit in picked(folder)}):
            score(folder, name)
