"""A project's own instructions: AGENTS.md, CLAUDE.md, the files that they import, and rules scoped to paths."""

import re
from pathlib import Path

from ratchet.context import documents
from ratchet.core.errors import RatchetError
from ratchet.core.text import clip, read_text
from ratchet.notebook.markdown import outline
from ratchet.safety.secrets import is_dotenv

NAMES = ("AGENTS.md", "CLAUDE.md")
MAX_CHARACTERS, MAX_FILES = 40_000, 30


def read(root: Path, warn: documents.Warn, names: tuple[str, ...] = NAMES) -> str:
    """Each file once, an imported one after its importer. Nothing outside the project is read."""
    waiting = [root / name for name in names]
    seen: dict[Path, str] = {}
    while waiting and len(seen) < MAX_FILES:
        path = waiting.pop(0).resolve()
        if path in seen or not path.is_file():
            continue
        try:
            if not path.is_relative_to(root) or is_dotenv(path.name) or ".git" in path.relative_to(root).parts:
                raise RatchetError(f"{path} is private or outside the project.")
            seen[path] = text = read_text(path).strip()
        except RatchetError as error:
            warn(f"{error} It is left out of the prompt.")
            continue
        mentions = re.findall(r"(?<!\S)@([\w./-]{0,200}\w)", outline(text))
        waiting[:0] = [path.parent / name for name in mentions[:MAX_FILES]]
    whole = "\n\n".join(f"From {path.relative_to(root)}:\n\n{text}" for path, text in seen.items() if text)
    if len(whole) > MAX_CHARACTERS:
        warn(f"{' and '.join(names)} come to over {MAX_CHARACTERS:,} characters, so the middle is left out.")
    return clip(whole, MAX_CHARACTERS)


def rules(root: Path, warn: documents.Warn) -> list[documents.Document]:
    files = [*root.glob(".agents/rules/**/*.md"), *root.glob(".claude/rules/**/*.md")]
    return list(documents.read_all(files, warn, root))
