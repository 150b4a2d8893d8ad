"""As much Markdown as the notebook needs: finding structure by position, and keeping prose from becoming structure."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ratchet.core.text import one_line

_OPENING = re.compile(r"^[ \t]*(`{3,}(?=[^`\n]*$)|~{3,}|<!--)|(<!--)", re.M)
_HEADING = re.compile(r"^ {0,3}(#{1,6})(?:[^\S\n]+|(?=[Ii]ssue|ISSUE))(.*)$", re.M)
_UNDERLINED = re.compile(r"(?:\A|^ *\n) {0,3}(?![-*+] |#+ )([^\s>|<\0].*)\n {0,3}(={3,}|-{3,}) *$", re.M)
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,})\s*")
MAX_DOUBTS = 10

Span = tuple[int, int]
Edit = tuple[Span, str]


@dataclass(frozen=True)
class Heading:
    level: int
    title: str
    title_at: int
    start: int
    end: int  # where its last line ends


class Page:
    """A file's text with its outline, and a way to say what is unclear in it."""

    def __init__(self, path: str, text: str, warn: Callable[[str], None] | None = None) -> None:
        self.path = path
        self.text = text
        self.outlined = outline(text)
        self._warn = warn
        self._doubts = 0

    def doubt(self, position: int, problem: str) -> None:
        self._doubts += 1
        if not self._warn or self._doubts > MAX_DOUBTS + 1:
            return
        if self._doubts > MAX_DOUBTS:
            problem = "more is unclear here, and perhaps elsewhere."
        self._warn(f"{self.path}, line {line_number(self.text, position)}: {problem}")

    def lines(self, start: int, stop: int) -> Iterator[re.Match[str]]:
        """The lines of the outline that are not blank."""
        return re.compile(r"^[^\S\n]*\S.*", re.M).finditer(self.outlined, start, stop)

    def next_line(self, position: int) -> int:
        return self.outlined.find("\n", position) + 1 or len(self.outlined)

    def excerpt(self, span: Span, edits: Iterable[Edit] = ()) -> str:
        start, stop = span
        inside = [((left - start, right - start), new) for (left, right), new in edits if start <= left <= stop]
        return plain(edited(self.text[start:stop], inside))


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
    found = []
    for match in _HEADING.finditer(outlined):
        title = re.sub(r"\s#+$", "", match[2].strip()).strip()
        title_at = match.start(2) + match[2].find(title)
        found.append(Heading(len(match[1]), title, title_at, start=match.start(), end=match.end()))
    hashes_from = next((heading.start for heading in found if heading.level > 1), len(outlined))
    for match in _UNDERLINED.finditer(outlined):
        if _is_underline(match, among_hashes=match.start() > hashes_from):
            level = 1 if match[2].startswith("=") else 2
            start = outlined.rfind("\n", 0, match.start(1)) + 1
            found.append(Heading(level, match[1].strip(), match.start(1), start=start, end=match.end()))
    return sorted(found, key=lambda heading: heading.start)


def _is_underline(match: re.Match[str], among_hashes: bool) -> bool:
    """People also type `---` right below a paragraph, and mean a rule."""
    title = match[1].strip()
    if title.endswith((".", "。", ":")):
        return False
    if len(match[2]) > 3 and abs(len(match[2]) - len(title)) <= 3:
        return True
    is_field = re.match(r"\W*\w+[*_]*[:：]", title)
    return not among_hashes and not is_field


def is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line))


def line_number(text: str, position: int) -> int:
    return len(re.findall(r"\r\n?|\n", text[:position])) + 1


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with each span replaced. An edit inside an earlier one is dropped."""
    pieces = []
    position = 0
    for (start, stop), new in sorted(edits):
        if start >= position:
            pieces += [text[position:start], new]
            position = stop
    return "".join(pieces) + text[position:]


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


def without_line(text: str, pattern: str) -> str:
    """Undo an `insert` of one line: the last that matches goes, with the gap that it would leave."""
    found = list(re.finditer(rf"(?<![^\r\n])[ \t]*{pattern}[ \t]*(\r\n|\r|\n|\Z)", text))
    if not found:
        return text
    line = found[-1]
    ending = line[1]
    before = text[: line.start()]
    after = text[line.end() :]
    if before.endswith(ending * 2) and (not after or after.startswith(ending)):
        before = before.removesuffix(ending)
    return before + after


def prose(text: str, limit: int = 2000) -> str:
    """One paragraph that can open no heading, list, fence, comment, link or HTML. Code spans stay."""
    parts = re.split(r"((?<![`\\])`[^`<|]+`(?!`))", one_line(text, limit))
    parts[::2] = [re.sub(r"([\\`<\[]|~(?=~))", r"\\\1", part) for part in parts[::2]]
    return re.sub(r"^(\d*)((?<=\d)[.)](?= )|(?<!\d)[#>*+=_|-])", r"\1\\\2", "".join(parts))


def unescaped(text: str) -> str:
    """What `prose` was given. It left code spans as they were."""
    return re.sub(r"\\([\\`<\[~.)#>*+=_|-])|(`[^`<|\n]+`)", r"\1\2", text)


def code(text: str) -> str:
    return "`" + one_line(text, 300).replace("`", "'") + "`"
