"""What kind of project a folder holds, and how a person tests it. Cheap enough for every start."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ratchet.workspace.detect.kinds import recognise
from ratchet.workspace.detect.sources import Sources


class Project(NamedTuple):
    kind: str = ""
    test: str = ""


def detect(root: Path) -> Project:
    names: set[str] = set()
    for prefix in ("", "tests/"):
        with suppress(OSError):
            names.update(prefix + name for name in os.listdir(root / prefix))
    if kinds := recognise(Sources(root, names)):
        return Project(kinds[0].name, kinds[0].test)
    return Project()
