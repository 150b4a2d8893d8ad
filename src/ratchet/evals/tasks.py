"""A task is a folder: task.toml, repo/ to work in, checks/ that stay hidden, and a reference solution/."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ratchet.config import Positive, Section, convert, parse_toml
from ratchet.core import paths
from ratchet.core.errors import RatchetError
from ratchet.core.text import read_text

BUILT_IN = paths.bundled("eval_tasks", "evals")


class Description(Section, frozen=True):
    prompt: str
    kind: Literal["fix", "feature", "refactor", "shell"] = "fix"
    difficulty: Literal["easy", "medium", "hard"] = "medium"
    check: str = ""  # passes by exiting 0; by default, pytest runs on the checks
    timeout: Positive = 120


@dataclass(frozen=True)
class Task:
    name: str
    folder: Path
    about: Description


def load(folder: Path) -> list[Task]:
    tasks = []
    for file in sorted([*folder.glob("task.toml"), *folder.glob("*/task.toml")]):
        about, home = convert(parse_toml(read_text(file), str(file)), Description, str(file)), file.parent.resolve()
        if not (home / "repo").is_dir() or not (about.check or (home / "checks").is_dir()):
            raise RatchetError(f"{home} needs a repo folder, and a checks folder or a `check` command.")
        tasks.append(Task(home.name, home, about))
    if not tasks:
        raise RatchetError(f"{folder} holds no tasks. Each is a folder with a task.toml.")
    return tasks
