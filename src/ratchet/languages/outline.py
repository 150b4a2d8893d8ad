"""The tests of a file, and the scopes that hold them and what they use."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ratchet.languages import cases
from ratchet.languages.language import Item, Language, Role
from ratchet.languages.tree import NOTHING, Node


@dataclass(eq=False)
class Scope:
    """A file's top level, or a suite."""

    outline: "Outline"
    parent: "Scope | None" = None
    suite: Item | None = None
    items: list[Item] = field(default_factory=list)

    @cached_property
    def chain(self) -> list["Scope"]:
        """From the file's top level down to this scope."""
        return [*self.parent.chain, self] if self.parent else [self]

    @cached_property
    def address(self) -> tuple[str, ...]:
        titles = (scope.suite.name for scope in self.chain if scope.suite and scope.suite.name)
        return (self.outline.path, *titles)

    @property
    def marks(self) -> tuple[Node, ...]:
        return self.suite.marks if self.suite else ()

    @property
    def is_class(self) -> bool:
        return self.suite is not None and self.suite.node.kind in self.outline.language.types

    @property
    def inherits(self) -> bool:
        """Whether it is a class with a base of the project's own, which may use any of its members."""
        bases = (mark.spelling() for mark in self.marks if mark.kind != "decorator")
        return self.is_class and not all(map(self.outline.language.plain_mark.match, bases))

    @cached_property
    def bindings(self) -> dict[str, list[Item]]:
        """What each name is bound to, in order. A class's members are `.name`."""
        language = self.outline.language
        found = defaultdict(list)
        for item in self.items:
            is_titled = item.role in (Role.TEST, Role.SUITE) and not language.can_redefine
            if not item.name or is_titled:
                continue
            is_method = self.is_class and language.is_function(item.node) and not language.is_fixture(item.node)
            if self.is_class:
                found["." + item.name].append(item)
            if not is_method:
                found[item.name].append(item)
        return dict(found)

    def having(self, *roles: Role) -> list[Item]:
        return [item for item in self.items if item.role in roles]


@dataclass(frozen=True)
class Placed:
    item: Item
    scope: Scope

    @property
    def path(self) -> str:
        return self.scope.outline.path

    @property
    def language(self) -> Language:
        return self.scope.outline.language

    @property
    def binding(self) -> str:
        """Its key in its scope's `bindings`."""
        return "." + self.item.name if self.scope.is_class else self.item.name

    @property
    def source(self) -> str:
        return self.language.absolute(self.item.source, self.path)

    @property
    def module(self) -> str:
        return self.source.rpartition(":")[0]


class Outline:
    """Of a loosened tree."""

    def __init__(self, path: str, language: Language, tree: Node, collected: Collection[str] = ()) -> None:
        self.path = path
        self.language = language
        self.tree = tree
        self.scopes: list[Scope] = []
        self.root = Scope(self)
        self.collected = collected
        self._fill(self.root, self.tree)

    def _fill(self, scope: Scope, body: Node) -> None:
        self.scopes.append(scope)
        for statement in body.children:
            for item in self.language.items(statement, self.collected):
                scope.items.append(item)
                if item.role is Role.SUITE:
                    self._fill(Scope(self, scope, item), item.body)

    def having(self, role: Role) -> Iterator[Placed]:
        return (Placed(item, scope) for scope in self.scopes for item in scope.having(role))

    @cached_property
    def tests(self) -> list[Placed]:
        return list(self.having(Role.TEST))

    @cached_property
    def names(self) -> set[str]:
        """The variables that it mentions, and its members as `.name`."""
        return self.tree.names() | self.members

    @cached_property
    def members(self) -> set[str]:
        return {"." + name for name in self.member_names}

    @cached_property
    def member_names(self) -> set[str]:
        return {node.text for node in self.tree.walk() if node.kind == "property"}

    @cached_property
    def own_names(self) -> set[str]:
        """What the file itself defines."""
        return {one.item.name for one in self.having(Role.DEFINITION)}

    @cached_property
    def case_lists(self) -> set[Node]:
        return cases.case_lists(self.language, self.tree)


def star_imports(scopes: Sequence[Scope]) -> dict[str, Placed]:
    """By module."""
    found = (Placed(item, scope) for scope in scopes for item in scope.bindings.get("*", ()))
    return {one.module: one for one in found}


def outside_names(language: Language, item: Item) -> set[str]:
    """The names that an item takes from around it: globals, fixtures, and its class's members as `.name`."""
    node = item.node
    if item.role is Role.SUITE:
        return {name for mark in item.marks for name in mark.names()}
    if item.role is Role.IMPORT:
        return set()
    names = set()
    for one in node.walk():
        if one.kind == "identifier":
            names.add(one.text)
        elif one.kind in language.members and one.at(0).text in ("self", "cls"):
            names.add("." + one.at(-1).text)
    names -= local_names(language, node).keys()
    names.discard(item.name)
    return names | language.fixtures(item)


def local_names(language: Language, node: Node) -> dict[str, Node]:
    """The variables made in a node, in order, each with its first value."""
    found: dict[str, Node] = {}
    for one in node.walk():
        if language.is_function(one):
            for name in language.bound(one.child("parameters")):
                found.setdefault(name, NOTHING)
        if language.declares(one):
            for name in language.binds(one):
                found.setdefault(name, language.value(one))
    return found
