"""ROADMAP.md: task-list lines, in order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ratchet.notebook import markdown

PATH = "ROADMAP.md"
MAX_PROPOSED = 5
_ITEM = re.compile(
    r"^([^\S\n]*)(?:[-*+]|\d{1,9}[.)])[^\S\n]*\[([^\S\n]{0,2}|[^\S\n]?[xX✓✔][^\S\n]?)\](?!\()(.*\S.*)$", re.M
)
_PROPOSED = re.compile(r" \(proposed in run \d+\)$")


@dataclass(frozen=True)
class Item:
    title: str
    detail: str  # the indented lines under it
    done: bool
    proposed: bool  # by Ratchet rather than a person
    box: tuple[int, int]
    end: int  # of its first line

    @property
    def wording(self) -> str:
        return " ".join(f"{self.title} {self.detail}".split())


def parse(text: str) -> list[Item]:
    outlined = markdown.outline(text)
    matches = list(_ITEM.finditer(outlined))
    items = []
    for match, stop in zip(matches, [*(one.start() for one in matches[1:]), len(text)], strict=False):
        under = re.compile(rf"(\s*\n[ \t]{{{len(match[1]) + 1},}}\S.*)*").match(outlined, match.end(), stop)
        line = markdown.plain(match[3].strip())
        title = _PROPOSED.sub("", line)
        items.append(
            Item(
                title=title if title == line else markdown.unescaped(title),
                detail=markdown.plain(text[match.end() : under.end()]) if under else "",
                done=bool(match[2].strip()),
                proposed=title != line,
                box=match.span(2),
                end=match.start(3) + len(match[3].rstrip()),
            )
        )
    return items


def mark(text: str, item: Item, done: bool, note: str = "") -> str:
    start, end = item.box
    return (
        text[:start] + ("x" if done else " ") + text[end : item.end] + (f" ({note})" if note else "") + text[item.end :]
    )


def room(items: Iterable[Item]) -> int:
    return max(0, MAX_PROPOSED - sum(item.proposed and not item.done for item in items))


def identity(title: str) -> str:
    """What two wordings of one item share."""
    words = re.findall(r"\w+", re.sub(r"https?://\S+|\(wontfix, run \d+\)", "", title.lower()))
    return " ".join(word for word in words if word not in ("a", "an", "the", "source", "proposed"))


def propose(text: str, titles: Iterable[str], run: int) -> tuple[str, list[str]]:
    """Add the titles that are new, while there is room. Returns the new text and those titles."""
    items = parse(text)
    known, added = {"", *(identity(item.title) for item in items)}, list[str]()
    for title in titles:
        if identity(title) not in known and len(added) < room(items):
            known.add(identity(title))
            added.append(title)
    if not added:
        return text, []
    lines = "\n".join(f"- [ ] {markdown.prose(title, 400)} (proposed in run {run})" for title in added)
    ends_in_list = bool(items) and not text[items[-1].end :].strip()
    return markdown.insert(text or "# Roadmap\n", len(text or "# Roadmap\n"), lines, 1 if ends_in_list else 2), added
