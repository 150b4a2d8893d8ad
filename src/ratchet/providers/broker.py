"""Lends a model to a sandboxed Ratchet through a Unix socket. The key stays outside, and the spend is the lender's."""

import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from ratchet.core.budget import Budget
from ratchet.core.errors import ContextOverflow, Refused, Stop
from ratchet.core.events import Emit, ignore
from ratchet.core.messages import Assistant, Message, Usage
from ratchet.core.protocols import Provider, Request
from ratchet.core.tool import Tool

VARIABLE = "RATCHET_MODEL_SOCKET"
MAX_REQUEST = 20_000_000


class _Ask(msgspec.Struct):
    system: str
    messages: list[Message]
    tools: list[tuple[str, str, dict[str, Any]]]


class _Answer(msgspec.Struct):
    reply: Assistant | None = None
    usage: Usage = Usage()
    error: str = ""
    overflow: bool = False
    refused: bool = False


@contextmanager
def lend(path: Path, provider: Provider, budget: Budget) -> Iterator[None]:
    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            share = Budget(parent=budget)
            try:
                ask = msgspec.json.decode(self.rfile.readline(MAX_REQUEST), type=_Ask)
                share.check()
                tools = [Tool(name, description, schema, str) for name, description, schema in ask.tools]
                answer = _Answer(
                    provider.complete(Request(ask.system, ask.messages, tools), share, ignore), share.usage
                )
            except (Stop, msgspec.DecodeError) as error:
                answer = _Answer(
                    usage=share.usage,
                    error=str(error),
                    overflow=isinstance(error, ContextOverflow),
                    refused=isinstance(error, Refused),
                )
            with suppress(OSError):
                self.wfile.write(msgspec.json.encode(answer))

    with socketserver.ThreadingUnixStreamServer(str(path), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class Borrowed:
    model = "borrowed"
    context_window = 128_000

    def __init__(self, path: str) -> None:
        self._path = path

    def complete(self, request: Request, budget: Budget, emit: Emit) -> Assistant:
        ask = _Ask(request.system, list(request.messages), [(t.name, t.description, t.schema) for t in request.tools])
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(self._path)
                connection.sendall(msgspec.json.encode(ask) + b"\n")
                answer = msgspec.json.decode(connection.makefile("rb").read(), type=_Answer)
        except (OSError, msgspec.DecodeError) as error:
            raise Stop(f"The cycle that lends its model cannot be reached: {error}") from None
        budget.charge(answer.usage)
        if answer.refused:
            raise Refused(answer.error)
        if not answer.reply:
            raise (ContextOverflow if answer.overflow else Stop)(answer.error)
        return answer.reply
