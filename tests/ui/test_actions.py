import json
import random

from ratchet.check.report import Finding, Place, Report
from ratchet.ui.check import actions


def report_of(*places):
    finding = Finding(verdict="rejected", problem="It broke.", places=list(places))
    return Report(outcome="rejected", base="0" * 40, base_name="HEAD", findings=[finding])


def test_no_text_becomes_a_workflow_command():
    chance = random.Random(1)
    for _ in range(2000):
        text = "".join(chance.choices([":", "::", "#", "##", "[", " ", "\n", "\r", "\x1b[0m", "\xa0", "a"], k=8))
        made = actions.inert(text)
        assert "##[" not in made
        assert not any(line.lstrip().startswith("::") for line in made.splitlines())


def test_json_keeps_its_text_and_holds_no_command(capsys):
    actions.print_json({"text": "##[error]"})
    printed = capsys.readouterr().out
    assert "##[" not in printed
    assert json.loads(printed) == {"text": "##[error]"}


def test_an_annotation_is_one_escaped_line():
    place = Place(path="a,b::c.py", line=3, source="", what="100%", failure="x\n::error::y")
    expected = "::error title=ratchet check,file=a%2Cb%3A%3Ac.py,line=3::It broke.%0A100%25%0Ax%0A::error::y"
    assert list(actions.annotations(report_of(place))) == [expected]


def test_the_summary_is_all_code():
    place = Place(path="a.py", line=1, source="```", what="<img>", failure="```\n# Heading")
    body = actions.summary(report_of(place)).splitlines()[2:]
    assert all(line.startswith("    ") for line in body if line)
