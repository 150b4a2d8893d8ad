"""What holds for every spoiling, in every language."""

import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from ratchet.languages import same_program, syntax_error
from ratchet.languages.spoiling import acting_lines, same_behaviour, spoilings

SAMPLES = Path(__file__).parents[2] / "fixtures" / "spoiling"
NAMES = ["sample.py", "sample.js", "sample.ts", "sample.go", "sample.rs"]
EVERY_LINE = range(1, 100)
COMPILERS = {
    "sample.js": "node --check",
    "sample.ts": "tsc --noEmit --strict --noUnusedLocals --noImplicitReturns --target es2022 --lib es2022",
    "sample.go": "go build",
    "sample.rs": "rustc --edition 2021 --crate-type lib --emit metadata",
}


def sample(name):
    return (SAMPLES / f"{name}.txt").read_text(encoding="utf-8")


def as_windows_saves_it(text):
    return "\ufeff" + text.replace("\n", "\r\n")


@pytest.mark.parametrize("name", NAMES)
def test_a_spoiling_is_another_program_of_as_many_lines(name):
    text = sample(name)
    for one in spoilings(name, text, EVERY_LINE):
        spoiled = one.applied_to(text)
        assert syntax_error(name, spoiled) is None, one
        assert spoiled.count("\n") == text.count("\n"), one
        assert not same_program(name, text, spoiled), one


@pytest.mark.parametrize("name", NAMES)
def test_a_spoiling_is_never_taken_for_the_same_behaviour(name):
    text = sample(name)
    for one in random.Random(1).sample(spoilings(name, text, EVERY_LINE), 3):
        assert not same_behaviour(name, text, one.applied_to(text)), one


@pytest.mark.parametrize("name", NAMES)
def test_a_byte_order_mark_and_line_ends_are_kept(name):
    plain = sample(name)
    saved = as_windows_saves_it(plain)
    expected = [as_windows_saves_it(one.applied_to(plain)) for one in spoilings(name, plain, EVERY_LINE)]
    assert [one.applied_to(saved) for one in spoilings(name, saved, EVERY_LINE)] == expected


@pytest.mark.parametrize("name", NAMES)
def test_a_line_gets_the_same_few_whichever_others_are_asked_for(name):
    text = sample(name)
    every = spoilings(name, text, EVERY_LINE)
    lines = random.Random(2).sample(EVERY_LINE, 40)
    assert spoilings(name, text, lines) == [one for one in every if one.line in lines]
    assert max(Counter(one.line for one in every).values()) <= 3


@pytest.mark.parametrize("name", NAMES)
def test_each_acting_line_gets_one_unless_it_only_declares(name):
    text = sample(name)
    spared = acting_lines(name, text) - {one.line for one in spoilings(name, text, EVERY_LINE)}
    declaring = ("export ", "function ", "func ", "pub fn ", "let factor", "add(")
    assert [line for number in spared if not (line := text.split("\n")[number - 1].strip()).startswith(declaring)] == []


@pytest.mark.parametrize("name", NAMES)
def test_a_file_that_does_not_parse_is_no_error(name):
    text = sample(name)
    chance = random.Random(3)
    for _ in range(4):
        cut = chance.randrange(len(text))
        broken = text[:cut] + text[cut + chance.randrange(30) :]
        assert {one.line for one in spoilings(name, broken, EVERY_LINE)} <= acting_lines(name, broken)


def test_an_unknown_language_has_none():
    assert spoilings("a.rb", "puts 1\n", [1]) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", COMPILERS)
def test_every_spoiling_compiles(name, tmp_path):
    command = COMPILERS[name].split()
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    text = sample(name)
    for one in spoilings(name, text, EVERY_LINE):
        (tmp_path / name).write_text(one.applied_to(text), encoding="utf-8")
        done = subprocess.run([*command, name], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, f"{one}\n{done.stdout}{done.stderr}"
