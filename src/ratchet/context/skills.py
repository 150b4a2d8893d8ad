"""Skills in the Agent Skills format. The prompt lists them; the model loads one when it needs it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ratchet.context import documents
from ratchet.core import paths
from ratchet.core.errors import RatchetError
from ratchet.core.tool import Tool, tool

BUILT_IN = paths.bundled("skills", "skills")
FOR_CYCLES = ("evolve", "communicate", "self-assess")
RESEARCH = "last30days"  # of the cycles, only those that research get it
MAX_INDEX = 8_000


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    folder: str  # where its other files are, if it is the project's or the user's


def discover(root: Path, warn: documents.Warn, personal: bool = True) -> dict[str, Skill]:
    """A project's skill overrides the user's, which overrides a built-in one."""
    own = [Path.home() / ".agents/skills", paths.home() / "skills"] if personal else []
    skills = {}
    for folder in [BUILT_IN, *own, root / ".agents/skills", root / "skills"]:
        inside = folder not in (BUILT_IN, *own)
        for found in documents.read_all(folder.glob("*/[Ss][Kk][Ii][Ll][Ll].md"), warn, root if inside else None):
            name, home = found.text("name").lower() or found.path.parent.name, found.path.parent
            if not found.text("description"):
                warn(f"{found.path} has no `description` between `---` lines at its top. It is skipped.")
                continue
            where = "" if folder is BUILT_IN else str(home.relative_to(root) if inside else home)
            skills[name] = Skill(name, found.text("description"), found.body, where)
    return dict(sorted(skills.items()))


def index(skills: Mapping[str, Skill]) -> str:
    lines = [f"- {skill.name}: {skill.description}" for skill in skills.values()]
    if sum(map(len, lines)) > MAX_INDEX:
        lines = [line[: max(MAX_INDEX // len(lines), 70)] for line in lines]
    return "\n".join(["Call load_skill before a task that one of these fits.", *lines]) if lines else ""


def instructions(skill: Skill) -> str:
    return skill.body + (f"\n\n(This skill's files are in {skill.folder}/.)" if skill.folder else "")


def skill_tool(skills: Mapping[str, Skill]) -> Tool:
    def load_skill(name: str) -> str:
        """Read a skill's instructions."""
        if name.lower() not in skills:
            raise RatchetError(f"There is no skill named {name}. Use one of: {', '.join(skills)}.")
        return instructions(skills[name.lower()])

    return tool(load_skill, "internal")
