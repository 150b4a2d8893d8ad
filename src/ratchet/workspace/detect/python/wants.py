"""What is asked of an installer, and how to read that from the commands of any of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ratchet.workspace.detect import commands
from ratchet.workspace.detect.commands import Command, Job

EVERY = "*"
# They run or report on a CI job, and no test needs them.
ORCHESTRATION = re.compile(
    r"(tox|nox|poetry|pdm|pre-commit|codecov|coveralls|pytest-github-actions)(-.*)?|pip|uv|hatch|pipenv|flit|twine"
)
_PIP_OPTIONS = (
    *("-r", "--requirement", "-c", "--constraint", "--group", "--extra", "-i", "--index-url", "--extra-index-url"),
    *("-f", "--find-links", "--python", "-p", "--only-binary", "--no-binary", "--upgrade-strategy", "--resolution"),
    *("--progress-bar", "-C", "--config-settings", "--target", "--cache-dir", "--exclude-newer", "--prerelease"),
)


@dataclass(frozen=True)
class Wants:
    extras: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # of requirements
    packages: tuple[str, ...] = ()

    def __or__(self, other: "Wants") -> "Wants":
        """Where both name a package, the first has its way."""
        packages: dict[str, str] = {}
        for requirement in (*self.packages, *other.packages):
            packages.setdefault(name_of(requirement), requirement)
        return Wants(
            extras=_distinct(self.extras + other.extras),
            groups=_distinct(self.groups + other.groups),
            files=_distinct(self.files + other.files),
            packages=tuple(packages.values()),
        )


def name_of(requirement: str) -> str:
    """A distribution's, an extra's or a group's name, in its normal form."""
    name = re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0]
    return re.sub(r"[-_.]+", "-", name).lower()


def asked_in(job: Job) -> Wants:
    wants = Wants()
    for command in job:
        if command.starts("uv", "pip", "install"):
            wants |= _of_pip(command.words[3:])
        elif command.starts("pip", "install") or command.starts("pip3", "install"):
            wants |= _of_pip(command.words[2:])
        elif command.program in ("uv", "poetry", "pdm") and command.words[1:2] in (("sync",), ("install",)):
            wants |= _of_manager(command)
    return wants


def _of_pip(words: tuple[str, ...]) -> Wants:
    extras = commands.values(words, "--extra")
    packages = []
    words = tuple(re.sub(r"^-r *(?=\S)", "-r=", word) for word in words)
    for word in commands.without(words, r"-.*", _PIP_OPTIONS):
        if project := re.fullmatch(r"\.?/?\[(.*)\]", word):
            extras += project[1].split(",")
        elif re.fullmatch(r"[A-Za-z][\w.-]*(\[.*\])? *([<>=!~;][^$/]*)?", word):
            packages.append(word)
    return Wants(
        extras=_distinct(map(name_of, extras)),
        groups=_distinct(map(name_of, commands.values(words, "--group"))),
        files=_distinct(name.removeprefix("./") for name in commands.values(words, "-r", "--requirement")),
        packages=tuple(one for one in packages if not ORCHESTRATION.fullmatch(name_of(one))),
    )


def _of_manager(command: Command) -> Wants:
    def named(*options: str) -> tuple[str, ...]:
        given = " ".join(commands.values(command.words, *options))
        return _distinct(map(name_of, given.replace(",", " ").split()))

    extras = named("--extra", "--extras", "-E")
    groups = named("--group", "--only-group", "--only", "-G", "-dG")
    packages: tuple[str, ...] = ()
    if command.program == "uv":
        packages = _of_pip(tuple(commands.values(command.words, "--with"))).packages
    else:
        groups += named("--with")
    if command.program == "pdm":  # it calls an extra a group too
        extras += groups
    if {"--all-extras", ":all", "-G:all"} & set(command.words):
        extras += (EVERY,)
    if "--all-groups" in command.words:
        groups += (EVERY,)
    return Wants(extras=extras, groups=groups, packages=packages)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
