"""Subagents: a name, a prompt and the tools that they may use."""

from dataclasses import dataclass
from pathlib import Path

from ratchet.context import documents
from ratchet.core import paths


@dataclass(frozen=True)
class Subagent:
    description: str
    prompt: str
    tools: list[str]  # globs; none means all of the parent's
    read_only: bool
    model: str


def discover(root: Path, warn: documents.Warn) -> dict[str, Subagent]:
    found = {}
    for folder, within in (
        (paths.PACKAGE / "agents", None),
        (paths.home() / "agents", None),
        (root / ".agents/agents", root),
    ):
        for one in documents.read_all(folder.glob("*.md"), warn, within):
            if not one.text("description"):
                warn(f"{one.path} has no `description` between `---` lines at its top. It is skipped.")
                continue
            read_only = one.text("read-only").lower() in ("true", "yes")
            agent = Subagent(one.text("description"), one.body, one.words("tools"), read_only, one.text("model"))
            found[one.text("name") or one.path.stem] = agent
    return found
