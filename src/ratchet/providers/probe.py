"""Finding out whether a model can be used, before any work depends on it."""

from ratchet.core.budget import Budget
from ratchet.core.events import ignore
from ratchet.core.messages import User
from ratchet.core.protocols import Provider, Request
from ratchet.core.tool import tool
from ratchet.providers.service import PROBE_SECONDS, Service
from ratchet.providers.transport import Sdk


def calls_a_tool(provider: Provider, budget: Budget) -> bool:
    """One small request."""

    def ready() -> str:
        """Say that you are ready."""
        return ""

    request = Request("Call the tool.", [User("Call ready.")], [tool(ready)])
    return bool(provider.complete(request, budget, ignore).calls)


def check(service: Service, budget: Budget) -> None:
    """Raises if the service refuses the key or the model's name. It pays for a request only if it must."""
    if not Sdk(service.endpoint).has_model(service.model, PROBE_SECONDS):
        calls_a_tool(service, budget)
