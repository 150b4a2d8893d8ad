"""One model behind its maker's SDK: streaming, retries and the bill."""

import gc
import importlib
import re
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, cached_property
from types import ModuleType
from typing import Any

import msgspec

from ratchet.config import AgentSettings
from ratchet.core.budget import Budget
from ratchet.core.errors import ContextOverflow, Stop
from ratchet.core.events import Emit, Replied, Retrying, TextDelta
from ratchet.core.messages import Assistant, Usage
from ratchet.core.protocols import Request
from ratchet.core.text import one_line
from ratchet.providers import prices
from ratchet.providers.chat import Chat
from ratchet.providers.endpoints import Endpoint
from ratchet.providers.messages import Messages
from ratchet.providers.meter import Meter
from ratchet.providers.responses import Responses
from ratchet.providers.wire import Adapter, Draft, Json, StreamFailed

ADAPTERS: dict[str, type[Adapter]] = {"anthropic": Messages, "responses": Responses, "chat": Chat}
WAITS: tuple[float, ...] = (0.5, 1, 2, 6, 15)  # seconds before each retry
LONGEST_WAIT = 120
IDLE_SECONDS: float = 300
REPLY_SECONDS = 1800
UNKNOWN_WINDOW = 128_000
OVERFLOW = (
    r"context.length|context.window|context.size|prompt is too long|input is too long|too many tokens"
    r"|maximum (prompt length|number of tokens)|token count.* exceeds|exceeds? (the )?max(imum)? (token|length)"
    r"|request.too.large|reduce the length|token limit"
)
SPENT = r"insufficient.(quota|balance)|credit balance|billing.(hard|error)|exceeded your current quota"


class Unavailable(Stop):
    """This service cannot answer; another might."""


@cache
def load_sdk(name: str) -> ModuleType:
    """An SDK is many long-lived objects. Collecting while they are made, and later, only wastes time."""
    gc.disable()
    try:
        with _lazy_imports(name):
            return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _lazy_imports(package: str) -> Iterator[None]:
    """Most of an SDK is types that Ratchet never touches. From Python 3.15, they need not be loaded."""
    with ExitStack() as restore:
        if sys.version_info >= (3, 15):
            restore.callback(sys.set_lazy_imports_filter, sys.get_lazy_imports_filter())
            restore.callback(sys.set_lazy_imports, sys.get_lazy_imports())
            sys.set_lazy_imports_filter(lambda importer, *_: (importer or "").partition(".")[0] == package)
            sys.set_lazy_imports("all")
        yield


class Service:
    def __init__(self, endpoint: Endpoint, settings: AgentSettings) -> None:
        self.endpoint, self.model = endpoint, endpoint.model
        self._adapter = ADAPTERS[endpoint.protocol](endpoint, settings)
        self._window = settings.context_window
        self._prices = settings.prices
        self._last_usage = Usage()

    @property
    def context_window(self) -> int:
        return self._window or prices.context_window(self.model, self.endpoint.price_list) or UNKNOWN_WINDOW

    @cached_property
    def client(self) -> Any:
        sdk = load_sdk(self._adapter.sdk)
        make = sdk.OpenAI if self._adapter.sdk == "openai" else sdk.Anthropic
        return make(api_key=self.endpoint.key, base_url=self.endpoint.url, max_retries=0)

    def complete(self, request: Request, budget: Budget, emit: Emit) -> Assistant:
        body = msgspec.json.encode(self._adapter.body(request))
        waits = iter(WAITS)
        while True:
            try:
                return self._attempt(body, budget, emit)
            except Stop:
                raise
            except Exception as error:
                reason, asked = self._diagnose(error)
            budget.check()
            wait = next(waits, None)
            if wait is None or (wait := asked or wait) > min(LONGEST_WAIT, budget.seconds_left):
                raise Unavailable(reason)
            emit(Retrying(reason, wait))
            time.sleep(wait)

    def _attempt(self, body: bytes, budget: Budget, emit: Emit) -> Assistant:
        began = time.monotonic()
        draft = Draft(lambda text: emit(TextDelta(text)))
        meter = Meter(budget, self._priced, request_bytes=len(body), previous=self._last_usage)
        meter.charge(draft)
        try:
            with closing(self._events(body, budget, lambda: meter.charge_if_due(draft))) as events:
                self._adapter.read(events, draft)
        except BaseException as error:
            if draft.received or draft.usage.tokens or _may_be_billed(error):
                meter.charge(draft)
            else:
                meter.refund()
            raise
        meter.charge(draft)
        if not draft.complete:
            raise StreamFailed("The reply ended early.")
        self._last_usage = meter.charged
        reply = draft.reply()
        emit(Replied(self.model, reply.text, meter.charged, budget.total, time.monotonic() - began))
        return reply

    def _priced(self, usage: Usage) -> Usage:
        return prices.priced(usage, self.endpoint, self._prices)

    def _events(self, body: bytes, budget: Budget, progress: Callable[[], None]) -> Generator[Json, None, None]:
        allowed = max(0.1, min(REPLY_SECONDS, budget.seconds_left))
        deadline = time.monotonic() + allowed
        # The typed methods walk the whole history and build a model for each chunk; `post` does neither.
        with self.client.post(
            self._adapter.path,
            content=body,
            cast_to=object,
            options={"timeout": min(IDLE_SECONDS, allowed), "security": {"bearer_auth": True}},
            stream=True,
            stream_cls=load_sdk(self._adapter.sdk).Stream[object],
        ) as stream:
            for event in stream:
                if time.monotonic() > deadline:
                    raise TimeoutError("The reply took too long.")
                yield event
                progress()

    def _diagnose(self, error: Exception) -> tuple[str, float]:
        """Why an attempt failed and how long the service asks us to wait. Raises if trying again cannot help."""
        status = getattr(error, "status_code", 200)
        body = getattr(error, "body", None)
        detail = body.get("error", body) if isinstance(body, dict) else None
        message = one_line(str(detail.get("message") or error if isinstance(detail, dict) else error), 400)
        where = f"{self.endpoint.provider} ({self.endpoint.url})"
        reason = f"{where} answered {status}: {message}" if status != 200 else f"{where}: {message}"
        if status == 413 or (status not in (401, 402, 429) and re.search(OVERFLOW, f"{error} {body}", re.I)):
            raise ContextOverflow(reason)
        if (400 <= status < 500 and status not in (408, 409, 429)) or re.search(SPENT, f"{error} {body}", re.I):
            raise Unavailable(reason)
        asked = error.response.headers.get("retry-after", "") if hasattr(error, "response") else ""
        return reason, float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 0


def _may_be_billed(error: BaseException) -> bool:
    """Before any output: a service does not bill what it turned down or never got, but may bill what we gave up on."""
    import httpx2

    gave_up = (TimeoutError, httpx2.ReadTimeout)
    return not isinstance(error, Exception) or isinstance(error, gave_up) or isinstance(error.__cause__, gave_up)
