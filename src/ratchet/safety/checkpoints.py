"""What the agent changed, call by call, so that it can be taken back without touching a person's work."""

import os
import shutil
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from ratchet.core import paths
from ratchet.core.errors import RatchetError
from ratchet.core.tool import Arguments, Output, Tool
from ratchet.core.toolbox import Guard
from ratchet.safety.git import Git, GitError
from ratchet.safety.permissions import expand
from ratchet.safety.store import ABSENT, LINK, NESTED, Blob, Change, Folder, Snapshot, Store

MAX_FILE, MAX_LOOSE_FILES = 20_000_000, 20_000
NOTHING = Blob(ABSENT, "")


@dataclass
class Touch:
    before: Blob
    after: Blob
    shared: bool = False  # a person changed the file between two of the agent's calls


@dataclass
class Turn:
    head: str | None
    files: dict[str, Touch] = field(default_factory=dict)

    def add(self, path: str, before: Blob, after: Blob, shared: bool = False) -> None:
        before, after = (blob if blob.exists else NOTHING for blob in (before, after))
        touch = self.files.setdefault(path, Touch(before, before))
        touch.after, touch.shared = after, touch.shared or shared or touch.after != before
        if touch.before == touch.after:
            del self.files[path]


class Checkpoints(Guard):
    """File tools are followed exactly. A command is bracketed by snapshots of what git does not ignore."""

    def __init__(self, root: Path, scratch: Path, warn: Callable[[str], None]) -> None:
        self.root, self.turns, self._scratch, self._warn = root, list[Turn](), scratch, warn
        self._git, self._settle = Git(root), list[Callable[[], None]]()

    @cached_property
    def _is_top(self) -> bool:
        return self._git.maybe("rev-parse", "--show-cdup") == ""

    @cached_property
    def store(self) -> Store:
        return Store(self._scratch / "git", self._git if self._is_top else None)

    @cached_property
    def _folder(self) -> Folder | None:
        sizes = accumulate(len(names) for _, _, names in os.walk(self.root))
        if not self._is_top and any(total > MAX_LOOSE_FILES for total in sizes):
            self._warn(
                f"This is no repository and has over {MAX_LOOSE_FILES:,} files, so /undo does not cover commands."
            )
            return None
        folder = Folder(self.store, self.root)
        if self._is_top:
            index, excludes = self._git("rev-parse", "--git-path", "index", "--git-path", "info/exclude").split("\n")
            if (self.root / excludes).is_file():
                self.store.ignore((self.root / excludes).read_text(errors="surrogateescape").splitlines())
            if (self.root / index).is_file() and self._index_is_exact():
                shutil.copy2(self.root / index, folder.index)  # saves reading every file once
        return folder

    def _index_is_exact(self) -> bool:
        """Whether the repository's index stands for the files' very bytes, and hides no change."""
        converting = self._git.maybe("config", "--get-regexp", r"^core\.(autocrlf|splitindex|attributesfile)$")
        entries = self._git.names("ls-files", "-v")
        return not converting and all(entry[0] == "H" and not entry.endswith(".gitattributes") for entry in entries)

    def begin_turn(self) -> None:
        self.turns.append(Turn(self._head()))

    def end_turn(self) -> None:
        self._finish_call()  # one that was interrupted
        if not self.turns[-1].files:
            self.turns.pop()

    def before(self, tool: Tool, arguments: Arguments) -> None:
        self._finish_call()
        if tool.effect == "write":
            path = os.path.relpath(os.path.realpath(self.root / expand(arguments["path"])), self.root)
            if was := self.current(path):
                self._settle.append(lambda: self.turns[-1].add(path, was, self.current(path) or was))
        elif tool.effect in ("command", "external") and (snapshot := self._snapshot()):
            began = time.time()
            self._settle.append(lambda: self._compare(snapshot, began))

    def after(self, tool: Tool, arguments: Arguments, output: Output) -> Output:
        self._finish_call()
        return output

    def _finish_call(self) -> None:
        while self._settle:
            self._settle.pop()()

    def _snapshot(self) -> Snapshot | None:
        try:
            return self._folder.snapshot(MAX_FILE) if self._folder else None
        except GitError as error:
            self._warn(f"/undo will not cover this command: {error}")
            return None

    def _compare(self, before: Snapshot, began: float) -> None:
        def was_there(change: Change) -> bool:
            """It only came into view, because an ignore rule went."""
            return not change.old.exists and (self.root / change.path).lstat().st_ctime < began - 0.02

        after = self._snapshot()
        for change in self.store.changes(before.tree, after.tree) if after and after.tree != before.tree else ():
            if (
                NESTED not in (change.old.mode, change.new.mode)
                and change.path not in before.oversized
                and not was_there(change)
            ):
                self.turns[-1].add(change.path, change.old, change.new)

    def current(self, path: str) -> Blob | None:
        """None for what cannot be kept: a folder, a device or a huge file."""
        file = self.root / path
        if not os.path.lexists(file):
            return NOTHING
        status = file.lstat()
        if file.is_symlink():
            return Blob(LINK, self.store.write(os.fsencode(os.readlink(file))))
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE:
            return None
        return Blob("100755" if status.st_mode & stat.S_IXUSR else "100644", self.store.write(file.read_bytes()))

    def altogether(self) -> Turn:
        """The agent's changes over all turns, less those that have been committed since."""
        whole, head = Turn(None), self._head()
        for turn in self.turns:
            for path, touch in turn.files.items():
                if path in whole.files and turn.head != whole.head and self.is_committed(path, touch.before):
                    del whole.files[path]
                whole.add(path, touch.before, touch.after, touch.shared)
            whole.head = turn.head
        if any(turn.head != head for turn in self.turns):
            whole.files = {path: t for path, t in whole.files.items() if not self.is_committed(path, t.after)}
        return whole

    def is_committed(self, path: str, blob: Blob) -> bool:
        at_head = self._git.maybe("rev-parse", "-q", "--verify", f"HEAD:./{path}")
        if not blob.exists or not at_head or at_head == blob.id:
            return (at_head or "") == blob.id
        return at_head == self._git("hash-object", "--stdin", f"--path={path}", stdin=self.store.read(blob.id))

    def undo(self) -> tuple[list[str], list[str], Path]:
        """Take back the last turn that changed files. Returns those restored, those left, and the backup's folder."""
        if not self.turns:
            raise RatchetError("No turn of this session changed a file.")
        if self.turns[-1].head != self._head():
            raise RatchetError("HEAD has moved since that turn, so nothing was undone. Use git to go back.")
        turn, restored, left = self.turns.pop(), list[str](), list[str]()
        kept = paths.project_folder(self.root, "undone", str(time.time_ns()))
        for path, touch in sorted(turn.files.items(), key=lambda item: item[1].before.exists):  # removals clear the way
            file = Path(os.path.normpath(self.root / path))
            blocked = file.parent.resolve() != file.parent or any(parent.is_file() for parent in file.parents)
            if touch.shared or blocked or self.current(path) != touch.after:
                left.append(path)
                continue
            if touch.after.exists:
                (copy := kept / path.replace("../", "__/")).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy, follow_symlinks=False)
            self._restore(file, touch.before)
            restored.append(path)
        return sorted(restored), sorted(left), kept

    def _restore(self, file: Path, blob: Blob) -> None:
        if file.is_symlink() or blob.mode in (ABSENT, LINK):
            file.unlink(missing_ok=True)
        if blob.mode == LINK:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.symlink_to(os.fsdecode(self.store.read(blob.id)))
        elif blob.exists:
            paths.write_atomically(file, self.store.read(blob.id))
            mode = stat.S_IMODE(file.stat().st_mode)
            if bool(mode & stat.S_IXUSR) != (blob.mode == "100755"):
                file.chmod(mode | (mode & 0o444) >> 2 if blob.mode == "100755" else mode & ~0o111)
        else:
            for parent in file.parents:
                if parent == self.root or not parent.is_relative_to(self.root) or any(parent.iterdir()):
                    break
                parent.rmdir()

    def _head(self) -> str | None:
        return self._git.maybe("rev-parse", "-q", "--verify", "HEAD")
