"""What a chat service must offer. Another service is one more file that does."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from ratchet.core.protocols import Question


class Incoming(Struct, frozen=True):
    id: str  # the same when the service delivers it again
    chat: str
    user: str
    text: str


# Given who pressed a button, for which question, and whether it was Approve; returns what to show them.
Decide = Callable[[str, str, bool], str]


class Channel(Protocol):
    def listen(self, on_message: Callable[[Incoming], None], on_decision: Decide) -> None:
        """Block, and deliver events. Both callbacks return at once."""

    def send(self, chat: str, text: str) -> None:
        """Post plain text."""

    def ask(self, chat: str, question_id: str, question: Question) -> None:
        """Post the question with Approve and Deny buttons."""
