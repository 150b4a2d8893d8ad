"""What the loop needs from the layers above it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from ratchet.core.budget import Budget
from ratchet.core.events import Emit
from ratchet.core.history import History
from ratchet.core.messages import Assistant, Message
from ratchet.core.tool import Output, Tool


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()


class Provider(Protocol):
    @property
    def model(self) -> str: ...

    @property
    def context_window(self) -> int: ...

    def complete(self, request: Request, budget: Budget, emit: Emit) -> Assistant:
        """One whole reply. Charges `budget` for every attempt, and raises Stop when there can be none."""


class Compactor(Protocol):
    def fit(self, history: History, system: str, budget: Budget, overflowed: bool) -> None:
        """Make room for the next request. `overflowed` says that the service just refused this one."""


@dataclass(frozen=True)
class Question:
    """A call that needs a person's yes."""

    tool: str
    reason: str
    detail: str  # the command, the diff or the arguments


Answer = Literal["once", "always", "no"]
Approve = Callable[[Question], Answer]

# Looks at a finished step. What it returns is said to the model, and keeps the run going.
Advisor = Callable[[Assistant, Sequence[Output]], str | None]
