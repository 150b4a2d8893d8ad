"""Old statements that are restated only so that an added assertion can see a value."""

from ratchet.languages.language import Language
from ratchet.languages.tree import NOTHING, Node, in_place_of, rewrite


def with_old_forms(language: Language, old: Node, new: Node) -> Node:
    """The new block, with each such statement as it was."""
    present = {one.key for one in new.children}
    missing = {one.key: one for one in old.children if one.key not in present}
    if not missing:
        return new
    by_effect = {_effect(language, one): one for one in missing.values()}
    taken = old.names()
    kept = {one.key for one in old.children}
    statements: list[Node] = []
    for statement in new.children:
        original = NOTHING
        if statement.key not in kept:
            inlined = _inlined(language, statements[-1], statement, taken) if statements else NOTHING
            if original := missing.get(inlined.key, NOTHING):
                statements.pop()
            elif _only_names_more(language, statement, same := by_effect.get(_effect(language, statement)), taken):
                original = same or NOTHING
        statements.append(original or statement)
    return new.holding(statements)


def _core(language: Language, statement: Node) -> Node:
    while statement.kind in language.wrappers and len(statement.children) == 1:
        statement = statement.at(0)
    return statement


def _effect(language: Language, statement: Node) -> int:
    core = _core(language, statement)
    return language.value(core).key if language.is_plain_assignment(core) else core.key


def _inlined(language: Language, previous: Node, statement: Node, taken: set[str]) -> Node:
    """`check(f())` from `x = f()` and `check(x)`."""
    core = _core(language, previous)
    name = language.target(core)
    value = language.value(core)
    if not (language.is_plain_assignment(core) and value and name.kind == "identifier") or name.text in taken:
        return NOTHING
    return rewrite(statement, lambda node: in_place_of(node, value) if node.key == name.key else node)


def _only_names_more(language: Language, new: Node, old: Node | None, taken: set[str]) -> bool:
    """`x = f()` for `f()`, or `x, err := f()` for `x, _ := f()`."""
    if old is None:
        return False
    before, after = (_targets(language, _core(language, one)) for one in (old, new))
    before = before or ["_"] * len(after)
    if not after or len(before) != len(after) or "" in after:
        return False
    return all(was == now or (was == "_" and now not in taken) for was, now in zip(before, after, strict=True))


def _targets(language: Language, node: Node) -> list[str]:
    if not language.is_plain_assignment(node):
        return []
    target = language.target(node)
    return [one.text for one in target.children or (target,)]
