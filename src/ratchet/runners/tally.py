"""Gathers what every runner in one command reported, under ids that stay the same from run to run."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ratchet.core.text import clean, clip, printable
from ratchet.runners import missing
from ratchet.runners.results import Result, TestId

MAX_DETAIL = 8000
MAX_ERROR = 500


@dataclass
class Tally:
    root: Path
    scratch: Path
    results: dict[TestId, Result] = field(default_factory=dict)
    runners: list[str] = field(default_factory=list)
    interruption: str | None = None
    blocked_folders: dict[TestId, str] = field(default_factory=dict)
    coverage: dict[str, dict[int, set[TestId]]] = field(default_factory=dict)
    _repeats: Counter[TestId] = field(default_factory=Counter)

    def saw(self, runner: str) -> None:
        if runner not in self.runners:
            self.runners.append(runner)

    def interrupt(self, phrase: str) -> None:
        self.interruption = self.interruption or self._portable(phrase)

    def cut_short(self, runner: str) -> None:
        self.interrupt(f"ended before {runner} finished")

    def add(self, test: TestId, result: Result, errors: Sequence[str] = (), blocks: str | None = None) -> None:
        """`errors` holds the first line of each cause. `blocks` is the folder whose tests a load failure stops."""
        test = TestId(
            file=self.relative(test.file),
            names=tuple(map(self._portable, test.names)),
            case=self._portable(test.case),
            unit=self._portable(test.unit),
        )
        result = self._tidy(result, test, [printable(error[:MAX_ERROR]).strip() for error in errors])
        if test.names:
            self._repeats[test] += 1
            if (ordinal := self._repeats[test]) > 1:
                test = replace(test, case=f"{test.case}#{ordinal}")
        if blocks is not None:
            self.blocked_folders[test] = self.relative(blocks)
        if test not in self.results or self.results[test].state != "failed":
            self.results[test] = result

    def relative(self, path: str) -> str:
        """A path as the project names it, or "" for the project itself and for what lies outside it."""
        if not path:
            return ""
        inside = os.path.relpath(self.root / clean(path).replace("\0", ""), self.root)
        if inside in (".", "..") or inside.startswith("../"):
            return ""
        return inside

    def _tidy(self, result: Result, test: TestId, errors: list[str]) -> Result:
        detail = printable(clip(self._portable(result.detail), MAX_DETAIL)).strip()
        result = replace(result, detail=detail, defined_in=self.relative(result.defined_in))
        if result.defined_in == test.file:
            result = replace(result, defined_in="")
        if not math.isfinite(result.seconds) or result.seconds < 0:
            result = replace(result, seconds=0)
        if result.state == "failed":
            result = replace(result, only_missing=missing.only_names(errors), missing_module=missing.module(errors))
        return result

    def _portable(self, text: str) -> str:
        text = clean(text).replace(str(self.scratch), "<scratch>")
        return text.replace(f"file://{self.root}/", "").replace(f"{self.root}/", "").replace(str(self.root), ".")
