"""Limits on steps, time, tokens and money."""

import math
import time
from dataclasses import dataclass, field

from ratchet.core.errors import LimitReached
from ratchet.core.messages import Usage
from ratchet.core.text import count


@dataclass
class Budget:
    """A child counts its own steps, but spends its parent's money, tokens and time too."""

    max_steps: float = math.inf
    max_seconds: float = math.inf
    max_tokens: float = math.inf
    max_cost: float = math.inf
    parent: "Budget | None" = None
    steps: int = 0
    cancelled: bool = False
    usage: Usage = field(default_factory=Usage)
    began: float = field(default_factory=time.monotonic)

    def begin_turn(self) -> None:
        """Steps and time are limits on one turn; money and tokens go on counting."""
        self.steps, self.began, self.cancelled = 0, time.monotonic(), False

    def charge(self, usage: Usage) -> None:
        self.usage += usage
        if self.parent:
            self.parent.charge(usage)

    @property
    def total(self) -> Usage:
        return self.parent.total if self.parent else self.usage

    @property
    def seconds_left(self) -> float:
        own = self.max_seconds - (time.monotonic() - self.began)
        return min(own, self.parent.seconds_left) if self.parent else own

    @property
    def share_used(self) -> float:
        """How far the nearest limit has been approached, from 0 to 1."""
        return max(
            self.steps / self.max_steps,
            (time.monotonic() - self.began) / self.max_seconds,
            self.usage.tokens / self.max_tokens,
            self.usage.spend / self.max_cost,
            self.parent.share_used if self.parent else 0,
        )

    def check(self) -> None:
        if self.cancelled:
            raise KeyboardInterrupt
        if self.usage.spend >= self.max_cost:
            counted = " (the price is unknown, so a million tokens count as $1)" if self.usage.unpriced_tokens else ""
            raise LimitReached(f"The cost limit of ${self.max_cost:.2f} was reached{counted}.")
        if self.usage.tokens >= self.max_tokens:
            raise LimitReached(f"The limit of {self.max_tokens:,.0f} tokens was reached.")
        if self.parent:
            self.parent.check()
        if self.seconds_left <= 0:
            raise LimitReached(f"The time limit of {self.max_seconds / 60:g} minutes was reached.")

    def take_step(self) -> None:
        if self.steps >= self.max_steps:
            raise LimitReached(f"The limit of {count(self.steps, 'step')} was reached.")
        self.check()
        self.steps += 1
