"""A sandbox around a person's own working folder."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ratchet.core.errors import RatchetError
from ratchet.safety import env_files, env_text, python, sandbox
from ratchet.safety.git import Git
from ratchet.safety.permissions import SETTINGS
from ratchet.safety.process import Process
from ratchet.safety.sandbox.policy import Policy, environment, toolchains
from ratchet.safety.shell import Shell


def project_shell(root: Path, temporary: Path, extra: Sequence[str], warn: Callable[[str], None]) -> Shell:
    """The project is writable, but its git directory and settings are not, and its env files are hidden."""
    if Path.home().resolve().is_relative_to(root):
        raise RatchetError(f"A sandbox around {root} would hold your whole home folder. Start in a project's folder.")
    found = sandbox.find()
    if found.caveat:
        warn(found.caveat)
    git_folders = Git(root).maybe("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir") or ""
    needs = [path for path in (*toolchains(), *python.find(root).needs) if not path.is_relative_to(root)]
    frozen = [*map(Path, git_folders.splitlines()), *(root / name for name in (".git", *SETTINGS))]
    policy = Policy(
        read=[*needs, *(path for path in frozen if not path.is_symlink()), *(Path(one).expanduser() for one in extra)],
        write=[root, temporary.resolve()],
    )
    env = environment(temporary) | {"UV_NO_SYNC": "1"}
    if (root / ".venv/bin").is_dir():
        env["PATH"] = f"{root / '.venv/bin'}{os.pathsep}{env.get('PATH', '')}"
    return _ProjectShell(root, env, means=found, policy=policy)


@dataclass(kw_only=True)
class _ProjectShell(Shell):
    """Looks for env files before each command, since one can appear at any time."""

    means: sandbox.Sandbox
    policy: Policy

    def start(self, *arguments: Any, **options: Any) -> Process:
        self.sandbox = self.means.prefix(replace(self.policy, hide=_private_env_files(self.cwd)))
        return super().start(*arguments, **options)


def _private_env_files(root: Path) -> list[Path]:
    """A tracked one without credentials stays: git and the tests need it."""
    files = env_files.under(root).files
    tracked = env_files.listed_by_git(root, files)
    return [file for file in files if file not in tracked or _holds_credentials(file)]


def _holds_credentials(file: Path) -> bool:
    return any(entry.variable.is_credential for entry in env_text.entries(env_files.read(file)))
