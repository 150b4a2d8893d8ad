"""Rejects a change that adds a secret: one that Ratchet knows, or one with the shape of a key."""

from collections.abc import Iterator

from ratchet.evolve.gate.case import Diff, Finding
from ratchet.evolve.gate.strays import MAX_FILES
from ratchet.safety import key_shapes


def check(diff: Diff) -> Iterator[Finding]:
    for change in diff.changes[: MAX_FILES + 1]:
        if not change.new.exists:
            continue
        text = f"{diff.text(change.new)}\n{change.path}".replace("\0", "")  # without NULs, UTF-16 reads as text
        found = key_shapes.find(text) | dict.fromkeys(diff.secrets.found_in(text), "a value from the environment")
        for secret, kind in found.items():
            if not (change.old.exists and secret in f"{diff.text(change.old)}\n{change.path}"):
                line = text.count("\n", 0, text.index(secret)) + 1
                mend = "Remove it. Read real keys from the environment; in tests, use a short fake such as `test-key`."
                yield Finding("rejected", f"{change.path}, line {line}, holds a secret ({kind}).", mend)
                break
