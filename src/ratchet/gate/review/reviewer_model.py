"""Which model reviews: the one that `reviewer_model` names, or else the author's."""

from ratchet.config import Config
from ratchet.core.budget import Budget
from ratchet.core.errors import LimitReached, RatchetError
from ratchet.core.protocols import Provider
from ratchet.providers import probe
from ratchet.providers.endpoints import resolve
from ratchet.providers.fallback import connect
from ratchet.providers.service import Service


def choose(config: Config, author: Provider) -> Provider:
    if name := config.evolve.reviewer_model:
        return connect(config, name)
    return author


def alone(config: Config) -> Service:
    """Without the fallbacks, which would cover for a wrong name or key."""
    return Service(resolve(config, config.evolve.reviewer_model), config.agent)


def check(config: Config, budget: Budget) -> None:
    """Raises if the named model could not review, so that no author's work is paid for in vain."""
    if not (name := config.evolve.reviewer_model):
        return
    try:
        probe.check(alone(config), budget)
    except LimitReached:
        raise
    except RatchetError as error:
        raise RatchetError(f"The reviewer_model {name!r} cannot be used. {error}") from None
