"""Listing and searching, through git: it is fast, knows .gitignore, and runs inside the sandbox when there is one."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ratchet.core.errors import RatchetError
from ratchet.core.text import count
from ratchet.core.tool import Tool, tool
from ratchet.safety.git import OPTIONS
from ratchet.safety.permissions import expand
from ratchet.safety.secrets import Secrets
from ratchet.safety.shell import BASH, Shell

MAX_LISTED, MAX_MATCHES, MAX_WALKED, TIMEOUT = 300, 100, 200_000, 60
MAX_FORCED = 2_000  # names that fit on a command line
GIT = ["git", *OPTIONS, "--literal-pathspecs"]
CLUTTER = ("node_modules", "__pycache__")
_INDEX_ENTRY = re.compile(r"(\d{6}) [0-9a-f]+ \d\t")
_SUBMODULE = "160000"


@dataclass
class _Listing:
    """What git knows of one folder."""

    files: list[str]
    repositories: list[str]  # submodules and nested clones, which git does not look into


def project_files(shell: Shell, folder: Path) -> list[str]:
    """The files under `folder` that git does not ignore; of an ignored folder, all of them."""
    listing = _listing(shell, folder)
    if not listing:
        return _walk(folder)
    inner = [f"{name}/{one}" for name in listing.repositories for one in project_files(shell, folder / name)]
    return sorted(listing.files + inner)


def _listing(shell: Shell, folder: Path) -> _Listing | None:
    """None outside a repository, and where git ignores everything or the folder itself."""
    if folder != shell.cwd.resolve() and not (folder / ".git").exists():
        # Asking about a name inside it also covers `logs/*`. Unlike the others, this command takes only plain paths.
        probe = ["git", *OPTIONS, "-C", str(folder), "check-ignore", "-q", "--no-index", "any-file"]
        if shell.run(probe, TIMEOUT).ok:
            return None
    listing = _Listing([], [])
    for entry in _ls_files(shell, folder, "--stage", "--others"):
        indexed = _INDEX_ENTRY.match(entry)
        name = entry[indexed.end() :] if indexed else entry
        if not (name.endswith("/") or (indexed and indexed[1] == _SUBMODULE)):
            listing.files.append(name)
        elif (folder / name / ".git").exists() and name != "./":
            listing.repositories.append(name.rstrip("/"))
    listing.files = list(dict.fromkeys(listing.files))  # a file in conflict has several entries
    return listing if listing.files or listing.repositories else None


def _ls_files(shell: Shell, folder: Path, *options: str) -> list[str]:
    argv = [*GIT, "-C", str(folder), "ls-files", "-z", "--exclude-standard", *options]
    listed = shell.run(argv, TIMEOUT, limit=100_000_000)
    return listed.output.split("\0")[:-1] if listed.ok else []


def _in_repository(folder: Path) -> bool:
    return any((parent / ".git").exists() for parent in (folder, *folder.parents))


def _walk(folder: Path) -> list[str]:
    """Outside a repository, where no rule says what to ignore, the usual clutter is left out."""
    ignored_by_git = _in_repository(folder)
    found: list[str] = []
    for parent, folders, names in os.walk(folder):
        if ignored_by_git:
            folders[:] = [name for name in folders if name != ".git"]
        else:
            folders[:] = [name for name in folders if name[0] != "." and name not in CLUTTER]
        found += [os.path.relpath(os.path.join(parent, name), folder) for name in names]
        if len(found) > MAX_WALKED:
            break
    return sorted(found)


@dataclass
class Search:
    shell: Shell
    secrets: Secrets = field(default_factory=Secrets)  # knows the env files that go by another name

    def tools(self) -> list[Tool]:
        return [tool(self.list_files, "read"), tool(self.search_files, "read")]

    def list_files(self, path: str = "") -> str:
        """List the files under a folder. Ignored ones are left out, unless the folder itself is ignored."""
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
        """Find the lines that match a Perl-style regular expression. Ignored files count only if path is ignored."""
        target = self._existing(path)
        if target.is_dir():
            prefix = path
            matches = self._in_folder(pattern, target)
        elif self.secrets.is_env_file(self.shell.cwd / expand(path)):
            raise RatchetError(f"{path} is an env file, which cannot be searched. read_file shows its names.")
        else:
            prefix = os.path.dirname(path)
            matches = self._grep(pattern, target.parent, ["--no-index"], [target.name])
        lines = [_shown(prefix, _short(line)) for line in islice(matches, MAX_MATCHES + 1)]
        if len(lines) > MAX_MATCHES:
            lines[-1] = f"[Only the first {MAX_MATCHES} matches. Narrow the pattern or the path.]"
        return "\n".join(lines) or "No matches."

    def _in_folder(self, pattern: str, folder: Path) -> Iterator[str]:
        if not _in_repository(folder):
            yield from self._grep(pattern, folder, ["--no-index", "--exclude-standard"], ["."])
            return
        listing = _listing(self.shell, folder)
        if not listing:
            yield from self._grep(pattern, folder, ["--no-index"], ["."])
            return
        usual = list(self._grep(pattern, folder, ["--untracked"], ["."]))
        yield from usual
        # --untracked skips a tracked file that an ignore rule matches.
        forced = _ls_files(self.shell, folder, "--cached", "--ignored")
        for start in range(0, len(forced), MAX_FORCED):
            more = self._grep(pattern, folder, [], forced[start : start + MAX_FORCED])
            yield from (line for line in more if line not in usual)
        for name in listing.repositories:
            yield from (f"{name}/{line}" for line in self._in_folder(pattern, folder / name))

    def _grep(self, pattern: str, folder: Path, scope: list[str], names: list[str]) -> Iterator[str]:
        """The first matches, as `name:number:text`. Env files are left out: matching reveals a value bit by bit."""
        argv = [*GIT, "-C", str(folder), "grep", *scope, "--no-color", "--no-column", "-zInP", "-e", pattern, "--"]
        script = f"\"$@\" | tr '\\0' '\\1' | cut -b-2000 | head -n {10 * MAX_MATCHES}"
        done = self.shell.run([BASH, "-c", script, "search", *argv, *names], TIMEOUT, limit=3_000_000)
        if done.timed_out or done.output.startswith("fatal:"):
            raise RatchetError(f"The search failed: {done.output.strip() or 'it took too long'}")
        for name, number, text in re.findall(r"^(.*?)\x01(\d+)\x01(.*)", done.output, re.M):
            if not self.secrets.is_env_file(folder / name):
                yield f"{name}:{number}:{text}"

    def _existing(self, path: str) -> Path:
        if not (target := self.shell.cwd / expand(path)).exists():
            raise RatchetError(f"{path} does not exist.")
        return target.resolve()


def _shown(folder: str, name: str) -> str:
    return name if folder in ("", ".", "./") else f"{folder.rstrip('/')}/{name}"


def _short(line: str) -> str:
    return line.rstrip("\r") if len(line) <= 300 else line[:300].rsplit(" ", 1)[0] + " …"
