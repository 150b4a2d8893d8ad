import random

import pytest

from ratchet.runners import tap

from support.runs import parsed, states

NESTED = """\
TAP version 14
# Subtest: outer
    not ok 1 - inner # time=3ms
      ---
      output: |
        ok 9 - only quoted
      ...
    ok 2 - later # SKIP no network
    1..2
not ok 1 - outer # time=12.5ms
not ok 2 - wish # TODO
1..2
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_subtests_directives_and_blocks(line_end):
    tally = parsed(tap.read, NESTED.replace("\n", line_end))
    assert states(tally) == {"outer::inner": "failed", "outer::later": "skipped", "wish": "skipped"}
    assert tally.interruption is None


@pytest.mark.parametrize("output", ["1..2\nok 1\n", "TAP version 13\nok 1\n", "1..1\nok 1\nBail out! no database\n"])
def test_a_stream_that_stops_early_is_trouble(output):
    assert parsed(tap.read, output).interruption.startswith("ended before")


@pytest.mark.parametrize("output", ["ok\n", "ok  \texample.com/p\t0.1s\n", "1..5\n"])
def test_other_output_is_not_tap(output):
    assert parsed(tap.read, output).runners == []


def test_every_point_is_counted_once():
    chance = random.Random(1)
    for _ in range(50):
        verdicts = chance.choices(["ok", "not ok"], k=chance.randint(1, 20))
        lines = [f"{verdict} {chance.choice(['', '- same', '7 - other'])}\n# a note\nnoise" for verdict in verdicts]
        results = parsed(tap.read, "\n".join([*lines, f"1..{len(lines)}"])).results.values()
        assert [result.state == "passed" for result in results] == [verdict == "ok" for verdict in verdicts]
