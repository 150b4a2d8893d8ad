"""Which ecosystems a project belongs to. Every start of the agent asks this, so it reads and imports little."""

import re
from dataclasses import dataclass

from ratchet.workspace.detect.sources import Sources, string

PYTHON_PACKAGING = ("setup.py", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile", "manage.py")
PYTHON_HINTS = ("pyproject.toml", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini")
PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn"}
GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


@dataclass(frozen=True)
class Kind:
    ecosystem: str
    name: str
    test: str  # as a person would run it in their own checkout


def recognise(sources: Sources) -> list[Kind]:
    """The likeliest first. A stray script or a linter's settings make a project Python only as a last resort."""
    found = []
    packaged = sources.has(*PYTHON_PACKAGING) or _declares_a_package(sources)
    if packaged:
        found.append(_python(sources))
    if sources.has("Cargo.toml"):
        found.append(Kind("rust", "Rust", "cargo test"))
    if sources.has("go.mod", "go.work"):
        found.append(Kind("go", "Go", "go test ./..."))
    if sources.has("pom.xml"):
        found.append(Kind("maven", "Maven", f"{maven_program(sources)} test"))
    if sources.has(*GRADLE_FILES):
        found.append(Kind("gradle", "Gradle", f"{gradle_program(sources)} test"))
    if sources.has("package.json"):
        found.append(Kind("node", "Node.js", f"{node_manager(sources)} test"))
    if not packaged and (sources.has(*PYTHON_HINTS) or (not found and sources.matching("*.py"))):
        found.append(_python(sources))
    return found


def python_manager(sources: Sources) -> str:
    return next((manager for lock, manager in PYTHON_LOCKS.items() if sources.has(lock)), "")


def node_manager(sources: Sources) -> str:
    declared = string(sources.json("package.json"), "packageManager").partition("@")[0]
    if declared in ("npm", "pnpm", "yarn"):
        return declared
    return next((manager for lock, manager in NODE_LOCKS.items() if sources.has(lock)), "npm")


def maven_program(sources: Sources) -> str:
    return "./mvnw" if sources.has("mvnw") else "mvn"


def gradle_program(sources: Sources) -> str:
    return "./gradlew" if sources.has("gradlew") else "gradle"


def configures_pytest(sources: Sources) -> bool:
    if sources.has("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"):
        return True
    settings = "\n".join(map(sources.text, ("pyproject.toml", "setup.cfg", "tox.ini")))
    return bool(re.search(r"^\[(tool[.:])?pytest", settings, re.M))


def _declares_a_package(sources: Sources) -> bool:
    return bool(re.search(r"^\[(project|build-system|tool\.poetry)\b", sources.text("pyproject.toml"), re.M))


def _python(sources: Sources) -> Kind:
    arguments = "-m pytest"
    if sources.has("manage.py") and not configures_pytest(sources):
        arguments = "manage.py test"
    if manager := python_manager(sources):
        command = f"python {arguments}".removeprefix("python -m ")
        return Kind("python", f"Python ({manager})", f"{manager} run {command}")
    if (sources.root / ".venv/bin/python").exists():
        return Kind("python", "Python", f".venv/bin/python {arguments}")
    return Kind("python", "Python", f"python {arguments}")
