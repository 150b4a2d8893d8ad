"""Which headings, list items and rows of the issues file are issues."""

import re
from dataclasses import dataclass, field, replace

from ratchet.notebook import cards, fields, lists, markdown, sections, tables, titles, words
from ratchet.notebook.cards import Card
from ratchet.notebook.markdown import Page
from ratchet.notebook.sections import Scope, Section

NUMBERED = re.compile(
    r"[*_]*(?:(issue|问题)\s*[#＃]?\s*(?:(\d{1,9})\b|N?(?=\s*[:：]))|[#＃](\d{1,9})\b|(\d{1,9})(?=[:：.)]\s))", re.I
)
_FILE_TITLE = re.compile(r"(?!.*:)(.*\b)?(issues|backlog|tracker|bugs|to-?do|tasks)\b.*|.*(问题|任务)(列表)?", re.I)
_HEADING_BOX = re.compile(rf"(?:{cards.BOX})?")
_STARTS_WITH_BOX = re.compile(rf"(?:[-*+]|\d+[.)]) *{cards.BOX}")
_TASK_LINE = re.compile(r"^ *(?:[-*+] |\d+[.)] |-?\[.?\]|.*\|)", re.M)
_WITHOUT_HEADING = re.compile(r"^[*_]{0,2}issue ?#?\d+[*_]{0,2}[:：]", re.I | re.M)
HOW = "An issue starts with `### Issue #N: Title`."


@dataclass
class _Headed:
    section: Section
    scope: Scope
    stop: int
    has_fields: bool


