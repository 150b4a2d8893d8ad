"""Examples in documentation that run as tests."""

import re
from collections import Counter
from collections.abc import Iterator

from ratchet.languages.language import Language
from ratchet.languages.parsing import parse
from ratchet.languages.tree import rewrite

_PROMPT = re.compile(r"(>>>|\.\.\.)(?: |$)(.*)")
_END = re.compile(r"\"{3}|'{3}|^```|^~~~")
_DOC_LINE = re.compile(r"\s*//[/!](?!/) ?(.*)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")
_RUST_TAG = re.compile(r"rust|should_panic|no_run|compile_fail|edition\d+|test_harness|standalone_crate|E\d{4}")


def lost_doctests(python: Language, old: str, new: str) -> bool:
    before = Counter(_doctests(old))
    after = Counter(_doctests(new))

    def meanings(examples: Counter[tuple[str, str]]) -> Counter[tuple[int, str, tuple[str, ...]]]:
        return Counter(
            (parse(python, code).key, output, tuple(re.findall(r"doctest:(.*)", code)))
            for code, output in examples.elements()
        )

    return bool(meanings(before - after) - meanings(after - before))


def _doctests(text: str) -> Iterator[tuple[str, str]]:
    """The code and the expected output of each."""
    code: list[str] = []
    output: list[str] = []
    for whole in [*text.removeprefix("\ufeff").splitlines(), ""]:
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
            yield "\n".join(code), " ".join(output)
            code = []
            output = []
        if start := re.match(r"(?:[rRuU]?(?:\"{3}|'{3}))?>>> (.*)", whole.strip()):
            code = [start[1]]


def lost_rust_examples(rust: Language, old: str, new: str) -> bool:
    before = Counter(_rust_examples(old))
    after = Counter(_rust_examples(new))
    added = [(tags, _statements(rust, code)) for tags, code in (after - before).elements()]
    holding: dict[tuple[frozenset[str], int], list[list[int]]] = {}
    for tags, statements in added:
        for key in set(statements):
            holding.setdefault((tags, key), []).append(statements)
    for tags, code in before - after:
        statements = _statements(rust, code)
        if not statements:
            continue
        candidates = [one for kept in (tags, tags - {"no_run"}) for one in holding.get((kept, statements[-1]), ())]
        if not any(one[: len(statements)] == statements for one in candidates):
            return True
    return False


def _statements(rust: Language, code: str) -> list[int]:
    tree = rewrite(parse(rust, code), rust.loosen)
    return [node.key for node in tree.children if node.kind != "use_declaration"]


def _rust_examples(text: str) -> Iterator[tuple[frozenset[str], str]]:
    """The tags and the code of each one that rustdoc compiles."""
    fence = ""
    tags: set[str] = set()
    code: list[str] = []
    for line in _doc_lines(text):
        found = _FENCE.match(line)
        if found and not fence:
            fence = found[1]
            tags = set(re.findall(r"[\w-]+", found[2]))
            code = []
        elif found and found[1].startswith(fence):
            fence = ""
            if all(map(_RUST_TAG.fullmatch, tags)):
                yield frozenset(tags - {"rust"}), "\n".join(code)
        elif fence:
            code.append(re.sub(r"^\s*#( |$)", "", line))


def _doc_lines(text: str) -> Iterator[str]:
    in_block = False
    for line in text.removeprefix("\ufeff").splitlines():
        if in_block or line.lstrip().startswith(("/**", "/*!")):
            in_block = "*/" not in line
            yield re.sub(r"^\s*(/\*[*!]|\* |\*$)", "", line)
        elif found := _DOC_LINE.match(line):
            yield found[1]
