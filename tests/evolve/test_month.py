from ratchet.core.messages import Usage
from ratchet.core.spending import Charge
from ratchet.evolve.month import Month
from ratchet.evolve.tasks import timestamp
from ratchet.notebook.records import Record, TaskName


def record(cost, **fields):
    common = {"version": 1, "run": 1, "time": timestamp(), "outcome": "landed", "reason": ""}
    return Record(**common | fields, task=TaskName("issue", "One"), usage=Usage(cost=cost))


def test_a_charge_counts_only_until_a_record_covers_it():
    reserved = Charge(spend=5)
    assert Month.of([record(1)], [reserved]).spend == 6
    assert Month.of([record(1, charges=[reserved.id])], [reserved]).spend == 1


def test_a_record_carries_a_killed_cycles_spend_to_other_clones_once():
    killed = Charge(spend=2)
    carrying = record(1, unrecorded_spend=Month.of([], [killed]).to_carry)
    assert Month.of([carrying], []).spend == 3
    assert Month.of([carrying], [killed]).spend == 3
    assert Month.of([carrying], [killed]).to_carry == {}


def test_a_carried_reservation_that_is_settled_later_is_corrected():
    reserved = Charge(spend=5)
    first = record(0, unrecorded_spend={reserved.id: 5})
    second = record(0, unrecorded_spend=Month.of([first], [reserved.settled(0)]).to_carry)
    assert Month.of([first, second], []).spend == 0
