"""A comment under an issue or a pull request: whose it is, and whether it asks for anything."""

import re
from datetime import datetime

from ratchet.evolve.github.connection import PAGE_INFO, Data, Hosted, Page, joined
from ratchet.evolve.github.people import ACTOR, Actor, CrowdError, Maintainers

COMMENT = f"id body createdAt lastEditedAt isMinimized viewerDidAuthor authorAssociation author {ACTOR}"
FIRST_COMMENTS = f"comments(first: 100) {{ nodes {{ {COMMENT} }} {PAGE_INFO} }}"
MAX_PAGES = 5
WORKFLOWS = Actor("Bot", "github-actions")
# These grant nothing, and their lack denies nothing: GitHub hides a private member of the organization.
TIES = ("OWNER", "MEMBER", "COLLABORATOR")
_OWN = re.compile(r"\*\*Ratchet, run (\d{1,9}) \(")
_PRAISE = re.compile(
    "thanks?|thx|ty|cheers|lgtm|sgtm|good|great|nice|fine|perfect|awesome|excellent|cool|done|ok|okay|ship|approved|"
    "merging|cc|谢谢|感谢|多谢|好的"
)
_FILLER = re.compile(
    "a|again|catch|for|is|it|job|looks?|lot|many|me|much|now|ratchet|s|so|sounds?|that|this|to|very|well|work|you"
)
# Quotations, mentions and emoji.
_NOT_WORDS = re.compile(r"^>.*|(?<!`)@[\w/-]+|:(?:\+1|thumbsup|tada|heart|rocket|shipit|pray):|\+1\b", re.M)
_DISLIKE = re.compile(r"[?？👎❌]|```")


class Comment(Data, frozen=True):
    id: str
    body: str
    created_at: datetime
    last_edited_at: datetime | None
    is_minimized: bool
    viewer_did_author: bool
    author_association: str
    author: Actor | None

    @property
    def login(self) -> str:
        return self.author.login if self.author else "ghost"

    def ratchets_run(self, maintainers: Maintainers) -> int | None:
        """The run that wrote it, if Ratchet did.

        The opening words alone prove nothing. Nor does the author alone: with a personal token, Ratchet writes under a
        maintainer's name.
        """
        if not (opening := _OWN.match(self.body)):
            return None
        if self.viewer_did_author or self.author == WORKFLOWS or self._has_rights(maintainers):
            return int(opening[1])
        return None

    def is_maintainers(self, maintainers: Maintainers) -> bool:
        """One that has been hidden is taken back."""
        return not self.is_minimized and not _OWN.match(self.body) and self._has_rights(maintainers)

    def _has_rights(self, maintainers: Maintainers) -> bool:
        return maintainers.include(self.author, passer_by=self.author_association not in TIES)


class _Commented(Data, frozen=True):
    comments: Page[Comment]


def read_on(hosted: Hosted, field: str, number: int, first: Page[Comment]) -> list[Comment]:
    """All the comments of an `issue` or a `pullRequest`, oldest first, so that new ones push none out of sight."""
    page = f"comments(first: 100, after: $after) {{ nodes {{ {COMMENT} }} {PAGE_INFO} }}"

    def fetch(after: str | None) -> Page[Comment]:
        return hosted.read(f"{field}(number: $number) {{ {page} }}", _Commented, number=number, after=after).comments

    found = joined(first, fetch, MAX_PAGES)
    if found.page_info.has_next_page:
        raise CrowdError(f"it has over {len(found.nodes)} comments")
    return list(found)


def is_courtesy(text: str) -> bool:
    """Whether it only thanks or approves."""
    said = _NOT_WORDS.sub("", text.lower())
    words = re.findall(r"\w+", said)
    if _DISLIKE.search(said) or not all(_PRAISE.fullmatch(word) or _FILLER.fullmatch(word) for word in words):
        return False
    return not words or any(map(_PRAISE.fullmatch, words))


def as_data(text: str) -> str:
    """It can close no tag of the prompt."""
    return text.replace("</", "<\u200b/")
