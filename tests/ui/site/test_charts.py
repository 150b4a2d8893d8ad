import random

from ratchet.core.messages import Usage
from ratchet.notebook.records import Counts
from ratchet.ui.site import charts, measures

from support.site import record


def costs(runs):
    return charts.charts(runs, repository=None)[0]


def test_a_spike_among_many_runs_keeps_its_height_and_its_run():
    chart = costs([record(run, usage=Usage(cost=5 if run == 777 else 0.1)) for run in range(1, 1001)])
    assert [(mark.run, mark.value) for mark in chart.marks if mark.height == 100] == [(777, "$5.00")]
    assert "$5.00, in run 777" in chart.note


def test_thinning_keeps_the_ends_and_the_extremes():
    chance = random.Random(0)
    for length in (1, 120, 121, 177, 178, 2000):
        points = [charts.Point(None, chance.random()) for _ in range(length)]
        kept = charts.thinned(points)
        assert len(kept) <= charts.MAX_MARKS
        assert {points[0], points[-1], min(points), max(points)} <= set(kept)


def test_an_unpriced_run_does_not_look_free():
    chart = costs([record(1, usage=Usage(unpriced_tokens=1911))])
    assert chart.headline == "$0.0019"
    assert "assumed" in chart.note


def test_tests_passing_follows_what_came_and_went_since_the_last_reading():
    runs = [
        record(1, tests_before=Counts(1), tests_after=Counts(2), reverted="Long ago."),
        record(2, tests_before=Counts(1), tests_after=Counts(11), reverted="Just now."),
        record(3, "held", tests_before=Counts(11), tests_after=Counts(111), merged=True),
        record(4, "rejected", tests_before=Counts(11), tests_after=Counts(0)),
    ]
    present = measures.present(measures.tests_passing(runs), in_effect_then={2})
    assert present.value == 101
    assert [one.run for one in present.since] == [2, 3]
