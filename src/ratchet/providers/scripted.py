"""A model that plays fixed replies, for the demo and for tests of your own tools."""

import json
from collections.abc import Iterable
from typing import Any

from ratchet.core.budget import Budget
from ratchet.core.events import Emit, Replied, TextDelta
from ratchet.core.history import size
from ratchet.core.messages import Assistant, ToolCall, Usage
from ratchet.core.protocols import Request
from ratchet.providers.wire import Draft


def call(tool: str, /, **arguments: Any) -> Assistant:
    return Assistant(calls=(ToolCall("", tool, json.dumps(arguments)),))


class Scripted:
    model = "scripted"
    context_window = 128_000

    def __init__(self, replies: Iterable[Assistant | str]) -> None:
        self._replies = iter(replies)

    def complete(self, request: Request, budget: Budget, emit: Emit) -> Assistant:
        given = next(self._replies, "")
        reply = Assistant(given) if isinstance(given, str) else given
        draft = Draft(lambda text: emit(TextDelta(text)))
        draft.say(reply.text)
        for one in reply.calls:
            draft.call(one.id, one.name, one.arguments)
        budget.charge(usage := Usage((len(request.system) + sum(map(size, request.messages))) // 4, size(reply) // 4))
        emit(Replied(self.model, reply.text, usage, budget.total, 0))
        return draft.reply()
