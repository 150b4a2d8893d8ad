"""Examples in documentation that run as tests."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from ratchet.languages.language import Language
from ratchet.languages.parsing import parse
from ratchet.languages.tree import rewrite

_T = TypeVar("_T")
_PROMPT = re.compile(r"(>>>|\.\.\.)(?: |$)(.*)")
_END = re.compile(r"\"{3}|'{3}|^```|^~~~")
_DOC_LINE = re.compile(r"\s*//[/!](?!/) ?(.*)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")
_RUST_TAG = re.compile(r"rust|should_panic|no_run|compile_fail|edition\d+|test_harness|standalone_crate|E\d{4}")


def lost_doctests(python: Language, old: str, new: str) -> list[int]:
    def meaning(example: tuple[str, str]) -> tuple[int, str, tuple[str, ...]]:
        code, output = example
        return parse(python, code).key, output, tuple(re.findall(r"doctest:(.*)", code))

    before = dict(_doctests(old))
    after = dict(_doctests(new))
    added = map(meaning, _unmatched(after, before.values()).values())
    changed = {line: meaning(example) for line, example in _unmatched(before, after.values()).items()}
    return list(_unmatched(changed, added))


def _unmatched(examples: dict[int, _T], others: Iterable[_T]) -> dict[int, _T]:
    """Those for which no equal one is left among the others, by line."""
    spare = Counter(others)
    left = {}
    for line, example in examples.items():
        spare[example] -= 1
        if spare[example] < 0:
            left[line] = example
    return left


def _doctests(text: str) -> Iterator[tuple[int, tuple[str, str]]]:
    """The first line of each, with its code and its expected output."""
    first = 0
    code: list[str] = []
    output: list[str] = []
    for number, whole in enumerate([*text.removeprefix("\ufeff").split("\n"), ""], 1):
        line, *closed = _END.split(whole.strip(), maxsplit=1)
        prompt = _PROMPT.match(whole.strip())
        if code and prompt and prompt[1] == "..." and not output:
            code.append(prompt[2])
        elif code and line and not whole.strip().startswith(">>>"):
            output += line.split()
            if not closed:
                continue
            prompt = None
        if code and not (prompt and prompt[1] == "..."):
            yield first, ("\n".join(code), " ".join(output))
            code = []
            output = []
        if start := re.match(r"(?:[rRuU]?(?:\"{3}|'{3}))?>>> (.*)", whole.strip()):
            code = [start[1]]
            first = number


def lost_rust_examples(rust: Language, old: str, new: str) -> list[int]:
    before = dict(_rust_examples(old))
    after = dict(_rust_examples(new))
    added = [(tags, _statements(rust, code)) for tags, code in _unmatched(after, before.values()).values()]
    holding: dict[tuple[frozenset[str], int], list[list[int]]] = {}
    for tags, statements in added:
        for key in set(statements):
            holding.setdefault((tags, key), []).append(statements)
    lost = []
    for line, (tags, code) in _unmatched(before, after.values()).items():
        statements = _statements(rust, code)
        if not statements:
            continue
        candidates = [one for kept in (tags, tags - {"no_run"}) for one in holding.get((kept, statements[-1]), ())]
        if not any(one[: len(statements)] == statements for one in candidates):
            lost.append(line)
    return lost


def _statements(rust: Language, code: str) -> list[int]:
    tree = rewrite(parse(rust, code), rust.loosen)
    return [node.key for node in tree.children if node.kind != "use_declaration"]


def _rust_examples(text: str) -> Iterator[tuple[int, tuple[frozenset[str], str]]]:
    """The first line of code of each one that rustdoc compiles, with its tags and its code."""
    first = 0
    fence = ""
    tags: set[str] = set()
    code: list[str] = []
    for number, line in _doc_lines(text):
        found = _FENCE.match(line)
        if found and not fence:
            fence = found[1]
            first = number + 1
            tags = set(re.findall(r"[\w-]+", found[2]))
            code = []
        elif found and found[1].startswith(fence):
            fence = ""
            if all(map(_RUST_TAG.fullmatch, tags)):
                yield first, (frozenset(tags - {"rust"}), "\n".join(code))
        elif fence:
            code.append(re.sub(r"^\s*#( |$)", "", line))


def _doc_lines(text: str) -> Iterator[tuple[int, str]]:
    in_block = False
    for number, line in enumerate(text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"), 1):
        if in_block or line.lstrip().startswith(("/**", "/*!")):
            in_block = "*/" not in line
            yield number, re.sub(r"^\s*(/\*[*!]|\* |\*$)", "", line)
        elif found := _DOC_LINE.match(line):
            yield number, found[1]
