"""The files that `init` writes, with their slots filled."""

import re
from collections.abc import Mapping

from ratchet.core import paths

FOLDER = paths.PACKAGE / "templates/init"


def filled(name: str, values: Mapping[str, str]) -> str:
    """`%SLOT%` stands for a value. `# %SLOT%`, alone on a line, stands for any number of lines at its indent."""

    def value(slot: re.Match[str]) -> str:
        if slot["word"]:
            return values[slot["word"]]
        return "".join(f"{slot['indent']}{line}\n" for line in values[slot["lines"]].split("\n") if line)

    template = (FOLDER / name).read_text(encoding="utf-8")
    return re.sub(r"(?m)^(?P<indent> *)# %(?P<lines>[A-Z]+)%\n|%(?P<word>[A-Z]+)%", value, template)
