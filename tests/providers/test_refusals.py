import pytest

from ratchet.core.errors import Refused
from ratchet.core.history import Fold, History, Retract
from ratchet.core.messages import Assistant, User

from support.connection import Connection
from support.model import Fail, Say, chunk, write
from support.project import GOOD

REFUSAL = Say("I", ending="refused")


def models_asked(model):
    return [request.body["model"] for request in model.seen]


@pytest.mark.parametrize("protocol", ["anthropic", "responses", "chat"])
def test_the_fallback_takes_a_refused_request_and_keeps_the_conversation(model, protocol):
    model.script(REFUSAL, Say("Done."))
    connection = Connection(model, protocol, models=["first", "spare"])
    assert connection.ask().text == "Done."
    connection.ask()
    assert models_asked(model) == ["first", "spare", "spare"]


@pytest.mark.parametrize("spare", [REFUSAL, Fail(401)])
def test_when_none_takes_it_the_first_model_stays(model, spare):
    model.script(REFUSAL, spare)
    connection = Connection(model, models=["first", "spare"])
    with pytest.raises(Refused, match="first refused"):
        connection.ask()
    assert connection.provider.model == "first"


def test_work_stopped_as_misaligned_goes_to_no_fallback(model):
    model.script(Fail(403, body={"error": {"code": "misalignment_policy_violation", "message": "Stopped."}}))
    with pytest.raises(Refused, match="review"):
        Connection(model, "responses", models=["first", "spare"]).ask()
    assert models_asked(model) == ["first"]


def test_the_grounds_are_shown(model):
    model.script(Say(events=[chunk(refusal="Not "), chunk("stop", refusal="that.")]))
    with pytest.raises(Refused, match="Not that"):
        Connection(model).ask()


def test_a_refused_turn_fails_the_run_and_leaves_the_conversation(project):
    project.model.script(Say("Hello."))
    project.cli("-p", "harmless")
    project.model.script(write("notes", "poison"), REFUSAL)
    refused = project.cli("-p", "poison", "-c", "--json")
    assert (refused.code, refused.result["status"]) == (1, "refused")
    project.ask(flags=["-c"])
    later = project.model.seen[0].text
    assert "harmless" in later
    assert "poison" not in later
    assert "tool calls had run" in later


def test_retracting_undoes_a_summary_made_in_that_turn_and_replays_alike():
    log = []
    history = History(save=log.append)
    earlier = [User("one"), Assistant("ok")]
    for change in [*earlier, User("two"), Assistant("hm"), Fold(4, "about two"), User("steered"), Retract(2)]:
        history.add(change)
    assert history.messages == earlier
    assert History(log).messages == earlier


@pytest.mark.slow
def test_a_refused_task_is_rejected_and_pauses_nothing(project):
    assert [project.evolve(REFUSAL).outcome for _ in range(3)] == ["rejected"] * 3
    assert project.evolve(GOOD).result["task"]["source"] == "roadmap"
