"""What the gate's checks are given, and what they answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ratchet.config import EvolveSettings
from ratchet.context.prompt import Layer
from ratchet.core.protocols import Provider
from ratchet.evolve.gate import roles
from ratchet.evolve.gate.edits import Edits, compare
from ratchet.evolve.junit import Report, file_of
from ratchet.evolve.tasks import Task
from ratchet.evolve.workshop import Workshop
from ratchet.notebook.records import FileChange, Kind, Measurement, Resolution
from ratchet.safety.secrets import Secrets
from ratchet.safety.store import NESTED, Blob, Change, Snapshot, Store


@dataclass(frozen=True)
class Finding:
    verdict: Literal["rejected", "held"]
    problem: str  # one sentence, for the journal
    mend: str = ""  # what the model can do about it, with details; empty if there is nothing


@dataclass(frozen=True)
class Claim:
    """What the author said to `finish`."""

    kind: Kind
    title: str
    summary: str
    learning: str = ""
    follow_ups: Sequence[str] = ()
    resolution: Resolution = "fixed"
    untestable: str = ""


@dataclass
class Diff:
    """A change as data. Checks that need no more than this can run where candidate code must not."""

    store: Store
    base: str
    snapshot: Snapshot
    settings: EvolveSettings
    secrets: Secrets

    def __post_init__(self) -> None:
        self.tree = self.snapshot.tree
        self.changes = self.store.changes(self.base, self.tree)
        self._texts: dict[str, str] = {}

    def text(self, blob: Blob) -> str:
        if blob.id not in self._texts:
            readable = blob.exists and blob.mode != NESTED
            self._texts[blob.id] = self.store.read(blob.id).decode("utf-8-sig", "replace") if readable else ""
        return self._texts[blob.id]

    def is_test(self, path: str) -> bool:
        return roles.is_test(path)

    @cached_property
    def files(self) -> list[FileChange]:
        counted = self.store.git.names("diff-tree", "-r", "--no-renames", "--numstat", self.base, self.tree)
        lines = ([int(number.replace("-", "0")) for number in one.split("\t", 2)[:2]] for one in counted)
        return [
            FileChange(change.path.encode(errors="replace").decode(), added, removed, change.new.id * change.new.exists)
            for change, (added, removed) in zip(self.changes, lines, strict=True)
        ]

    @cached_property
    def test_edits(self) -> dict[str, Edits]:
        """What happened to each existing test file that the change did more than add to."""
        touched = (change for change in self.changes if change.old.exists and self.is_test(change.path))
        found = {
            change.path: compare(change.path, self.text(change.old), self.text(change.new))
            if change.new.exists and change.new.mode[:2] == change.old.mode[:2]
            else Edits(["is removed"], everything=True)
            for change in touched
            if not roles.is_prose(change.path)
        }
        return {path: edits for path, edits in found.items() if edits.what}

    def only(self, kept: Callable[[Change], bool]) -> str:
        """The base with just some of the change."""
        undone = {change.path: change.old for change in self.changes if not kept(change)}
        return self.store.overlay(self.tree, undone) if undone else self.tree


@dataclass
class Case(Diff):
    task: Task
    claim: Claim
    workshop: Workshop
    baseline: Report
    instructions: Sequence[Layer]
    provider: Provider
    # Filled in by the checks.
    findings: list[Finding] = field(default_factory=list)
    after: Report | None = None
    flaky: list[str] = field(default_factory=list)
    proof: str = ""
    weak_proof: bool = False
    metric: Measurement | None = None

    @cached_property
    def collected(self) -> set[str]:
        """The files that the base's tests came from, whatever they are called. Doctests come from source files."""
        return {file_of(test) for test in self.baseline.states if "." not in test.rpartition("::")[2].partition("[")[0]}

    def is_test(self, path: str) -> bool:
        return roles.is_test(path) or (path in self.collected and "test" in path.lower())

    @property
    def verdict(self) -> Literal["rejected", "held"] | None:
        verdicts = {finding.verdict for finding in self.findings}
        return "rejected" if "rejected" in verdicts else "held" if verdicts else None

    @property
    def deciding(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == self.verdict]
