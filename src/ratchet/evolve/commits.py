"""Commit messages and text for GitHub. Prose reads as written, but cannot close an issue, skip CI or be a trailer."""

import re
import textwrap

from ratchet.core.text import one_line
from ratchet.notebook.records import Record

RUN_TRAILER = "Ratchet-Run"
CHANGE_TRAILER = "Ratchet-Change"
INVISIBLE = "\u200b"
_ISSUE = r"(?:[\w.-]+/[\w.-]+)?#\d+|GH-\d+|https?://\S+/(?:issues|pull)/\d+"
_CLOSING = re.compile(rf"\b((?:clos|fix|resolv|implement)(?:e|es|ed|s|ing)?\b:? *(?:issues? +)?)({_ISSUE})", re.I)
_SKIPPING = re.compile(r"\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]", re.I)
_MENTION = re.compile(r"(?<![\w`])@\w(?:[\w./-]*\w)?")
_CODE = re.compile(r"((?<![`\\])`[^`\n]+`(?!`))")
_INSTRUCTION = re.compile(r"^(?=Ratchet-|This reverts commit|[\w-]+-by:|skip-checks:|---|diff -|#)", re.I | re.M)


def inert(text: str) -> str:
    """One line of Markdown for GitHub, which also pings nobody and links to no issue."""
    parts = _CODE.split(_harmless(text))
    for index in range(0, len(parts), 2):
        parts[index] = re.sub(
            r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|/(?:issues|pull)/(?=\d)", rf"\g<0>{INVISIBLE}", parts[index]
        )
    return "".join(parts)


def without_pings(message: str) -> str:
    """GitHub takes no name in backticks for a mention."""
    return _MENTION.sub(r"`\g<0>`", message)


def _harmless(text: str) -> str:
    return _SKIPPING.sub(r"(\1)", _CLOSING.sub(r"\1(\2)", one_line(text, 2000)))


def message(subject: str, *paragraphs: str, trailer: str = "") -> str:
    subject = re.sub(r"^(?=Ratchet-|This reverts commit|fixup!|squash!|amend!)", "- ", _harmless(subject))
    body = [_paragraph(text) for text in paragraphs if text]
    return "\n\n".join([subject, *body, trailer]).strip() + "\n"


def _paragraph(text: str) -> str:
    wrapped = textwrap.fill(_harmless(text), 72, break_long_words=False, break_on_hyphens=False)
    return _INSTRUCTION.sub(" ", wrapped)


def for_run(record: Record) -> str:
    trailer = f"{RUN_TRAILER}: {record.run}"
    if record.outcome == "landed":
        return message(record.title, record.summary, record.task.label, trailer=trailer)
    subject = f"Record run {record.run} ({record.fate}): {one_line(record.subject, 60)}"
    return message(subject, record.reason, trailer=trailer)


def for_change(record: Record) -> str:
    """For a change that is held, or that a person accepts."""
    return message(record.subject, record.summary, record.task.label, trailer=f"{CHANGE_TRAILER}: {record.run}")
