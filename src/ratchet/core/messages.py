"""A conversation, in a form that belongs to no provider."""

from typing import Any, Literal

from msgspec import Struct

# Where a price is unknown, a cap of one dollar allows this many tokens.
TOKENS_PER_DOLLAR = 1_000_000


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str  # JSON as the model sent it, which may be broken


class Reasoning(Struct, frozen=True):
    """What a service wants back unchanged. Only the protocol and model that made it replay it."""

    origin: str
    data: Any
    binding: int = 0  # a checksum of the request that it answered, for services that verify it


class Entry(Struct, frozen=True, tag_field="type", omit_defaults=True):
    """A line of a saved conversation."""


class User(Entry, tag="user", frozen=True):
    text: str
    author: Literal["person", "harness"] = "person"


class Assistant(Entry, tag="assistant", frozen=True):
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: Reasoning | None = None
    cut_off: bool = False


class ToolResult(Entry, tag="tool", frozen=True):
    call_id: str
    text: str
    failed: bool = False


Message = User | Assistant | ToolResult


class Usage(Struct, frozen=True):
    input_tokens: int = 0  # cached ones included
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float = 0.0
    unpriced_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(getattr(self, name) + getattr(other, name) for name in self.__struct_fields__))

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def spend(self) -> float:
        """What counts against a money cap."""
        return self.cost + self.unpriced_tokens / TOKENS_PER_DOLLAR

    @property
    def price(self) -> str:
        if self.unpriced_tokens and not self.cost:
            return "price unknown"
        return f"${self.cost:.4f}" if 0 < self.cost < 0.01 else f"${self.cost:.2f}"
