import pytest

from ratchet.evolve.github.comments import is_courtesy


@pytest.mark.parametrize(
    "text",
    ["", "Thanks!", "LGTM 🎉", "Looks good to me, thank you.", "+1", "cc @bob", "> Rename it\r\n\r\nOK", "谢谢！"],
)
def test_courtesy(text):
    assert is_courtesy(text)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, but rename it.",
        "Not good",
        "Is this ok?",
        "👎",
        "-1",
        "```suggestion\n```",
        "请改名",
        "No",
        "Catch this",
        "`@cache`",
    ],
)
def test_a_request(text):
    assert not is_courtesy(text)
