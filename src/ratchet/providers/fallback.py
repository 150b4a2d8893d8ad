"""Several models, each taking over for good when the one before cannot answer."""

import threading
from collections.abc import Sequence

from ratchet.config import Config
from ratchet.core.budget import Budget
from ratchet.core.events import Emit, Retrying
from ratchet.core.messages import Assistant
from ratchet.core.protocols import Request
from ratchet.providers.endpoints import resolve
from ratchet.providers.service import Service, Unavailable


class Fallback:
    def __init__(self, services: Sequence[Service]) -> None:
        self.services = list(services)

    @property
    def model(self) -> str:
        return self.services[0].model

    @property
    def context_window(self) -> int:
        return self.services[0].context_window

    def warm_up(self) -> None:
        """Load the SDK in the background, while a person types or tests run."""
        threading.Thread(target=lambda: self.services[0].client, daemon=True).start()

    def complete(self, request: Request, budget: Budget, emit: Emit) -> Assistant:
        while True:
            try:
                return self.services[0].complete(request, budget, emit)
            except Unavailable as error:
                if len(self.services) == 1:
                    raise
                del self.services[0]
                emit(Retrying(f"{error} Switching to {self.model}.", 0))


def connect(config: Config, model: str = "") -> Fallback:
    """The configured model, or `model`, with the configured fallbacks behind it. Calls nothing yet."""
    return Fallback([Service(resolve(config, name), config.agent) for name in (model, *config.agent.fallback)])
