"""Listing and searching, through git: it is fast, knows .gitignore, and runs inside the sandbox when there is one."""

import os
import shlex
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ratchet.core.errors import RatchetError
from ratchet.core.text import count
from ratchet.core.tool import Tool, tool
from ratchet.safety.git import OPTIONS
from ratchet.safety.permissions import expand
from ratchet.safety.secrets import is_dotenv
from ratchet.safety.shell import Shell

MAX_LISTED, MAX_MATCHES, MAX_WALKED, TIMEOUT = 300, 100, 200_000, 60
GIT = ["git", *OPTIONS, "--literal-pathspecs"]


def project_files(shell: Shell, folder: Path) -> list[str]:
    """The files under `folder` that git does not ignore; outside a repository, all but the usual clutter."""
    argv = [*GIT, "-C", str(folder), "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"]
    listed = shell.run(argv, TIMEOUT, limit=100_000_000)
    if listed.ok and listed.output:
        return sorted(listed.output.split("\0")[:-1])
    found: list[str] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name not in ("node_modules", "__pycache__")]
        found += [os.path.relpath(os.path.join(parent, name), folder) for name in names]
        if len(found) > MAX_WALKED:
            break
    return sorted(found)


@dataclass
class Search:
    shell: Shell

    def tools(self) -> list[Tool]:
        return [tool(self.list_files, "read"), tool(self.search_files, "read")]

    def list_files(self, path: str = "") -> str:
        """List the files under a folder, leaving out ignored ones."""
        folder = self._existing(path)
        if not folder.is_dir():
            return path
        files = project_files(self.shell, folder)
        if len(files) <= MAX_LISTED:
            return "\n".join(_shown(path, name) for name in files if os.path.lexists(folder / name)) or "No files."
        top = Counter("".join(name.partition("/")[:2]) for name in files)
        lines = [_shown(path, name) + (f" ({count(n, 'file')})" if name[-1] == "/" else "") for name, n in top.items()]
        return "\n".join([*lines[:MAX_LISTED], f"[{len(files):,} files in all. List a folder, or search, for more.]"])

    def search_files(self, pattern: str, path: str = "") -> str:
        """Find the lines that match a Perl-style regular expression, leaving out ignored files."""
        target = self._existing(path)
        folder, name = (target, ".") if target.is_dir() else (target.parent, target.name)
        tracked = target.is_dir() and any((parent / ".git").exists() for parent in (target, *target.parents))
        scope = ["--untracked"] if tracked else ["--no-index", *(["--exclude-standard"] * target.is_dir())]
        argv = [*GIT, "-C", str(folder), "grep", *scope, "--no-color", "-InP", "-e", pattern, "--", name]
        done = self.shell.run(f"{shlex.join(argv)} | cut -b-2000 | head -n {MAX_MATCHES + 1}", TIMEOUT, limit=300_000)
        if done.timed_out or done.output.startswith("fatal:"):
            raise RatchetError(f"The search failed: {done.output.strip() or 'it took too long'}")
        prefix = path if target.is_dir() else os.path.dirname(path)
        lines = [line for line in done.output.split("\n") if line]
        shown = [
            _shown(prefix, _short(line))
            for line in lines[:MAX_MATCHES]
            if not is_dotenv(os.path.basename(line.partition(":")[0]))  # matching reveals a value bit by bit
        ]
        more = [f"[Only the first {MAX_MATCHES} matches. Narrow the pattern or the path.]"] * (len(lines) > MAX_MATCHES)
        return "\n".join(shown + more) or "No matches."

    def _existing(self, path: str) -> Path:
        if not (target := self.shell.cwd / expand(path)).exists():
            raise RatchetError(f"{path} does not exist.")
        return target.resolve()


def _shown(folder: str, name: str) -> str:
    return name if folder in ("", ".", "./") else f"{folder.rstrip('/')}/{name}"


def _short(line: str) -> str:
    return line.rstrip("\r") if len(line) <= 300 else line[:300].rsplit(" ", 1)[0] + " …"
