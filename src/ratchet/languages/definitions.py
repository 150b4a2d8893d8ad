"""Where each thing that a file names is defined."""

from collections.abc import Iterator
from dataclasses import dataclass

from ratchet.languages.language import Language
from ratchet.languages.parsing import parse
from ratchet.languages.registry import language_of
from ratchet.languages.tree import Node, encode


@dataclass(frozen=True)
class Definition:
    name: str
    lines: range


def definitions(path: str, text: str) -> list[Definition]:
    """Functions, methods, types and variables, less those inside a function."""
    if not (language := language_of(path)):
        return []
    source = encode(text)
    found = []
    for node in parse(language, text).walk(language.is_function):
        lines = range(node.line, node.line + source.count(b"\n", node.start, node.end) + 1)
        found += [Definition(name, lines) for name in _names(language, node)]
    return found


def _names(language: Language, node: Node) -> Iterator[str]:
    if name := language.defined_name(node):
        yield name
    elif language.is_plain_assignment(node):
        yield from language.binds(node)
