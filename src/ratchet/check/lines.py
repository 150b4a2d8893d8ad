"""The lines of the changed tree, fit to be shown."""

import posixpath
from functools import cached_property

from ratchet.gate.diff import Diff
from ratchet.safety import key_shapes
from ratchet.safety.secrets import is_dotenv


class Lines:
    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._read: dict[str, list[str]] = {}

    @cached_property
    def paths(self) -> set[str]:
        return set(self._diff.store.files(self._diff.tree))

    def of(self, path: str) -> list[str]:
        if path not in self.paths or is_dotenv(posixpath.basename(path)):
            return []
        if path not in self._read:
            text = self._diff.store.read(f"{self._diff.tree}:{path}").decode("utf-8-sig", "replace")
            self._read[path] = text.split("\n")
        return self._read[path]

    def at(self, path: str, line: int) -> str:
        lines = self.of(path)
        if not 0 < line <= len(lines):
            return ""
        return key_shapes.redact(lines[line - 1].strip(), self._diff.secrets)
