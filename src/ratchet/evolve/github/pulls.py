"""Ratchet's pull requests: finding that of a branch, and reading what happened to it."""

from datetime import datetime
from typing import TYPE_CHECKING

from ratchet.evolve.github.comments import COMMENT, FIRST_COMMENTS, Comment
from ratchet.evolve.github.connection import Data, Hosted, Page
from ratchet.evolve.github.people import ACTOR, Actor
from ratchet.notebook.book import Notebook
from ratchet.notebook.records import Record

if TYPE_CHECKING:
    from github.PullRequest import PullRequest

PULL = f"""
pullRequest(number: $number) {{
  number
  timelineItems(itemTypes: [CLOSED_EVENT], last: 1) {{ nodes {{ ... on ClosedEvent {{ createdAt actor {ACTOR} }} }} }}
  reviews(states: [APPROVED, CHANGES_REQUESTED, COMMENTED], last: 100) {{
    nodes {{
      {COMMENT} state submittedAt
      comments(first: 100) {{ nodes {{ {COMMENT} path line originalLine diffHunk }} }}
    }}
  }}
  {FIRST_COMMENTS}
}}"""


class LineComment(Comment, frozen=True):
    path: str
    line: int | None
    original_line: int | None
    diff_hunk: str


class Review(Comment, frozen=True):
    state: str
    submitted_at: datetime | None
    comments: Page[LineComment]


class Closing(Data, frozen=True):
    created_at: datetime
    actor: Actor | None


class Pull(Data, frozen=True):
    number: int
    timeline_items: Page[Closing]
    reviews: Page[Review]
    comments: Page[Comment]


def versions(record: Record, notebook: Notebook) -> list[Record]:
    """The runs that have waited on its branch, oldest first."""
    return [one for one in notebook.records if one.branch == record.branch]


def find(hosted: Hosted, record: Record, notebook: Notebook) -> "PullRequest | None":
    """One that closed before the first run on that branch belongs to an earlier branch of the same name."""
    newest = newest_of(hosted, record.branch)
    began = datetime.fromisoformat(versions(record, notebook)[0].time)
    if newest and newest.closed_at and newest.closed_at < began:
        return None
    return newest


def newest_of(hosted: Hosted, branch: str) -> "PullRequest | None":
    """The owner's name keeps out a fork's branch."""
    found = hosted.rest.get_pulls(state="all", head=f"{hosted.address.owner}:{branch}", direction="desc")
    return next(iter(found), None)


def read(hosted: Hosted, number: int) -> Pull:
    return hosted.read(PULL, Pull, number=number)
