"""The Python linters that a project's CI runs, in a form that changes no file."""

from collections.abc import Iterator

from ratchet.workspace.detect import commands
from ratchet.workspace.detect.commands import Command, Job
from ratchet.workspace.detect.plan import Check
from ratchet.workspace.detect.python.declared import Declared
from ratchet.workspace.detect.python.installers import Installer
from ratchet.workspace.detect.python.wants import Wants, asked_in, name_of
from ratchet.workspace.detect.sources import string, table

LINTERS = ("ruff", "flake8", "black", "isort", "mypy", "pylint", "ty", "pycodestyle", "pydocstyle", "pyflakes")
ONLY_CHECK = {"black": "--check", "isort": "--check-only", "ruff format": "--check", "ruff check": "--no-fix"}
_UNWANTED = r"--(fix|unsafe-fixes|show-fixes|exit-non-zero-on-\w+|check|check-only|no-fix|output-format=.*)"


def checks(jobs: list[Job], installer: Installer, installed: Wants) -> tuple[Check, ...]:
    found: dict[str, Check] = {}
    present = installer.declared.packages_in(installed)
    for job in jobs:
        for words in filter(None, map(_linting, job)):
            tool = " ".join(words[:2]) if words[0] == "ruff" else words[0]
            if tool in ONLY_CHECK:
                words.append(ONLY_CHECK[tool])
            words += _outside_the_venv(words, installer.declared)
            setup: tuple[str, ...] = ()
            if words[0] not in present:
                setup = installer.add(_bringing(words[0], job, installer))
            found.setdefault(tool, Check(commands.join(words), setup))
    return tuple(found.values())


def _linting(command: Command) -> list[str]:
    words = list(command.words)
    if words[:2] == ["python", "-m"]:
        words = words[2:]
    if not words or not commands.is_literal(words) or {"--version", "--exit-zero", "--install-types"} & set(words):
        return []
    tool = name_of(words[0].rpartition("/")[2])
    if tool not in LINTERS:
        return []
    return [tool, *commands.without(words[1:], _UNWANTED, ["--output-format"])]


def _outside_the_venv(words: list[str], declared: Declared) -> list[str]:
    """The option that keeps a linter out of .venv. It replaces the project's own setting, so it repeats that."""
    if words[0] == "flake8":
        own = [table(declared.sources.ini(name), "flake8") for name in (".flake8", "setup.cfg", "tox.ini")]
        listed = commands.values(words, "--extend-exclude")
        listed += [string(one, key) for one in own for key in ("extend-exclude", "extend_exclude")]
        return ["--extend-exclude=" + ",".join([".venv", *" ".join(listed).replace(",", " ").split()])]
    black = table(declared.pyproject, "tool", "black")
    if words[0] == "black" and "exclude" in black:  # which takes the place of its defaults
        patterns = [r"/\.venv/", string(black, "extend-exclude")]
        return ["--extend-exclude=" + "|".join(filter(None, patterns))]
    return []


def _bringing(tool: str, job: Job, installer: Installer) -> Wants:
    """The least that installs the project's own version of a tool, with its plugins and stubs."""
    declared = installer.declared

    def choices() -> Iterator[Wants]:
        asked = declared.existing(asked_in(job))
        related = [one for one in asked.packages if name_of(one).startswith(tool)]
        if tool == "mypy":
            related = list(asked.packages)
        yield Wants(packages=tuple(related))
        yield from (Wants(groups=(name,)) for name in asked.groups)
        yield from (Wants(files=(name,)) for name in asked.files)
        smallest_first = sorted(declared.groups, key=lambda name: len(declared.groups[name]))
        yield from (Wants(groups=(name,)) for name in smallest_first)
        yield from (Wants(extras=(name,)) for name in declared.extras)
        yield from (Wants(files=(name,)) for name in declared.files)

    return next((wants for wants in choices() if tool in declared.packages_in(wants)), Wants(packages=(tool,)))
