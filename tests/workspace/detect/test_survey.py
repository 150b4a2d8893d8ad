import json
import random

import pytest

from ratchet.context import project

CRATE = {"Cargo.toml": "[package]", "src/lib.rs": "#[test]"}
WORKFLOW = """\
on: [pull_request]
env: {CALC_MODE: exact, UPLOAD_TO: nowhere, CALC_KEY: "${{ secrets.KEY }}"}
jobs:
  windows: {runs-on: windows-latest, steps: [run: pytest windows]}
  test:
    steps:
      - {run: pytest site, working-directory: site}
      - run: pytest unit
"""


@pytest.mark.parametrize(
    ("files", "ci", "test"),
    [
        (CRATE | {"tools/make_tables.py": "", "pyproject.toml": "[tool.ruff]"}, "", "cargo test"),
        (CRATE | {"Cargo.toml": "[workspace]"}, "cargo test --all-features", "cargo test --workspace --all-features"),
        ({"go.mod": ""}, "go test -race -tags=slow ./...", "go test -tags slow ./..."),
        ({"go.work": "go 1.22\nuse (\n\t./a\n\t./b\n)\n"}, "", "go test ./a/... ./b/..."),
    ],
)
def test_the_first_test_command(plans, files, ci, test):
    assert plans(files, ci)[0].test == test


@pytest.mark.parametrize(("name", "program"), [("pom.xml", "mvn "), ("build.gradle.kts", " gradle ")])
def test_java_tests_run_offline(plans, name, program):
    test = plans({name: ""})[0].test
    assert program in test
    assert "--offline" in test


def test_a_second_language_counts_only_with_tests_of_its_own(parts):
    files = {"setup.py": "", "test_a.py": "", "package.json": "{}", "docs/theme.js": ""}
    assert [part.kind.name for part in parts(files)] == ["Python"]
    assert [part.kind.name for part in parts(files | {"web/a.test.js": ""})] == ["Python", "Node.js"]


def test_only_the_linux_job_and_the_variables_that_the_code_reads_are_taken(plans):
    code = "environ['CALC_MODE'], environ['CALC_KEY']"
    first = plans({"setup.py": code, ".github/workflows/a.yaml": WORKFLOW})[0]
    assert first.test == "python -m pytest unit"
    assert first.env == {"CALC_MODE": "exact"}


def test_files_of_any_shape_give_plans(parts):
    chance = random.Random(1)
    keys = ["scripts", "test", "jobs", "steps", "run", "env", "on", "push", "repos", "hooks", "main", "packageManager"]

    def anything(depth):
        if not depth:
            return chance.choice([None, 1, "", "npm test", "pytest '", "tox -e", "cargo", "uv run", "python", "make"])
        inner = {key: anything(chance.randrange(depth)) for key in chance.sample(keys, 5)}
        return chance.choice([inner, inner, list(inner.values())])

    for _ in range(15):
        names = ("package.json", ".pre-commit-config.yaml", "pyproject.toml", "tox.ini", "setup.py", "Makefile")
        files = {name: json.dumps(anything(3)) for name in names} | CRATE | {"test.py": "", "test.js": ""}
        assert all(part.plans for part in parts(files, ci="\n".join(str(anything(0)) for _ in range(6))))


@pytest.mark.parametrize(
    ("names", "test"),
    [
        (["uv.lock"], "uv run pytest"),
        (["poetry.lock", "manage.py"], "poetry run python manage.py test"),
        (["package.json", "pnpm-lock.yaml"], "pnpm test"),
        (["Cargo.toml", "script.py"], "cargo test"),
        (["script.py"], "python -m pytest"),
        ([], ""),
    ],
)
def test_the_everyday_answer(tmp_path, names, test):
    for name in names:
        (tmp_path / name).touch()
    assert project.detect(tmp_path).test == test


def test_projects_in_folders_are_found_when_the_top_has_no_manifest(parts):
    found = parts(
        {f"core/{name}": text for name, text in CRATE.items()} | {"release.py": "", "docs/package.json": "{}"}
    )
    assert [part.kind.name for part in found] == ["Rust in core"]
    assert found[0].plans[0].test.startswith("cd core && ")
