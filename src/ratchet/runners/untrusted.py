"""Reading files that the code under test wrote: no links, no FIFOs, no unbounded sizes, no errors."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

MAX_BYTES = 200_000_000


def read_bytes(path: Path) -> bytes:
    """Empty unless the path is a regular file of a sane size."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return b""
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
            return b""
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(status.st_size)
    finally:
        os.close(descriptor)


def read_text(path: Path) -> str:
    return read_bytes(path).decode("utf-8-sig", errors="replace")


def files_under(folder: Path, suffix: str, skip: frozenset[str] = frozenset()) -> Iterator[Path]:
    """In the order of their names, through real folders only."""
    if folder.is_symlink():
        return
    waiting = [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in skip:
                    waiting.append(Path(entry.path))
            elif entry.name.endswith(suffix):
                yield Path(entry.path)
