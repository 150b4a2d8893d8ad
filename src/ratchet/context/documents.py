"""Markdown files with a YAML header: skills, subagents and rules."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ratchet.core.errors import RatchetError
from ratchet.core.text import one_line, read_text

MAX_HEADER = 20_000
Warn = Callable[[str], None]
_HEADER = re.compile(r"\A\s*(?:#[^\n]*\n\s*)?---[ \t]*\n(.*?)^[ \t]*---[ \t]*$", re.S | re.M)
_SIMPLE_LINE = re.compile(r"""([\w-]+)[ \t]*: +([^\s"'>|\[{&*!#].*?)\s*""")


@dataclass(frozen=True)
class Document:
    path: Path
    header: dict[str, Any]
    body: str

    def text(self, key: str) -> str:
        value = self.header.get(key)
        return one_line(value, 1024) if isinstance(value, str) else ""

    def words(self, key: str) -> list[str]:
        value = self.header.get(key) or []
        found = value if isinstance(value, list) else re.split(r",(?![^{]*\})|\s", str(value))
        return [word for word in found if isinstance(word, str) and word]


def read_all(files: Iterable[Path], warn: Warn, root: Path | None = None) -> Iterator[Document]:
    """Skips a file that cannot be read, and, given `root`, one that is a link out of it."""
    for path in sorted(files):
        try:
            if root and not path.resolve().is_relative_to(root):
                raise RatchetError(f"{path} is a link out of the project.")
            yield read(path)
        except RatchetError as error:
            warn(f"{error} It is skipped.")


def read(path: Path) -> Document:
    text = read_text(path)
    if not (match := _HEADER.match(text[:MAX_HEADER].replace("\xa0", " "))):
        if text.lstrip().startswith("---"):
            raise RatchetError(f"{path} has a header with no closing `---` line.")
        return Document(path, {}, text.strip())
    return Document(
        path, {str(key).lower(): value for key, value in _header(match[1]).items()}, text[match.end() :].strip()
    )


def _header(text: str) -> dict[Any, Any]:
    """YAML, unless the header is just `key: text` lines. Those are often not valid YAML, and need no parser."""
    lines = [_SIMPLE_LINE.fullmatch(line) for line in text.splitlines() if line.strip()]
    simple = {line[1]: line[2] for line in lines if line}
    if all(lines):
        return simple
    import yaml

    try:
        loaded = yaml.load(text, yaml.BaseLoader)  # strings only
    except (yaml.YAMLError, RecursionError):
        return simple
    return loaded if isinstance(loaded, dict) else simple
