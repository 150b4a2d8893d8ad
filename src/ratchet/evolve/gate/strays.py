"""Rejects files that do not belong in a commit."""

import posixpath
import re
from collections.abc import Iterator

from ratchet.core.text import some
from ratchet.evolve.gate.case import Diff, Finding
from ratchet.safety.secrets import is_dotenv
from ratchet.safety.store import LINK, NESTED, Change

MAX_FILE, MAX_FILES = 1_000_000, 1_000
_LEFTOVER = re.compile(
    r"(\.(bak|backup|orig|rej|sw[op]|tmp|old|save)|~)$|(^|/)(\.?#[^/]*|nohup\.out)$|^[^/]*\.(patch|diff)$", re.I
)
_CONFLICT = re.compile(r"^<{7} .*\n(?:.*\n){0,500}?={7}\s*\n", re.M)


def check(diff: Diff) -> Iterator[Finding]:
    if len(diff.changes) > MAX_FILES:
        yield Finding(
            "rejected", f"The change touches over {MAX_FILES:,} files.", "Remove generated files, or do less."
        )
        return
    present = [change for change in diff.changes if change.new.exists and change.new.mode != NESTED]
    sizes = diff.store.git(
        "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(c.new.id for c in present).encode()
    )
    large = [change.path for change, size in zip(present, sizes.split(), strict=True) if int(size) > MAX_FILE]
    added = [change.path for change in present if not change.old.exists]
    nested = [
        change.path for change in diff.changes if change.new.mode == NESTED or ".git" in change.path.lower().split("/")
    ]
    for paths, problem, mend in (
        ([*diff.snapshot.oversized, *large], "A file is over 1 MB", "Delete it, or have the test generate it."),
        ([*diff.snapshot.nested, *nested], "A repository is nested", "Delete it, or at least its .git."),
        ([c.path for c in present if _leads_out(diff, c)], "A link leads out of the repository", "Delete it."),
        (
            [p for p in added if _LEFTOVER.search(p) or is_dotenv(posixpath.basename(p))],
            "A file is left over",
            "Delete it.",
        ),
        (
            [c.path for c in present if c.path not in large and _has_conflict(diff, c)],
            "Conflict markers are left",
            "Resolve them.",
        ),
    ):
        if paths:
            yield Finding("rejected", f"{problem}: {some(paths)}.", mend)


def _leads_out(diff: Diff, change: Change) -> bool:
    """A `..` after a name is refused too: that name may be another link."""
    if change.new.mode != LINK:
        return False
    target = diff.text(change.new)
    resolved = posixpath.normpath(posixpath.join(posixpath.dirname(change.path), target))
    climbs_late = ".." in re.sub(r"^(\.\.?/+)*(\.\.$)?", "", target).split("/")
    return climbs_late or resolved.split("/")[0] in ("", "..", ".git") or is_dotenv(posixpath.basename(resolved))


def _has_conflict(diff: Diff, change: Change) -> bool:
    marked = not diff.is_test(change.path) and _CONFLICT.search(diff.text(change.new))
    return bool(marked) and not _CONFLICT.search(diff.text(change.old))
