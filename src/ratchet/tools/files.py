"""Reading, writing and editing one file."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, BinaryIO

from msgspec import Meta

from ratchet.core.errors import RatchetError
from ratchet.core.paths import write_atomically
from ratchet.core.text import count
from ratchet.core.tool import Output, Tool, tool
from ratchet.safety import env_files, env_text
from ratchet.safety.permissions import expand
from ratchet.safety.secrets import REDACTED, Secrets
from ratchet.tools import edit, encoding

PAGE_LINES, PAGE_BYTES, LINE_BYTES = 2_000, 40_000, 4_000
MAX_EDITABLE = 20_000_000


def next_offset(page: str) -> int | None:
    """Where `read_file` goes on after this result, if it does."""
    match = re.search(r"\[More follows: offset=(\d+)\]\Z", page)
    return int(match[1]) if match else None


@dataclass
class Files:
    """The model reads and edits an env file with its values masked, so that no error or diff can give one away."""

    root: Path
    secrets: Secrets
    keep: Callable[[Path], None] | None = None  # called with a file just before `write_file` replaces it

    def tools(self) -> list[Tool]:
        return [
            tool(self.read_file, "read"),
            tool(self.write_file, "write", partial(self._preview, self._written)),
            tool(self.edit_file, "write", partial(self._preview, self._edited)),
        ]

    def read_file(self, path: str, offset: int | None = None, limit: Annotated[int, Meta(ge=1)] | None = None) -> str:
        """Read a text file. offset is the first line, from 1; limit is a number of lines."""
        file, first = self._regular(path), max(1, offset or 1)
        with self._open(path) as stream:
            if b"\0" in stream.read(8000):
                return f"{path} is binary ({count(file.stat().st_size, 'byte')})."
            _seek_line(stream, first)
            page, size = [], 0
            for line in islice(_lines(stream), min(limit or PAGE_LINES, PAGE_LINES)):
                page.append(line)
                if (size := size + len(line)) > PAGE_BYTES:
                    break
            more = stream.read(1)
        if not page:
            return f"{path} is empty." if first == 1 else f"{path} has fewer than {first} lines."
        text = b"".join(page).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        return f"{text}[More follows: offset={first + len(page)}]" if more else text

    def write_file(self, path: str, content: str) -> Output:
        """Create or overwrite a file."""
        return self._save(path, *self._written(path, content), keep=self.keep)

    def edit_file(self, path: str, old_text: str, new_text: str, replace_all: bool = False) -> Output:
        """Replace old_text, which must match one place exactly unless replace_all is set."""
        return self._save(path, *self._edited(path, old_text, new_text, replace_all))

    def _written(self, path: str, content: str) -> tuple[str | None, str]:
        if not os.path.exists(self.root / expand(path)):
            return None, content
        before = self._content(path)
        content = content.removeprefix(edit.BOM)
        encoding.check(path, before, content, added=content)
        if "\r\n" in before and before.count("\r\n") == before.count("\n"):  # the model was shown LF
            content = content.replace("\r\n", "\n").replace("\n", "\r\n")
        if before.startswith(edit.BOM):
            content = edit.BOM + content
        return before, self._unmasked(path, content, before)

    def _edited(self, path: str, old_text: str, new_text: str, replace_all: bool = False) -> tuple[str | None, str]:
        before = self._content(path)
        encoding.check_width(path, before)
        after = edit.replace_text(self._masked(path, before), old_text, new_text, replace_all)
        encoding.check(path, before, after, added=new_text.removeprefix(edit.BOM))
        return before, self._unmasked(path, after, before)

    def _preview(self, change: Callable[..., tuple[str | None, str]], path: str, **arguments: object) -> str:
        """For the person who approves it, and so with the new values of an env file in view."""
        before, after = change(path, **arguments)
        if self._is_env_file(path):
            return f"{path} is an env file:\n{json.dumps(arguments, ensure_ascii=False)}"
        return edit.diff(path, before or "", after)

    def _save(self, path: str, before: str | None, after: str, keep: Callable[[Path], None] | None = None) -> Output:
        if before == after:
            return Output(f"{path} already has that content; nothing changed.")
        if before and after.count(REDACTED) > before.count(REDACTED) and self.secrets.redact(before) != before:
            raise RatchetError(f"That would replace a secret in {path} with {REDACTED}. Edit around it instead.")
        file = self.root / expand(path)
        if before is not None and not os.access(file, os.W_OK):
            raise RatchetError(f"{path} is read-only.")
        if before and keep:
            keep(file)
        write_atomically(file, edit.encode(after))
        diff = edit.diff(path, self._masked(path, before or ""), self._masked(path, after))
        return Output(f"{'Created' if before is None else 'Changed'} {path}.", diff=diff)

    def _is_env_file(self, path: str) -> bool:
        return self.secrets.is_env_file(self.root / expand(path))

    def _masked(self, path: str, text: str) -> str:
        return env_text.mask(text) if self._is_env_file(path) else text

    def _unmasked(self, path: str, text: str, original: str) -> str:
        return env_text.unmask(text, original) if self._is_env_file(path) else text

    def _open(self, path: str) -> BinaryIO:
        file = self._regular(path)
        if self._is_env_file(path):
            return io.BytesIO(env_text.mask(env_files.read(file)).encode())
        return file.open("rb")

    def _content(self, path: str) -> str:
        file = self._regular(path)
        if file.stat().st_size > MAX_EDITABLE:
            raise RatchetError(f"{path} is over the limit of {MAX_EDITABLE:,} bytes for edits. Use a command.")
        return edit.decode(file.read_bytes())

    def _regular(self, path: str) -> Path:
        file = self.root / expand(path)
        if file.is_dir():
            raise RatchetError(f"{path} is a folder. Use list_files.")
        if not file.is_file():
            raise RatchetError(f"{path} is not a regular file." if file.exists() else f"{path} does not exist.")
        return file


def _seek_line(stream: BinaryIO, number: int) -> None:
    stream.seek(0)
    left = number - 1
    while left and (block := stream.read(1 << 20)):
        if (found := block.count(b"\n")) >= left:
            stream.seek(-len(block.split(b"\n", left)[-1]), os.SEEK_CUR)
            return
        left -= found


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    while line := stream.readline(LINE_BYTES):
        left_out, rest = 0, line
        while not rest.endswith(b"\n") and (rest := stream.readline(1 << 20)):
            left_out += len(rest)
        yield line + f" [{left_out:,} more bytes on this line]\n".encode() if left_out else line
