"""What one service or another wants differently."""

import pytest

from ratchet import config
from ratchet.core.errors import RatchetError
from ratchet.core.messages import Assistant, ToolCall, ToolResult, User
from ratchet.providers.endpoints import resolve

from support.connection import Connection
from support.model import Fail, Say, chunk

FOREIGN = [User("Go."), Assistant(calls=(ToolCall("a", "look", "{}"),)), ToolResult("a", "Seen.")]


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("RATCHET_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key")
    monkeypatch.delenv("ANTHROPIC_WORKSPACE_ID", raising=False)
    return lambda **flags: resolve(config.load(tmp_path, flags))


@pytest.mark.parametrize(
    ("host", "protocol"),
    [
        ("eu.api.openai.com", "responses"),
        ("notapi.openai.com.example", "chat"),
        ("example.org", "chat"),
        ("localhost:11434", "ollama"),
    ],
)
def test_the_address_decides_the_protocol(endpoint, host, protocol):
    assert endpoint(provider="openai", base_url=f"https://{host}/v1").protocol == protocol


@pytest.mark.slow
def test_the_workspace_id_is_sent(endpoint, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    Connection(model, "anthropic", headers=endpoint(provider="anthropic").headers).ask()
    assert model.seen[0].headers["anthropic-workspace-id"] == "wrkspc_1"


def test_an_untrusted_project_does_not_choose_the_workspace(endpoint, tmp_path):
    (tmp_path / ".env").write_text("ANTHROPIC_WORKSPACE_ID=wrkspc_2\n")
    assert not endpoint(provider="anthropic").headers


def test_a_mistyped_workspace_id_is_named(endpoint):
    with pytest.raises(RatchetError, match="not the id"):
        endpoint(provider="anthropic", anthropic_workspace_id="My team")


@pytest.mark.parametrize(("protocol", "name"), [("anthropic", "claude-opus-5-6"), ("responses", "gpt-6.2-sol")])
def test_off_means_low_where_a_model_always_thinks(model, protocol, name):
    Connection(model, protocol, models=[name], thinking="off").ask()
    assert '"effort": "low"' in model.seen[0].text


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        ("anthropic", '"thinking.type.disabled" is not supported for this model.'),
        ("responses", "Unsupported value: 'none' is not supported with the 'fake' model."),
    ],
)
def test_any_other_such_model_is_found_out_once(model, protocol, message):
    model.script(Fail(400, message), Say("Done."))
    connection = Connection(model, protocol, thinking="off")
    connection.ask()
    connection.ask()
    assert ['"effort": "low"' in request.text for request in model.seen] == [False, True, True]


def test_gemini_gets_a_stand_in_signature_on_another_models_call(model):
    Connection(model, provider="gemini").ask(*FOREIGN)
    (call,) = model.seen[0].turns[2]["tool_calls"]
    assert call["extra_content"] == {"google": {"thought_signature": "skip_thought_signature_validator"}}


def test_gemini_gets_its_own_signature_back(model):
    signed = {"id": "a", "function": {"name": "look"}, "extra_content": {"google": {"thought_signature": "mine"}}}
    model.script(Say(events=[chunk("stop", tool_calls=[signed])]))
    connection = Connection(model, provider="gemini")
    connection.ask(FOREIGN[0], connection.ask(), FOREIGN[2])
    assert model.seen[1].turns[2]["tool_calls"][0]["extra_content"] == signed["extra_content"]


@pytest.mark.parametrize(("provider", "sent"), [("deepseek", True), ("groq", False)])
def test_only_deepseek_gets_stand_in_reasoning(model, provider, sent):
    Connection(model, provider=provider, models=["deepseek-v4-pro"]).ask(*FOREIGN)
    assert ("reasoning_content" in model.seen[0].turns[2]) == sent


def test_content_as_a_list_of_parts(model):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    model.script(Say(events=[chunk(content=[thinking, {"type": "text", "text": "An"}]), chunk("stop", content="swer")]))
    assert Connection(model).ask().text == "Answer"
