"""A sandbox around a person's own working folder."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ratchet.core.errors import RatchetError
from ratchet.safety import python, sandbox
from ratchet.safety.git import Git
from ratchet.safety.permissions import SETTINGS
from ratchet.safety.sandbox.policy import Policy, environment, toolchains
from ratchet.safety.secrets import is_dotenv
from ratchet.safety.shell import Shell


def project_shell(root: Path, temporary: Path, extra: Sequence[str], warn: Callable[[str], None]) -> Shell:
    """The project is writable, but its git directory and settings are not, and its .env files are hidden."""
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
        hide=[path for path in root.glob(".env*") if is_dotenv(path.name) and path.is_file()],
    )
    env = environment(temporary) | {"UV_NO_SYNC": "1"}
    if (root / ".venv/bin").is_dir():
        env["PATH"] = f"{root / '.venv/bin'}{os.pathsep}{env.get('PATH', '')}"
    return Shell(root, env, found.prefix(policy))
