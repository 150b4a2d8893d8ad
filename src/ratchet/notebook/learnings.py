"""LEARNINGS.md: what later cycles should know, one heading each."""

import re

from ratchet.notebook import markdown

PATH = "LEARNINGS.md"


def parse(text: str) -> list[str]:
    """The entries, oldest first. Text above the first heading counts too, by paragraph or list item."""
    outlined = markdown.outline(text)
    found = markdown.headings(outlined)
    level = min((heading.level for heading in found if heading.level > 1), default=2)
    starts = [heading.start for heading in found if heading.level == level]
    title_end = found[0].end if found and found[0].level == 1 else 0
    above = outlined[title_end : starts[0] if starts else None].replace("\0", "")
    loose = [markdown.plain(part) for part in re.split(r"\n\s*\n|\n(?=[-*+] )", above)]
    entries = [markdown.plain(text[start:stop]) for start, stop in zip(starts, [*starts[1:], None], strict=False)]
    return [entry for entry in loose + entries if entry.strip()]


def add(text: str, heading: str, learning: str) -> str:
    text = text or "# Learnings\n"
    if markdown.prose(learning) in text:
        return text
    return markdown.insert(text, len(text), f"## {markdown.prose(heading, 140)}\n\n{markdown.prose(learning)}")
