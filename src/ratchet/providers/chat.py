"""Chat completions, as compatible servers really speak it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from ratchet.config import AgentSettings
from ratchet.core.messages import Assistant, Message, Reasoning, ToolResult, Usage
from ratchet.core.protocols import Request
from ratchet.providers.endpoints import Endpoint
from ratchet.providers.wire import Draft, Json, StreamFailed, own_reasoning, replayable, with_legal_ids

EFFORTS = {"off": "none", "max": "high"}


@dataclass
class _Call:
    id: object
    index: object
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json | None = None  # Gemini's thought signature


class Chat:
    sdk = "openai"
    path = "/chat/completions"

    def __init__(self, endpoint: Endpoint, settings: AgentSettings) -> None:
        self._origin = f"chat/{endpoint.model}"
        self._options: Json = {"model": endpoint.model, "stream": True, "stream_options": {"include_usage": True}}
        if settings.thinking:
            self._options["reasoning_effort"] = EFFORTS.get(settings.thinking, settings.thinking)
        if settings.max_output_tokens:
            name = "max_completion_tokens" if "api.openai.com" in endpoint.url else "max_tokens"
            self._options[name] = settings.max_output_tokens
        if endpoint.provider == "openrouter" and endpoint.model.startswith("anthropic/"):
            self._options["cache_control"] = {"type": "ephemeral"}  # the others cache unasked

    def body(self, request: Request) -> Json:
        messages = [
            {"role": "system", "content": request.system},
            *map(self._message, with_legal_ids(request.messages)),
        ]
        tools = [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.schema}}
            for t in request.tools
        ]
        return self._options | ({"tools": tools} if tools else {}) | {"messages": messages}

    def _message(self, message: Message) -> Json:
        if isinstance(message, ToolResult):
            return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
        if not isinstance(message, Assistant):
            return {"role": "user", "content": message.text}
        wire: Json = {"role": "assistant", "content": message.text or (None if message.calls else "(no reply)")}
        if message.calls:
            wire["tool_calls"] = [
                {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": replayable(c.arguments)}}
                for c in message.calls
            ]
        if kept := own_reasoning(message, self._origin):
            wire |= kept["fields"]
            for call, extra in zip(wire.get("tool_calls", ()), kept["calls"], strict=False):
                call |= {"extra_content": extra} if extra else {}
        return wire

    def read(self, events: Iterator[Json], draft: Draft) -> None:
        calls: list[_Call] = []
        thoughts: dict[str, list[str]] = {}
        details: list[Json] = []
        for chunk in events:
            if usage := chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage"):
                draft.usage = _usage(usage)
                draft.complete |= not chunk.get("choices") and bool(calls or draft.text)  # some give no finish_reason
            for choice in chunk.get("choices") or ():
                delta = choice.get("delta") or {}
                if text := delta.get("content") or delta.get("refusal"):
                    draft.say(text)
                for name in ("reasoning_content", "reasoning"):
                    if isinstance(delta.get(name), str):
                        thoughts.setdefault(name, []).append(delta[name])
                        draft.received += len(delta[name])
                for detail in delta.get("reasoning_details") or ():
                    _add_detail(details, detail)
                for fragment in delta.get("tool_calls") or ():
                    _add_fragment(calls, fragment)
                    draft.received += len(str((fragment.get("function") or {}).get("arguments") or ""))
                if reason := choice.get("finish_reason"):
                    if reason == "error":
                        raise StreamFailed("The service ended the reply with an error.")
                    draft.complete, draft.cut_off = True, reason in ("length", "content_filter")
        for call in calls:
            draft.call(call.id, call.name, "".join(call.arguments))
        fields: Json = {name: "".join(parts) for name, parts in thoughts.items()}
        fields |= {"reasoning_details": details} if details else {}
        if fields or any(call.extra for call in calls):
            draft.reasoning = Reasoning(self._origin, {"fields": fields, "calls": [call.extra for call in calls]})


def _add_fragment(calls: list[_Call], fragment: Json) -> None:
    """A new id or index starts a call. A fragment with neither continues the last, unless it names a function."""
    call_id, index, function = fragment.get("id"), fragment.get("index"), fragment.get("function") or {}
    call = next((one for one in reversed(calls) if index is None or one.index == index), None)
    if call and call_id and call.id:
        call = call if call_id == call.id else None
    elif call and index is None and call.name and function.get("name"):
        call = None
    if not call:
        calls.append(call := _Call(call_id, index))
    call.name = call.name or function.get("name") or ""
    call.extra = call.extra or fragment.get("extra_content")
    if (arguments := function.get("arguments")) is not None:
        call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))


def _add_detail(details: list[Json], detail: Json) -> None:
    """OpenRouter streams one reasoning block as many pieces, and wants it back whole."""
    last = details[-1] if details else {}
    part = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
    if part and (last.get("type"), last.get("index")) == (detail["type"], detail.get("index")):
        whole = (last.get(part) or "") + (detail.get(part) or "")
        last |= {key: value for key, value in detail.items() if value} | {part: whole}
    else:
        details.append(detail)


def _usage(usage: Json) -> Usage:
    details = usage.get("prompt_tokens_details") or {}
    return Usage(
        usage.get("prompt_tokens") or 0,
        usage.get("completion_tokens") or 0,
        details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
        details.get("cache_write_tokens") or 0,
        cost if isinstance(cost := usage.get("cost"), int | float) else 0.0,
    )
