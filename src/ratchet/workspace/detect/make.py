"""The targets of a Makefile or a justfile, each as the commands that it runs."""

import re

from ratchet.workspace.detect import commands
from ratchet.workspace.detect.commands import UNKNOWN, Job

MAX_NESTING = 4
_VARIABLE = re.compile(r"^(?:export +)?(\w+) *[:?]*= *(.*)", re.M)
_RULE = re.compile(r"^@?([\w./-]+)[^:=\n]*:(?!=)([^#\n]*).*((?:\n(?:[ \t].*|#.*|(?=\n)))*)", re.M)


def targets(text: str, program: str = "make") -> dict[str, Job]:
    """A prerequisite is listed as a call of `program`."""
    text = text.replace("\\\n", " ")
    variables = {"MAKE": program} | {name: value.strip("\"' ") for name, value in _VARIABLE.findall(text)}

    def value(slot: re.Match[str]) -> str:
        name = slot[1] or slot[2]
        if re.fullmatch(r"(?i)\w*(args|opts|flags)", name):  # left for the caller to fill
            return variables.get(name, "")
        return variables.get(name, UNKNOWN)

    found = {}
    for name, prerequisites, recipe in _RULE.findall(text):
        lines = [f"{program} {other}" for other in prerequisites.split()]
        lines += [line.strip().lstrip("@-+") for line in recipe.splitlines()]
        script = "\n".join(lines)
        for _ in range(MAX_NESTING):
            script = re.sub(r"\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}", value, script)
        found[name] = commands.parse(script)
    return found