@dataclass
class Layout:
    page: Page
    cards: list[Card] = field(default_factory=list)  # in the order of the file
    _headed: list[_Headed] = field(default_factory=list)
    _groups: list[tuple[Section, Scope]] = field(default_factory=list)
    _current: _Headed | None = None

    @classmethod
    def of(cls, page: Page) -> "Layout":
        layout = cls(page)
        layout._group(sections.tree(page), Scope())
        found = [layout._card(one) for one in layout._headed]
        headed = {name for card in found for name in number_and_title(card) if name}
        for section, scope in layout._groups:
            found += [card for card in layout._listed(section, scope) if not _is_index_entry(card, headed)]
        layout.cards = sorted(found, key=lambda card: card.start)
        starts = {card.start for card in found}
        for line in _WITHOUT_HEADING.finditer(page.outlined):
            if line.start() not in starts:
                page.doubt(line.start(), f"this line is no heading, so it starts no issue. {HOW}")
        return layout

    def _group(self, section: Section, scope: Scope) -> None:
        self._current = None
        self._groups.append((section, scope))
        self._visit_children(section, scope)

    def _visit_children(self, parent: Section, scope: Scope) -> None:
        for section in parent.children:
            if self._current and self._is_part(section, self._current):
                self._current.stop = section.stop
                self._visit_children(section, scope)
            elif self._is_certain(section) or self._is_issue(section, parent, scope):
                self._check_level(section)
                has_fields = bool(fields.leading(self.page, section.heading.end, section.stop))
                self._current = _Headed(section, scope, stop=section.stop, has_fields=has_fields)
                self._headed.append(self._current)
                self._visit_children(section, scope)
            elif self._is_label(section) or section.heading.level == 1:
                self._group(section, section.scope(scope))
            else:
                self._group(section, replace(section.scope(scope), context=self._introduction(section)))

    def _introduction(self, section: Section) -> str:
        heading = section.heading
        first_task = _TASK_LINE.search(self.page.outlined, heading.end, section.stop)
        return cards.part_of(
            self.page, heading.title, (heading.end, first_task.start() if first_task else section.stop)
        )

    def _is_certain(self, section: Section) -> bool:
        """Whether it is called an issue, or has fields."""
        match = NUMBERED.match(_title(self.page, section).text)
        return bool(match and (match[1] or match[3])) or bool(
            fields.leading(self.page, section.heading.end, section.stop)
        )

    def _is_part(self, section: Section, issue: _Headed) -> bool:
        heading = section.heading
        deeper = heading.level - issue.section.heading.level
        if words.is_part(heading.title):
            if deeper < 0:
                return bool(section.own_text(self.page)) and not words.is_aside(heading.title)
            return deeper > 0 or not self._is_filed_alike(section, issue)
        if deeper <= 0 or self._is_certain(section):
            return False
        after_rule = markdown.is_rule(self._line_before(heading.start))
        return not after_rule and not (section.children and any(map(self._is_certain, section.walk())))

    def _is_filed_alike(self, section: Section, issue: _Headed) -> bool:
        """An issue may be called "Logs". It shows by having a number, or fields as the issue before it has."""
        own = fields.leading(self.page, section.heading.end, section.stop)
        is_known = any(words.is_status(one.value) or words.is_priority(one.value) for one in own.values())
        return bool(NUMBERED.match(section.heading.title) or (is_known and issue.has_fields))

    def _line_before(self, position: int) -> str:
        return self.page.outlined[max(0, position - 200) : position].rstrip().rpartition("\n")[2]

    def _is_label(self, section: Section) -> bool:
        title = section.heading.title
        return words.is_group(title) or words.is_aside(title)

    def _is_issue(self, section: Section, parent: Section, scope: Scope) -> bool:
        """For a heading with no number and no fields."""
        title = section.heading.title
        if scope.aside or self._is_label(section):
            return False
        if any(self._is_certain(below) for below in section.walk() if not words.is_part(below.heading.title)):
            return False
        is_first = section is parent.children[0] and section.heading.level == 1
        if is_first and _FILE_TITLE.fullmatch(title):
            return False
        if any(words.is_part(child.heading.title) for child in section.children[:1]):
            return not (is_first and words.is_aside(section.children[0].heading.title))
        text = section.own_text(self.page)
        if is_first and (section.names_file or not text or section.children):
            return False
        if _STARTS_WITH_BOX.match(text):
            return False
        if section.children and _FILE_TITLE.fullmatch(title):
            return False
        if re.search(r"\b(issues|bugs|tasks)$", title, re.I) and _TASK_LINE.match(text):
            return False
        if not text:
            return not section.children
        return len(section.children) < 2 or any(words.is_part(child.heading.title) for child in section.children)

    def _check_level(self, section: Section) -> None:
        above, scope = self._groups[-1]
        is_sibling = above.heading.level == section.heading.level and above.stop == section.heading.start
        if is_sibling and scope.name == above.heading.title and scope.state != "open" and not above.own_text(self.page):
            self.page.doubt(section.heading.start, f"this heading needs one more # to stand under {scope.name!r}.")

    def _card(self, headed: _Headed) -> Card:
        heading = headed.section.heading
        content = self.page.outlined[heading.end : headed.stop].rstrip()
        before_last, _, last = content.rpartition("\n")
        if markdown.is_rule(last):
            content = before_last.rstrip()
        end = self.page.next_line(heading.end + len(content))
        return Card(
            form="heading",
            start=heading.start,
            title=_title(self.page, headed.section),
            body=(self.page.next_line(heading.end), end),
            scope=headed.scope,
            reply_at=end,
            level=heading.level,
            box=cards.box_of(_box(self.page, headed.section)),
            fields=fields.read(self.page, heading.end, headed.stop),
        )

    def _listed(self, section: Section, scope: Scope) -> list[Card]:
        """The issues in a group's own text."""
        heading = section.heading
        listed = lists.read(self.page, heading.end, section.stop, scope)
        # Above issues that have headings, plain bullets are more often advice on filing them.
        is_labelled = heading.level > 1 and words.is_group(heading.title)
        bullets_count = not scope.aside and (is_labelled or not self._headed)
        has_boxes = any(card.box for card in listed.cards)
        found: list[Card] = []
        passed_over = []
        for card in listed.cards:
            if card.box or card.children or has_boxes or bullets_count:
                found += card.walk()
            else:
                passed_over.append(card.start)
        if scope.aside:
            return found
        found += tables.read(self.page, heading.end, section.stop, scope)
        if scope.state == "open":
            if passed_over:
                self.page.doubt(passed_over[0], f"beside headings, a list item needs `[ ]` to be an issue. {HOW}")
            self._check_prose(section, listed.loose, found)
        return found

    def _check_prose(self, section: Section, loose: list[re.Match[str]], found: list[Card]) -> None:
        """Text that leads up to issues is an introduction. Any other belongs to nothing."""
        introduces = section.children or (section.heading.level <= 1 and self._headed)
        first_issue = min((card.start for card in found), default=section.stop if introduces else -1)
        for line in loose:
            is_markup = "|" in line[0] or line[0].lstrip().startswith(("<", "> **Ratchet, run"))
            is_prose = not is_markup and not words.says_nothing(line[0]) and not _WITHOUT_HEADING.match(line[0])
            if is_prose and line.start() > first_issue:
                self.page.doubt(line.start(), f"this text belongs to no issue. {HOW}")
                return


def _is_index_entry(card: Card, headed: set[int | str]) -> bool:
    """Whether it only repeats the number or title of an issue that has a heading."""
    number, title = number_and_title(card)
    if card.form == "row":
        return (number or title) in headed
    return number in headed and title in headed


def _box(page: Page, section: Section) -> re.Match[str]:
    match = _HEADING_BOX.match(page.outlined, section.heading.title_at)
    assert match  # the box is optional
    return match


def _title(page: Page, section: Section) -> titles.Title:
    start = _box(page, section).end()
    return titles.read(section.heading.title[start - section.heading.title_at :], start)


def number_and_title(card: Card) -> tuple[int | None, str]:
    title = card.title.text
    number = card.fields["number"].value if "number" in card.fields else None
    if numbered := NUMBERED.match(title):
        number = numbered[2] or numbered[3] or numbered[4]
        title = title[numbered.end() :].lstrip(":：.)-–—* \u3000")
    title = markdown.plain(title)
    if card.form == "heading" or title.count("**") < 2 or re.fullmatch(r"\*\*[^*]+\*\*", title):
        title = title.removeprefix("**").removesuffix("**")
    return int(number) if number else None, title or f"Issue {number or ''}".strip()
