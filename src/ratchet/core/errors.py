"""The exceptions that cross layers."""

from typing import Literal

Status = Literal["done", "limit", "refused", "error", "interrupted"]


class RatchetError(Exception):
    """A failure whose message names the cause for a person or a model. Shown without a traceback."""


class Stop(RatchetError):
    """Ends the run. Unlike other errors, it is not turned into a tool result."""

    status: Status = "error"


class LimitReached(Stop):
    status: Status = "limit"


class Refused(Stop):
    """The model, or its service's policy, declined the request. Another model may take it."""

    status: Status = "refused"


class Blocked(Refused):
    """The service stopped the work for what the model did. It must not be tried again, on any model."""


class ContextOverflow(Stop):
    """The service refused the request as too long."""
