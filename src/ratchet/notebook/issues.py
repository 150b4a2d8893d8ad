"""scripts/issues.md: the work that people file."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ratchet.notebook import markdown
from ratchet.notebook.markdown import Heading

PATH = "scripts/issues.md"
FIELDS = {"status": "status", "state": "status", "状态": "status", "priority": "priority", "优先级": "priority"}
FIELDS |= {"labels": "labels", "label": "labels", "tags": "labels", "标签": "labels"}
OPEN = r"open|todo|to do|new|pending|partial|reopen|in.progress|wip|doing|待处理|未完成|进行中|部分|$"
CLOSED = (
    r"done|close|fixed|resolved|complete|won.?t.?fix|duplicate|invalid|cancel|已完成|完成|已关闭|已解决|不修复|不处理"
)
PRIORITIES = {0: r"critical|urgent|highest|p0|紧急", 1: r"high|p1|高", 2: r"med|normal|p2|中|$", 3: r"low|p3|低"}
CHINESE = {"done": "已完成", "wontfix": "不修复", "open": "待处理"}

_NUMBERED = re.compile(
    r"[*_]*(?:(issue|问题)\s*[#＃]?\s*(?:(\d{1,9})\b|N?(?=\s*[:：]))|[#＃](\d{1,9})\b|(\d{1,9})(?=[:：.)]\s))", re.I
)
_FIELD = re.compile(
    r"[ \t]*(?:[-*+][ \t]+)?[*_]*([^\s*_:：#>][^*_:：\n]{0,19}?)[*_ \t]*[:：][*_`\t \u00a0\u3000]*([^\n]*)"
)
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,})\s*")
_TITLE = re.compile(
    r"(?!.*:)(.*\b)?(issues|backlog|tracker)\b.*|open|closed|done|todo|tasks|.*(问题列表|任务列表)|问题", re.I
)
_REPLY = re.compile(r"^> \*\*Ratchet, run \d+.*\n?", re.M)


@dataclass(frozen=True)
class Issue:
    number: int | None
    title: str
    status: str  # as typed
    open: bool
    priority: int  # 0 is the most urgent
    labels: str
    body: str
    fields_at: int  # where a missing status line belongs
    status_at: tuple[int, int] | None
    end: int
    chinese: bool

    @property
    def wording(self) -> str:
        """What a person wrote: everything but the status and Ratchet's replies."""
        return " ".join(f"{self.number} {self.title} {self.priority} {self.labels} {_REPLY.sub('', self.body)}".split())


def parse(text: str, warn: Callable[[str], None] = lambda message: None) -> list[Issue]:
    outlined = markdown.outline(text)
    found = markdown.headings(outlined)
    stops = [*(heading.start for heading in found[1:]), len(text)]
    fields = [_fields(outlined, heading.end, stop) for heading, stop in zip(found, stops, strict=False)]
    certain = [bool(one) or _is_named(heading) for heading, one in zip(found, fields, strict=True)]
    usual_level = min((heading.level for heading, sure in zip(found, certain, strict=True) if sure), default=0)
    spans: list[list[int]] = []  # each issue's heading, and where its text stops
    inside = False
    for index, heading in enumerate(found):
        depth = heading.level - found[spans[-1][0]].level if inside else 0
        deeper_next = index + 1 < len(found) and found[index + 1].level > heading.level
        only_groups = deeper_next and not outlined[heading.end : stops[index]].strip()
        section = heading.level < max(2, usual_level) or only_groups or bool(_TITLE.fullmatch(heading.title))
        previous_line = outlined[found[index - 1].end if index else 0 : heading.start].rstrip().rpartition("\n")[2]
        numbered = bool(_NUMBERED.match(heading.title)) and depth <= 0
        if certain[index] or (not section and (numbered or not inside or _RULE.fullmatch(previous_line))):
            spans.append([index, stops[index]])
            inside = True
        elif inside := inside and not (depth < 0 and section):
            spans[-1][1] = stops[index]
    if not spans and (stray := re.search(r"^\W*(issue\s*#?\d|status\W*:)", outlined, re.I | re.M)):
        warn(f"{PATH}, line {markdown.line_number(text, stray.end())}: an issue starts with `### Issue #N: Title`.")
    return [_issue(text, outlined, found[index], fields[index], stop, warn) for index, stop in spans]


