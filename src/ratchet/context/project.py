"""What kind of project a folder holds, and how it is set up and tested."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ratchet.config import parse_toml
from ratchet.core.errors import RatchetError
from ratchet.core.text import read_text

PYTHON_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini")
TEST_NAMES = ("test", "tests", "testing", "dev")


@dataclass(frozen=True)
class Project:
    kind: str = ""
    test: str = ""  # as a person would run it
    setup: str = ""
    reporting_test: str = ""  # a test command that writes JUnit XML, as a cycle needs


def detect(root: Path) -> Project:
    if any((root / name).exists() for name in PYTHON_MARKS):
        return _python(root)
    if (root / "package.json").exists():
        return _node(root)
    if (root / "go.mod").exists():
        return Project("Go", "go test ./...", reporting_test="gotestsum --junitfile {junit} ./...")
    if (root / "Cargo.toml").exists():
        return Project("Rust", "cargo test")
    return _python(root) if any(root.glob("*.py")) or any(root.glob("tests/*.py")) else Project()


def _python(root: Path) -> Project:
    if (root / "uv.lock").exists():
        setup = "uv sync --locked && uv pip install pytest"
        return Project("Python (uv)", "uv run pytest", setup, "python -m pytest")
    manifest = {}
    with suppress(RatchetError):
        manifest = parse_toml(read_text(root / "pyproject.toml"), "pyproject.toml")
    extras = [name for name in TEST_NAMES if name in manifest.get("project", {}).get("optional-dependencies", {})]
    groups = [f"--group {name}" for name in TEST_NAMES if name in manifest.get("dependency-groups", {})]
    lists = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt", "requirements/tests.txt")
    wanted = [f"-r {name}" for name in lists if (root / name).exists()] + groups[:1]
    if "project" in manifest or "build-system" in manifest or (root / "setup.py").exists():
        wanted.insert(0, f"-e '.[{extras[0]}]'" if extras else "-e .")
    python = ".venv/bin/python" if (root / ".venv/bin/python").exists() else "python"
    setup = " ".join(["uv venv && uv pip install pytest", *wanted])
    return Project("Python", f"{python} -m pytest", setup if wanted else "", "python -m pytest")


def _node(root: Path) -> Project:
    manifest = ""
    with suppress(RatchetError):
        manifest = read_text(root / "package.json")
    runners = {
        "vitest": "npx vitest run --reporter=junit --outputFile={junit}",
        "jest": "JEST_JUNIT_OUTPUT_FILE={junit} npx jest --reporters=jest-junit",
        "mocha": "npx mocha --reporter xunit --reporter-option output={junit}",
    }
    built_in = "node --test --test-reporter=junit --test-reporter-destination={junit}"
    reporting = next((command for name, command in runners.items() if f'"{name}"' in manifest), built_in)
    install = "npm ci" if (root / "package-lock.json").exists() else "npm install --no-package-lock"
    return Project("Node.js", "npm test", install if re.search(r'ependencies"', manifest) else "", reporting)
