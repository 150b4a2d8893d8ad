"""Whether an added statement can alter what the old ones after it do."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from ratchet.languages.language import Language
from ratchet.languages.outline import local_names
from ratchet.languages.tree import NOTHING, Node

_MUTATING = re.compile(
    r".+\.(append|extend|insert|remove|pop\w*|clear|update|setdefault|sort|reverse|add|discard|push\w*|shift|unshift"
    r"|splice|fill|set|delete|truncate|drain|retain|reset|Reset|Set|Add|Delete)"
)


@dataclass
class Later:
    """The old code that runs after some point of a block."""

    outer: "Later | None" = None
    exists: bool = False
    repeats: bool = False  # the point is in a loop
    exists_in_loop: bool = False  # before its next round
    catches: bool = False  # a failure here is caught or expected
    reads: set[str] = field(default_factory=set)
    rebinds: set[str] = field(default_factory=set)  # before it reads them
    known: Collection[str] = ()  # names that other functions may read

    def needs(self, name: str) -> bool:
        if name in self.reads or name in self.known:
            return True
        return name not in self.rebinds and self.outer is not None and self.outer.needs(name)

    def inside(self) -> "Later":
        return Later(
            self, exists=self.exists, repeats=self.repeats, exists_in_loop=self.exists_in_loop, catches=self.catches
        )

    def precede_with(self, language: Language, statement: Node) -> None:
        self.exists = True
        self.exists_in_loop = True
        rebound = set(_always_bound(language, statement))
        self.rebinds |= rebound
        self.reads -= rebound
        self.reads |= free_reads(language, statement)


def free_reads(language: Language, node: Node) -> set[str]:
    """The variables whose value from before the node it may read."""
    if node.kind == "identifier":
        return {node.text}
    if node.kind in language.blocks:
        later = Later()
        for statement in reversed(node.children):
            later.precede_with(language, statement)
        return later.reads
    made: set[str] = set()
    if language.is_function(node):
        made.update(language.bound(node.child("parameters")))
    elif node.kind not in language.updates:
        made.update(language.binds(node))
    value = language.value(node)
    reads = free_reads(language, value) if value else set()
    for child in node.children:
        if child is not value:
            reads |= free_reads(language, child) - made
            if child.kind not in language.blocks:
                made.update(_always_bound(language, child))
    return reads


def _always_bound(language: Language, statement: Node) -> Iterator[str]:
    if statement.kind in language.assignments:
        if statement.kind not in language.updates:
            yield from language.binds(statement)
    elif statement.kind in language.wrappers:
        for child in statement.children:
            yield from _always_bound(language, child)


@dataclass
class Addition:
    """Judges one added statement. Each reason completes "a statement that ..."."""

    language: Language
    statement: Node
    later: Later
    fresh: Collection[str] = ()  # variables that only added code has given a value
    unread: Collection[str] = ()

    def harm(self) -> str:
        nodes = list(self.statement.walk(self.language.is_function))
        if any(self._skips(node) for node in nodes):
            return "can skip or end it"
        if self.later.catches:
            return "can fail in place of the old ones"
        if not (self.later.exists or self.later.repeats) or self._only_defines_tests():
            return ""
        if self._leaves(self.statement, in_loop=False):
            return "can end it early"
        if name := next(filter(None, map(self._rebound, self._writes())), ""):
            return f"rebinds {name}"
        if not self.later.exists:
            return self.mutation()
        return self.patch() or self.mutation() or self._unknown_call()

    def patch(self) -> str:
        language = self.language
        for node in self.statement.walk(lambda node: language.is_function(node) or language.restores(node)):
            if language.calls_one(node, language.patching) and not self._only_on_fresh(node):
                return "patches something"
            if node.kind in language.assignments and (name := self._altered(language.target(node))):
                return f"alters {name}"
        return ""

    def _only_defines_tests(self) -> bool:
        """Those run apart from the statements around them."""
        language = self.language
        if self.statement.kind in language.conditions and not self.statement.child("alternative"):
            statements = self.statement.child("consequence").children
        else:
            statements = (self.statement,)
        return all(language.calls_one(self._call_of(one), language.defining_tests) for one in statements)

    def _skips(self, node: Node) -> bool:
        return node.kind in self.language.transforming or self.language.calls_one(node, self.language.skipping)

    def _leaves(self, node: Node, *, in_loop: bool) -> bool:
        language = self.language
        if node.kind in language.jumps:
            return not in_loop and (self.later.exists_in_loop or not node.kind.startswith("continue"))
        if node.kind in language.returns:
            return True
        if language.is_function(node):
            return False
        for child in node.children:
            if self._leaves(child, in_loop=in_loop or node.kind in language.loops):
                return True
            if node.kind in language.blocks and language.calls_one(self._call_of(child), language.failing):
                break  # the test has failed by now
        return False

    def _writes(self) -> Iterator[tuple[str, bool]]:
        """Each variable that gets a value, and whether that makes a new one for this block alone."""
        language = self.language
        own = set(_always_bound(language, self.statement))
        if not language.is_block_scoped:
            nodes = self.statement.walk(lambda node: language.is_function(node) or "comprehension" in node.kind)
            yield from ((name, False) for node in nodes for name in language.binds(node))
            return
        local = local_names(language, self.statement)
        own.update(language.binds(self.statement) if self.statement.kind not in language.loops else ())
        yield from ((name, name in local) for name in own)
        for node in self.statement.walk():
            yield from ((name, False) for name in language.binds(node) if name not in local)

    def _rebound(self, write: tuple[str, bool]) -> str:
        name, is_declared = write
        needed = name in self.later.reads if is_declared else self.later.needs(name)
        return name if (needed and name != "_") or name == "*" else ""

    def _altered(self, target: Node) -> str:
        for node in target.walk(lambda node: node.kind in self.language.members):
            if node.kind not in self.language.members:
                continue
            name = self.language.callee(node)
            root, _, rest = name.partition(".")
            if root in ("self", "cls", "this", "") and rest and not self.later.needs("." + rest.partition(".")[0]):
                continue
            if not self._is_fresh(root):
                return name or "an object"
        return ""

    def mutation(self) -> str:
        language = self.language
        local = local_names(language, self.statement)
        for node in self.statement.walk():
            root = language.callee(node).partition(".")[0] if language.calls_one(node, _MUTATING) else ""
            if root and root not in local and node.at(0).at(0).kind == "identifier" and self._is_old(root):
                return f"alters {root}"
        return ""

    def _unknown_call(self) -> str:
        """A call whose result nothing uses is there for its effect."""
        language = self.language
        statements = [self.statement]
        for node in self.statement.walk(lambda node: language.is_function(node) or language.expects_failure(node)):
            if node.kind in language.blocks:
                statements += node.children
        for call in filter(None, map(self._call_of, statements)):
            is_plain = language.calls_one(call, language.asserting) or language.calls_one(call, language.logging)
            if not (is_plain or self._only_on_fresh(call)):
                return f"calls {language.callee(call).strip('.') or 'an unnamed function'}"
        return ""

    def _call_of(self, node: Node) -> Node:
        language = self.language
        if node.kind in language.assignments:
            names = language.binds(node)
            is_unused = names and all(name in self.unread for name in names)
            return self._call_of(language.value(node)) if is_unused else NOTHING
        if node.kind in language.wrappers and not language.restores(node):
            return next(filter(None, map(self._call_of, node.children)), NOTHING)
        return node if node.kind in language.calls else NOTHING

    def _only_on_fresh(self, call: Node) -> bool:
        """Whether it is a method of a new object, or a function whose first argument is one."""
        language = self.language
        root = language.callee(call).partition(".")[0]
        is_patch = language.calls_one(call, language.patching)
        if self._is_fresh(root) and not (is_patch and language.has_fixtures):  # a new `monkeypatch` patches old things
            return True
        if call.at(0).kind in language.members and root in self.later.reads and not is_patch:
            return False
        subject = call.child("arguments").at(0) if root else call.at(0)
        return any(map(self._is_fresh, subject.names()))

    def _is_old(self, name: str) -> bool:
        return self.later.needs(name) and not self._is_fresh(name)

    def _is_fresh(self, name: str) -> bool:
        return name in self.fresh and name not in self.later.reads
