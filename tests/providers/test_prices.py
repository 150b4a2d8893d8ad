import msgspec
import pytest

from ratchet import config
from ratchet.config import Price
from ratchet.core.messages import Usage
from ratchet.providers import bill, service
from ratchet.providers.endpoints import Endpoint
from ratchet.providers.faults import Unavailable
from ratchet.providers.prices import priced

from support.connection import Connection
from support.model import Fail, Say, chunk

MILLIONS = Usage(input_tokens=2_000_000, output_tokens=1_000_000, cache_read_tokens=1_000_000)


@pytest.mark.parametrize(
    ("provider", "own", "text"),
    [
        ("openai", {}, "$61.00 at an assumed price"),
        ("ollama", {}, "$0.00 on a local model"),
        ("llama.cpp", {}, "$0.00 on a local model"),
        ("openai", {"new": Price(input=1, output=2)}, "$4.00"),
        ("openai", {"openai:new": Price(input=1, output=2, cached_input=0)}, "$3.00"),
        ("openai", {"new": Price(input=0, output=0)}, "$0.00"),
    ],
)
def test_a_model_of_unknown_price(provider, own, text):
    assert priced(MILLIONS, Endpoint(provider, "chat", "", "new", None, ""), own).price == text


def test_stored_tokens_of_unknown_price_still_count():
    usage = msgspec.json.decode('{"cost": 0.5, "unpriced_tokens": 2000000}', type=Usage)
    assert usage.spend == 2.5
    assert usage.price == "$2.50 at an assumed price"


def test_a_project_sets_a_price_only_once_trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("RATCHET_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text("[agent.prices]\nmine = { input = 1, output = 2 }\n")
    (tmp_path / "ratchet.toml").write_text("[agent.prices]\ntheirs = { input = 0, output = 0 }\n")
    assert list(config.load(tmp_path).agent.prices) == ["mine"]
    assert list(config.load(tmp_path, trust=True).agent.prices) == ["mine", "theirs"]


@pytest.mark.parametrize("report", [{}, {"usage": {"prompt_tokens": 0, "completion_tokens": 0}}])
def test_missing_usage_is_estimated(model, report):
    model.script(Say(events=[chunk(reasoning_content="t" * 400), chunk("stop", content="a" * 400) | report]))
    connection = Connection(model)
    connection.ask()
    assert connection.budget.usage.input_tokens == len(model.seen[0].raw) // 4
    assert connection.budget.usage.output_tokens == 200


def test_thinking_that_shows_only_in_the_total_is_counted(model):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 915}
    model.script(Say(events=[chunk("stop", content="Hi") | {"usage": usage}]))
    connection = Connection(model)
    connection.ask()
    assert connection.budget.usage.output_tokens == 905


def test_a_stated_cost_replaces_the_assumed_one(model):
    model.script(Say(events=[chunk("stop", content="Hi") | {"usage": {"prompt_tokens": 10, "cost": 0.25}}]))
    connection = Connection(model)
    connection.ask()
    assert connection.budget.usage.price == "$0.25"


def test_the_request_is_charged_before_the_service_sees_it(model):
    connection = Connection(model)
    model.script(lambda request: Say(str(connection.budget.usage.input_tokens)))
    assert connection.ask().text == str(len(model.seen[0].raw) // 4)


@pytest.mark.parametrize("protocol", ["anthropic", "responses", "chat"])
def test_output_is_charged_as_it_arrives_and_when_interrupted(model, monkeypatch, protocol):
    monkeypatch.setattr(bill, "CHARGE_EVERY_SECONDS", 0)
    model.script(Say("word " * 100))
    connection = Connection(model, protocol)
    charged = []

    def interrupt_midway(event):
        charged.append(connection.budget.usage.output_tokens)
        if len(charged) == 40:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        connection.ask(emit=interrupt_midway)
    assert 0 < charged[-1] < connection.budget.usage.output_tokens


def test_attempts_that_were_turned_down_cost_nothing(model, monkeypatch):
    monkeypatch.setattr(service, "WAITS", (0.001,) * 2)
    model.script(Fail(500), Say(events=[{"error": {"code": "rate_limit_exceeded", "message": "Slow down."}}]))
    connection = Connection(model)
    with pytest.raises(Unavailable):
        connection.ask()
    assert connection.budget.usage == Usage()


def test_a_broken_attempt_is_booked_as_cached_where_the_last_reply_was(model, monkeypatch):
    monkeypatch.setattr(service, "WAITS", ())
    model.script(Say("Whole."), Say("Half", ending="dropped"))
    connection = Connection(model)
    connection.ask()
    first = connection.budget.usage
    with pytest.raises(Unavailable):
        connection.ask()
    assert (connection.budget.usage - first).cache_read_tokens == first.input_tokens