def _is_named(heading: Heading) -> bool:
    match = _NUMBERED.match(heading.title)
    return bool(match and (match[1] or match[3]))


def _fields(outlined: str, position: int, stop: int) -> dict[str, re.Match[str]]:
    """The `Name: value` lines that follow a heading. Names that Ratchet does not know are passed over."""
    fields: dict[str, re.Match[str]] = {}
    blank = re.compile(r"\s*\n")
    while (gap := blank.match(outlined, position, stop)) and (match := _FIELD.match(outlined, gap.end(), stop)):
        if name := FIELDS.get(match[1].strip().lower()):
            fields.setdefault(name, match)
        position = match.end()
    return fields


def _issue(
    text: str, outlined: str, heading: Heading, fields: dict[str, re.Match[str]], stop: int, warn: Callable[[str], None]
) -> Issue:
    values = {name: match[2].strip().rstrip("*_` ") for name, match in fields.items()}
    status, stated = (re.sub(r"^\W+", "", values.get(name, "").lower()) for name in ("status", "priority"))
    is_open = bool(re.match(OPEN, status))
    priority = next((rank for rank, words in PRIORITIES.items() if re.match(words, stated)), None)
    if not is_open and not re.match(CLOSED, status):
        line = markdown.line_number(text, fields["status"].start())
        warn(f"{PATH}, line {line}: the status {values['status']!r} is neither open nor done, so the issue waits.")
    if is_open and priority is None:
        line = markdown.line_number(text, fields["priority"].start())
        warn(f"{PATH}, line {line}: the priority {values['priority']!r} is not high, medium or low; medium is used.")
    numbered = _NUMBERED.match(heading.title)
    number = numbered and (numbered[2] or numbered[3] or numbered[4])
    title = heading.title[numbered.end() :].lstrip(":：.)-–—* \u3000") if numbered else heading.title
    content = outlined[heading.start : stop].rstrip()
    if _RULE.fullmatch(content.rpartition("\n")[2]):
        content = content.rpartition("\n")[0].rstrip()
    end = _next_line(outlined, heading.start + len(content))
    fields_at = position = _next_line(outlined, heading.end)
    body = []
    for match in sorted(fields.values(), key=re.Match.start):
        body.append(text[position : match.start()])
        position = match.end()
    return Issue(
        number=int(number) if number else None,
        title=markdown.plain(title).removeprefix("**").removesuffix("**") or f"Issue {number or ''}".strip(),
        status=markdown.plain(values.get("status") or "open"),
        open=is_open,
        priority=2 if priority is None else priority,
        labels=markdown.plain(values.get("labels", "")),
        body=markdown.plain("".join(body) + text[position:end]),
        fields_at=fields_at,
        status_at=_value_span(fields["status"], values["status"]) if "status" in fields else None,
        end=end,
        chinese=any(not match[1].isascii() for match in fields.values()),
    )


def _value_span(field: re.Match[str], value: str) -> tuple[int, int]:
    start = field.start(2) if value else field.start() + len(field[0].rstrip())
    return start, start + len(value)


def _next_line(outlined: str, position: int) -> int:
    return outlined.find("\n", position) + 1 or len(outlined)


def answer(text: str, issue: Issue, run: int, label: str, reply: str, status: str | None) -> str:
    """Put a reply under the issue, and set its status if one is given."""
    text = markdown.insert(text, issue.end, f"> **Ratchet, run {run} ({label}):** {markdown.prose(reply)}")
    if not status:
        return text
    word = CHINESE[status] if issue.chinese else status
    if issue.status_at:
        start, end = issue.status_at
        return text[:start] + " " * (start == end) + word + text[end:]
    return markdown.insert(text, issue.fields_at, f"{'状态' if issue.chinese else 'Status'}: {word}", gap=1)


def add(text: str, title: str, body: str) -> tuple[str, int]:
    """File an issue at the end. Returns the new text and the issue's number."""
    number = max((issue.number or 0 for issue in parse(text)), default=0) + 1
    quoted = "".join(f"\n> {markdown.prose(line)}" for line in body.splitlines() if line.strip())
    block = f"### Issue #{number}: {markdown.prose(title, 200)}\nStatus: open\n{quoted}".rstrip()
    return markdown.insert(text, len(text), block), number
