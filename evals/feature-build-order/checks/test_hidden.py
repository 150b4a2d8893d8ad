import build
import pytest


def test_order():
    targets = {"app": ["z", "b"], "b": ["y"], "y": [], "z": [], "loop": ["loop"]}
    assert build.order(targets, "app") == ["y", "b", "z", "app"]


def test_long_chain():
    assert len(build.order({str(n): [str(n - 1)] if n else [] for n in range(5000)}, "4999")) == 5000


@pytest.mark.parametrize("targets", [{"a": ["b"], "b": ["a"]}, {"a": ["gone"]}, {}])
def test_errors(targets):
    with pytest.raises(ValueError):
        build.order(targets, "a")
