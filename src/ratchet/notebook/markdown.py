"""As much Markdown as the notebook needs: finding structure by position, and keeping prose from becoming structure."""

import re
from dataclasses import dataclass

from ratchet.core.text import one_line

_OPENING = re.compile(r"^[ \t]*(`{3,}(?=[^`\n]*$)|~{3,}|<!--)|(<!--)", re.M)
_HEADING = re.compile(r"^ {0,3}(#{1,6})(?:[^\S\n]+|(?=[Ii]ssue|ISSUE))(.*)$", re.M)


@dataclass(frozen=True)
class Heading:
    level: int
    title: str
    start: int
    end: int  # where its line ends


def outline(text: str) -> str:
    """A copy of the same length, with LF line ends and plain spaces, and with comments and fenced code blanked."""
    text = text.replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", "\n").replace("\xa0", " ")
    pieces, position, unclosed = [], 0, set()
    while opening := _OPENING.search(text, position):
        mark, end = opening[1] or opening[2], -1
        if opening[2]:  # within a line, a comment ends on that line
            closing = re.compile(r"[^\n]{0,1000}?-->").match(text, opening.end())
            end = closing.end() if closing else -1
        elif mark not in unclosed:
            closer = "-->" if mark == "<!--" else rf"^[ \t]*{mark}{mark[0]}*[ \t]*$"
            if closing := re.compile(closer, re.M).search(text, opening.end()):
                end = closing.end()
            else:
                unclosed.add(mark)  # a slip of the pen must not hide the rest of the file
        if end < 0:
            pieces.append(text[position : opening.end()])
            position = opening.end()
        else:
            filler = " " if mark == "<!--" else "\0"  # code is content; a comment is not
            pieces += [text[position : opening.start()], re.sub(r"[^\n]", filler, text[opening.start() : end])]
            position = end
    return "".join(pieces) + text[position:]


def headings(outlined: str) -> list[Heading]:
    return [
        Heading(len(match[1]), re.sub(r"\s#+$", "", match[2].strip()).strip(), match.start(), match.end())
        for match in _HEADING.finditer(outlined)
    ]


def line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def plain(text: str) -> str:
    """A slice of a file, as the model or a page should see it."""
    return re.sub(r"\r\n?", "\n", text).encode(errors="replace").decode().strip("\n \t\ufeff")


def insert(text: str, position: int, block: str, gap: int = 2) -> str:
    """Put `block` at `position`, in the file's own line ends, `gap` line ends after the text before it."""
    ending = found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"
    before, after = text[:position], text[position:]
    trailing = before[len(before.rstrip()) :]
    missing = max(0, gap - len(re.findall(r"\r\n|\r|\n", trailing))) if before.strip("\ufeff \t\r\n") else 0
    apart = ending if gap > 1 and after and not re.match(r"[ \t]*[\r\n]", after) else ""
    return before + ending * missing + block.replace("\n", ending) + ending + apart + after


def prose(text: str, limit: int = 2000) -> str:
    """One paragraph that can open no heading, list, fence, comment, link or HTML. Code spans stay."""
    parts = re.split(r"((?<![`\\])`[^`<|]+`(?!`))", one_line(text, limit))
    parts[::2] = [re.sub(r"([\\`<\[]|~(?=~))", r"\\\1", part) for part in parts[::2]]
    return re.sub(r"^(\d*)((?<=\d)[.)](?= )|(?<!\d)[#>*+=_|-])", r"\1\\\2", "".join(parts))


def unescaped(text: str) -> str:
    return re.sub(r"\\([\\`<\[~.)#>*+=_|-])", r"\1", text)


def code(text: str) -> str:
    return "`" + one_line(text, 300).replace("`", "'") + "`"
