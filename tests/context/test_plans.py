import pytest

from ratchet.context import plans


@pytest.mark.parametrize(
    ("answer", "steps"),
    [
        ("I cannot edit in plan mode.", []),
        ("I can't edit in plan mode. You can:\n1. Leave it\n2. Edit it yourself", []),
        ("First:\n1. Which database?\n2. Which port?", []),
        ("It has:\n- a parser\n- a printer", []),
        ("Like this:\n```\n- [ ] A step\n```", []),
        ("I cannot edit in plan mode, so:\r\n- [ ] Divide\r\n", ["Divide"]),
        ("1. Divide\n2. Test", ["Divide", "Test"]),
        ("## Plan\n- Divide\n- Test", ["Divide", "Test"]),
    ],
)
def test_only_a_plan_has_steps(answer, steps):
    assert plans.steps(answer) == steps


def test_a_new_plan_takes_names_that_are_free(tmp_path):
    (tmp_path / "TODO.md").touch()
    assert plans.newest_files(tmp_path) is None
    assert plans.unused_files(tmp_path) == ("PLAN-2.md", "TODO-2.md")
    (tmp_path / "PLAN-2.md").touch()
    assert plans.newest_files(tmp_path) == ("PLAN-2.md", "TODO-2.md")
