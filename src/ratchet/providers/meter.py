"""Charging for a reply while it arrives, so that a kill leaves no more than a moment's output uncounted."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from ratchet.core.budget import Budget
from ratchet.core.messages import Usage
from ratchet.providers.wire import Draft

BYTES_PER_TOKEN = 4
CHARGE_EVERY_SECONDS: float = 1


@dataclass
class Meter:
    """The bill for one attempt. Each charge is the difference from the last, so a correction may be negative."""

    budget: Budget
    price: Callable[[Usage], Usage]
    request_bytes: int
    previous: Usage  # of the service's last reply, which shows how much of this request is cached
    charged: Usage = field(default_factory=Usage)
    _charged_at: float = 0

    def charge(self, draft: Draft) -> None:
        self._move_to(self.price(self._count(draft)))

    def charge_if_due(self, draft: Draft) -> None:
        if time.monotonic() - self._charged_at >= CHARGE_EVERY_SECONDS:
            self.charge(draft)

    def refund(self) -> None:
        self._move_to(Usage())

    def _move_to(self, usage: Usage) -> None:
        self._charged_at = time.monotonic()
        if usage != self.charged:
            difference = usage - self.charged
            self.charged = usage
            self.budget.charge(difference)

    def _count(self, draft: Draft) -> Usage:
        """What the service reported, with an estimate for what it left out."""
        usage = draft.usage
        if not usage.input_tokens:
            sent = self.request_bytes // BYTES_PER_TOKEN
            usage = replace(usage, input_tokens=sent, cache_read_tokens=self._cached(sent))
        if not (draft.complete and usage.output_tokens):
            usage = replace(usage, output_tokens=max(usage.output_tokens, draft.received // BYTES_PER_TOKEN))
        return usage

    def _cached(self, sent: int) -> int:
        if self.previous.cache_read_tokens or self.previous.cache_write_tokens:
            return min(sent, self.previous.input_tokens)
        return 0
