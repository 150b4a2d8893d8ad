"""Old statements that are restated only to stand in a subtest, or so that an added assertion can see a value."""

from collections.abc import Iterator

from ratchet.languages.effects import free_reads
from ratchet.languages.language import Language
from ratchet.languages.tree import NOTHING, Node, in_place_of, rewrite


def with_old_forms(language: Language, old: Node, new: Node) -> Node:
    """The new block, with each such statement as it was."""
    if not _missing(old, new):
        return new
    new = new.holding(_unfolded(language, old, new))
    missing = _missing(old, new)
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
        statements.append(original.but(line=statement.line) if original else statement)
    return new.holding(statements)


def _missing(old: Node, new: Node) -> dict[int, Node]:
    present = {one.key for one in new.children}
    return {one.key: one for one in old.children if one.key not in present}


def _unfolded(language: Language, old: Node, new: Node) -> Iterator[Node]:
    """The new statements, with old ones that went into a subtest or into the head of an `if` back in line."""
    missing = _missing(old, new)
    taken = old.names()
    had_subtests = any(map(language.subtest_body, old.children))
    for index, statement in enumerate(new.children):
        body = language.subtest_body(statement)
        head = statement.child("initializer")
        is_wrapping = not had_subtests and any(one.key in missing for one in body.children)
        if is_wrapping and not _hides_variables(language, body, new.holding(new.children[index + 1 :])):
            yield _emptied(statement, body)
            yield from body.children
        elif statement.kind in language.conditions and head.kind in language.declarations:
            yield from _unheaded(language, statement, missing, taken)
        else:
            yield statement


def _hides_variables(language: Language, body: Node, rest: Node) -> bool:
    """Whether the code after a subtest reads a name that is now the subtest's own."""
    if not language.is_block_scoped:
        return False
    declared = {name for one in body.all(*language.declarations) for name in language.binds(one)}
    return bool(declared & free_reads(language, rest))


def _emptied(statement: Node, body: Node) -> Node:
    if statement is body:
        return body.holding(())
    return statement.holding(_emptied(child, body) for child in statement.children)


def _unheaded(language: Language, statement: Node, missing: dict[int, Node], taken: set[str]) -> list[Node]:
    """Go's `if x := f(); x != 1 {}`, where `f()` was a statement or a part of the condition."""
    head = statement.child("initializer")
    rest = statement.without("initializer")
    call = Node("expression_statement", children=(language.value(head).but(field=""),), line=statement.line)
    if call.key in missing:
        return [call, rest]
    inlined = _inlined(language, head, rest, taken)
    return [inlined] if inlined.key in missing else [statement]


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
