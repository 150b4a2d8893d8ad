"""A file without what does not act, so that two versions of it can be compared."""

from collections.abc import Iterator
from itertools import groupby

from ratchet.languages.language import Language
from ratchet.languages.spoiling.code import Code, Edit, edited, read
from ratchet.languages.spoiling.dialect import Dialect


def essence(language: Language, dialect: Dialect, path: str, text: str) -> str:
    root = read(language, path, text).root
    text = edited(text, (edit for node in root.walk() if node.is_named for edit in _erasures(dialect, node)))
    # Only now is it clear which imports nothing uses.
    return edited(text, _ordered_bindings(dialect, read(language, path, text).root))


def _erasures(dialect: Dialect, node: Code) -> list[Edit]:
    if dialect.is_log(node) and _only_reads(dialect, dialect.lone_call(node)):
        return node.rewritten(dialect.nothing if dialect.is_statement(node) else "{}")
    if dialect.is_message(node) and _only_reads(dialect, node):
        return node.rewritten(dialect.without_wording(node))
    return dialect.erasures(node)


def _only_reads(dialect: Dialect, whole: Code) -> bool:
    """Whether what it holds calls nothing and alters nothing."""
    return not any(dialect.has_effect(node) for node in whole.walk() if node is not whole)


def _ordered_bindings(dialect: Dialect, root: Code) -> Iterator[Edit]:
    """Writes each run of imports in one order, without the idle ones."""
    bound = {node: found for node in root.walk() if dialect.is_statement(node) and (found := dialect.bindings(node))}
    used = {node.text for node in root.walk(bound.__contains__) if not node.children}
    pending = [one for bindings in bound.values() for one in bindings if one.needs]
    while needed := [one for one in pending if one.name in used]:
        pending = [one for one in pending if one.name not in used]
        used.update(name for one in needed for name in one.needs)
    for block in {node.parent for node in bound}:
        for is_bound, group in groupby(block.parts, bound.__contains__):
            if not is_bound:
                continue
            run = list(group)
            kept = [one for node in run for one in bound[node] if one.name in used or not one.is_idle]
            kept.sort(key=lambda one: one.name)  # of two that bind one name, the later stays later
            separator = "; " if block.parent else "\n"
            yield Edit(run[0].start, run[-1].end, separator.join(one.text for one in kept) or dialect.nothing)
