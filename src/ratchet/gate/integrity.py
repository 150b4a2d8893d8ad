"""Holds a change after which an existing test could notice less."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ratchet import languages
from ratchet.core.text import some
from ratchet.gate.diff import Diff
from ratchet.gate.findings import Finding, Place
from ratchet.gate.roles import Role, Roles
from ratchet.languages import Weakening
from ratchet.runners import Report, TestId
from ratchet.safety.store import Change

_CHECK_OR_IMPORT = re.compile(r"\s*((assert|expect|check|require)\w*|import|ok|is|#include)\b(?!\s*=)", re.I)
FILES_NAMED = 10
RESTORE = "Restore it, and add your own tests beside the existing ones."


@dataclass(frozen=True)
class Integrity:
    weakenings: Sequence[Weakening]
    renames: Mapping[str, str]

    @property
    def findings(self) -> list[Finding]:
        by_file: dict[str, list[Place]] = {}
        for weakening in self.weakenings:
            by_file.setdefault(weakening.path, []).append(Place(weakening.path, weakening.line, weakening.what))
        findings = []
        for path in list(by_file)[:FILES_NAMED]:
            what = list(dict.fromkeys(place.what for place in by_file[path]))
            findings.append(Finding("held", f"The test file {path} {some(what, 3)}.", RESTORE, places=by_file[path]))
        if rest := list(by_file)[FILES_NAMED:]:
            places = [place for path in rest for place in by_file[path]]
            findings.append(
                Finding("held", f"More test files could notice less: {some(rest)}.", RESTORE, places=places)
            )
        return findings

    @property
    def edits(self) -> list[Weakening]:
        """Those that give an old test another form, in which it is then judged."""
        return [weakening for weakening in self.weakenings if not weakening.added_only]

    def has_edited(self, test: TestId) -> bool:
        return any(not edit.test or any(edit.test in name for name in test.names) for edit in self.edits)


def check(diff: Diff, roles: Roles, base: Report | None = None) -> Integrity:
    results = base.results if base else {}
    with_examples = {test.file for test, result in results.items() if result.is_example}
    arrived = {change.new for change in diff.changes if not change.old.exists}
    comparable = {}
    weakenings = []
    for change in diff.changes:
        role = roles[change.path]
        if role in (Role.TEST, Role.SOURCE_WITH_TESTS) and languages.knows(change.path):
            comparable[change.path] = diff.texts(change)
        elif role is Role.TEST_DATA and not change.new.exists and change.old in arrived:
            continue  # moved
        elif role in (Role.TEST, Role.TEST_DATA) and (what := _lost_content(diff, change, role)):
            weakenings.append(Weakening(change.path, 1, what, test="", added_only=False))
        if change.path in with_examples and languages.lost_examples(change.path, *diff.texts(change)):
            weakenings.append(Weakening(change.path, 1, "has a doctest edited or removed", test="", added_only=False))
    for path, (old, new) in comparable.items():
        if overridden := _overridden_fixtures(diff, path, old, new):
            what = f"overrides {some(overridden)} for the tests beside it"
            weakenings.append(Weakening(path, 1, what, test="", added_only=True))
    collected = {test.names[-1] for test, result in results.items() if test.names and not result.is_example}
    edits = languages.compare_tests(comparable, collected)
    return Integrity([*edits.weakenings, *weakenings], edits.renames)


def _overridden_fixtures(diff: Diff, path: str, old: str, new: str) -> list[str]:
    """What a conftest.py newly defines, although one further out has it already."""
    file = PurePosixPath(path)
    if file.name != "conftest.py":
        return []
    outer: set[str] = set()
    for folder in file.parent.parents:
        text = diff.store.git.maybe("cat-file", "blob", f"{diff.base}:{folder / file.name}") or ""
        outer |= languages.defined_names(path, text)
    return sorted(outer & (languages.defined_names(path, new) - languages.defined_names(path, old)))


def _lost_content(diff: Diff, change: Change, role: Role) -> str:
    """For files without a syntax tree. What is only added is tried later: old tests must pass without it."""
    if not change.old.exists:
        return ""
    if not change.new.exists:
        return "is removed"
    old, new = diff.texts(change)
    if change.old.mode[:2] != change.new.mode[:2] or "\ufffd" in old + new:
        return "is edited"
    if role is Role.TEST:
        return "" if _only_adds_checks(old, new) else "is edited"
    try:
        kept = _includes(json.loads(new), json.loads(old))
    except (ValueError, RecursionError):
        kept = _insertions(old, new) is not None
    return "" if kept else "has expected values changed or removed"


def _includes(new: Any, old: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and _includes(new[key], value) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return not Counter(map(_canonical, old)) - Counter(map(_canonical, new))
    return _canonical(old) == _canonical(new)


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _insertions(old: str, new: str) -> list[tuple[list[str], int]] | None:
    """Each run of new lines, with the number of old lines above it. None if an old line is gone or moved."""
    before = _lines(old)
    runs: dict[int, list[str]] = {}
    kept = 0
    for line in _lines(new):
        if kept < len(before) and line == before[kept]:
            kept += 1
        else:
            runs.setdefault(kept, []).append(line)
    return [(lines, above) for above, lines in runs.items()] if kept == len(before) else None


def _only_adds_checks(old: str, new: str) -> bool:
    """Without a parser, any new line may be an early return. So it must come last, or be of a known kind."""
    if (insertions := _insertions(old, new)) is None:
        return False
    before = _lines(old)
    end = len(before)
    if before and before[-1] in ("}", "end"):  # that of the class or module around all the tests
        end -= 1
    return all(above >= end or all(map(_CHECK_OR_IMPORT.match, lines)) for lines, above in insertions)
