import pytest
from durations import parse


def test_units_add_up():
    assert parse("1h 30m") == 5400


def test_a_number_needs_a_unit():
    with pytest.raises(ValueError):
        parse("90")
