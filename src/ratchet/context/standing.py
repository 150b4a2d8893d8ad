"""Notes that must stay in view: the plan files, plan mode, and the rules for paths that the agent has touched."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ratchet.context import guides, plans
from ratchet.context.documents import Document
from ratchet.core.budget import Budget
from ratchet.core.history import History
from ratchet.core.messages import Message, User
from ratchet.core.paths import matches
from ratchet.core.protocols import Compactor
from ratchet.core.tool import Arguments, Output, Tool
from ratchet.core.toolbox import Guard

PLANNING = (
    "Plan mode is on: you can read, but not write or run anything else. Study the code, then answer with a plan: "
    "the approach in a few sentences, then its steps as `- [ ]` lines, each small and checkable."
)


@dataclass
class Standing(Guard):
    """Wraps a compactor. Before each request, says again whatever has changed or was summarised away."""

    inner: Compactor
    root: Path
    rules: Sequence[Document]
    planning: Callable[[], bool]
    _active: dict[str, str] = field(default_factory=dict)
    _said: dict[str, User] = field(default_factory=dict)
    _messages: list[Message] | None = None

    def after(self, tool: Tool, arguments: Arguments, output: Output) -> Output:
        if self.rules and tool.effect in ("read", "write"):
            path = os.path.relpath(self.root / arguments.get("path", ""), self.root)
            for rule in self.rules:
                if matches(path, globs := rule.words("paths")):
                    self._active[str(rule.path)] = f"The project's rule for {', '.join(globs)}:\n\n{rule.body}"
        return output

    def fit(self, history: History, system: str, budget: Budget, overflowed: bool) -> None:
        self.inner.fit(history, system, budget, overflowed)
        if history.messages is not self._messages:  # rewritten, or another conversation
            self._messages = history.messages
            self._said = {name: note for name, note in self._said.items() if note in history.messages}
        for name, text in (self._active | self._plan()).items():
            if self._said.get(name) != (note := User(text, "harness")):
                self._said[name] = note
                history.add(note)

    def _plan(self) -> dict[str, str]:
        notes = {}
        if self.planning() or "mode" in self._said:
            notes["mode"] = PLANNING if self.planning() else "Plan mode is off: you can change things now."
        if files := plans.newest_files(self.root):
            uses = {files.plan: "Follow it when the user's request concerns it", files.todo: "Tick what you finish"}
            for name, use in uses.items():
                if text := guides.read(self.root, lambda _: None, (name,)):
                    notes[name] = f"{name} as it is now; the user may edit it. {use}.\n\n{text}"
        return notes
