"""Commit messages. Nothing in a model's prose can close an issue, skip CI or pass for a trailer."""

import re
import textwrap

from ratchet.core.text import one_line
from ratchet.notebook.records import Record

RUN_TRAILER = "Ratchet-Run"
CHANGE_TRAILER = "Ratchet-Change"


def inert(text: str) -> str:
    text = re.sub(r"#(?=\d)|(?<=GH)-(?=\d)", "№", one_line(text, 2000))
    text = re.sub(r"https?://(?=github\.com/\S+/(issues|pull)/)", "", text)
    return re.sub(
        r"(?<![\w.])@(?=\w)", "＠", re.sub(r"\[([^\]]*\b(?:ci|actions)\b[^\]]*)\]", r"(\1)", text, flags=re.I)
    )


def message(subject: str, *paragraphs: str, trailer: str = "") -> str:
    body = [textwrap.fill(inert(text), 72, initial_indent="  ", subsequent_indent="  ") for text in paragraphs if text]
    return (
        "\n\n".join([re.sub(r"^(?=Ratchet-|fixup!|squash!|amend!)", "- ", inert(subject)), *body, trailer]).strip()
        + "\n"
    )


def for_run(record: Record) -> str:
    trailer = f"{RUN_TRAILER}: {record.run}"
    if record.outcome == "landed":
        return message(record.title, record.summary, record.task.label, trailer=trailer)
    subject = f"Record run {record.run} ({record.outcome}): {one_line(record.title or record.task.title, 60)}"
    return message(subject, record.reason, trailer=trailer)


def for_held_change(record: Record) -> str:
    return message(record.title, record.summary, record.task.label, trailer=f"{CHANGE_TRAILER}: {record.run}")
