"""The exceptions that cross layers."""

from typing import Literal

Status = Literal["done", "limit", "error", "interrupted"]


class RatchetError(Exception):
    """A failure whose message names the cause for a person or a model. Shown without a traceback."""


class Stop(RatchetError):
    """Ends the run. Unlike other errors, it is not turned into a tool result."""

    status: Status = "error"


class LimitReached(Stop):
    status: Status = "limit"


class ContextOverflow(Stop):
    """The service refused the request as too long."""
