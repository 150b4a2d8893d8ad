"""The coverage profiles that `probes/shell/go-exec` has each package's tests write."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ratchet.runners import untrusted
from ratchet.runners.results import ANY_TEST, TestId
from ratchet.runners.tally import Tally

_BLOCK = re.compile(r"^(.+)/([^/\n]+):(\d{1,9})\.(\d{1,9}),(\d{1,9})\.(\d{1,9}) \d+ (\d+)$", re.MULTILINE)
_LINE_DIRECTIVE = re.compile(rb"^//line |/\*line ", re.MULTILINE)
_NO_CODE = re.compile(rb"[\s{}]*(//.*)?")


class Block(NamedTuple):
    """Lines and columns count from 1, and columns count bytes."""

    first_line: int
    first_column: int
    last_line: int
    end_column: int


def read(folder: Path, sources: Mapping[str, bytes], tally: Tally) -> dict[str, dict[int, set[TestId]]]:
    if (folder / "go-unsure").exists():
        return {}
    listing = [line.partition(" ") for line in untrusted.read_text(folder / "go-folders").splitlines()]
    folders = {package: place for package, _, place in listing}
    blocks: dict[str, dict[Block, set[TestId]]] = defaultdict(lambda: defaultdict(set))
    for record in untrusted.files_under(folder, ".package"):
        tests = TestId("", (), unit=untrusted.read_text(record))
        profile = untrusted.read_text(record.with_suffix(".profile"))
        if not tests.unit or not profile.startswith("mode: "):  # its program died
            return {}
        for package, name, *place, count in _BLOCK.findall(profile):
            if package in folders:
                ran_under = blocks[tally.relative(f"{folders[package]}/{name}")][Block(*map(int, place))]
                if count != "0":
                    ran_under.add(tests)
    return {
        path: _lines(source.split(b"\n"), blocks[path])
        for path, source in sources.items()
        if path in blocks and not _LINE_DIRECTIVE.search(source)
    }


def _lines(lines: list[bytes], blocks: Mapping[Block, set[TestId]]) -> dict[int, set[TestId]]:
    ran: dict[int, set[TestId]] = defaultdict(set)
    for block, tests in blocks.items():
        if tests:
            for number in _numbers(block, lines):
                ran[number] |= tests
    for number, rest in enumerate(_outside(blocks, lines), start=1):
        if not _NO_CODE.fullmatch(rest):
            ran[number] = {ANY_TEST}
    return dict(ran)


def _outside(blocks: Iterable[Block], lines: list[bytes]) -> list[bytearray]:
    """What no block counts: declarations, signatures, the values of a `case`."""
    rests = [bytearray(line) for line in lines]
    for block in blocks:
        for number in _numbers(block, lines):
            rest = rests[number - 1]
            start = 0
            end = len(rest)
            if number == block.first_line:
                start = block.first_column - 1
            if number == block.last_line:
                end = block.end_column - 1
            rest[start:end] = b" " * len(rest[start:end])
    return rests


def _numbers(block: Block, lines: list[bytes]) -> range:
    return range(max(block.first_line, 1), min(block.last_line, len(lines)) + 1)
