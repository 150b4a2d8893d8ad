"""Whether a change lets an existing test notice less."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ratchet.languages.difference import Difference, Loss
from ratchet.languages.effects import Addition, Later
from ratchet.languages.language import Item, Role
from ratchet.languages.names import Version
from ratchet.languages.outline import Outline, Placed, Scope, outside_names
from ratchet.languages.pairing import pair_tests
from ratchet.languages.tree import Node


@dataclass(frozen=True)
class Weakening:
    path: str
    line: int  # in the new file, or in the old one if the code is gone
    what: str  # a phrase that follows the file's name
    test: str = ""  # the one existing test that it bears on; "" if any that uses the file may be affected
    added_only: bool = False  # nothing old changed, but something new alters how old tests run


@dataclass(frozen=True)
class TestEdits:
    __test__ = False

    weakenings: list[Weakening] = field(default_factory=list)
    renames: dict[str, str] = field(default_factory=dict)  # of tests and suites, from the old last name to the new
    moved: bool = False  # some test is now in another file or suite


class Comparison:
    """Of the files of one language."""

    def __init__(self, old: Version, new: Version) -> None:
        self._old = old
        self._new = new
        self._tests = pair_tests(old.tests, new.tests)
        self._found: dict[Weakening, None] = {}
        self._renames: dict[str, str] = {}
        self._moved = False
        self._compared: set[tuple[object, ...]] = set()
        self._pending: list[tuple[Placed, Placed]] = []
        self._reached: set[Item] = set()  # old definitions that old tests use
        self._new_scopes = {scope.address: scope for scope in reversed(new.scopes)}
        self._partners: dict[Scope, Scope] = {}

    def edits(self) -> TestEdits:
        for test in self._old.tests:
            self._test(test)
        for scope in self._old.scopes:
            self._scope(scope)
        self._follow_names()
        for scope in self._old.scopes:
            self._definitions(scope)
        self._follow_names()
        self._new_tests()
        for outline in self._new.outlines.values():
            if not self._old.outlines[outline.path].root.items:
                self._new_file(outline)
        return TestEdits(list(self._found), self._renames, self._moved)

    def _report(self, where: Placed, what: str, *, test: str = "", added_only: bool = False) -> None:
        self._found[Weakening(where.path, where.item.node.line, what, test, added_only)] = None

    def _report_loss(self, loss: Loss, old: Scope, new: Scope, name: str, test: str = "") -> None:
        path = old.outline.path if loss.is_gone else new.outline.path
        self._found[Weakening(path, loss.node.line, loss.about(name), test)] = None

    def _is_first(self, *what: object) -> bool:
        is_first = what not in self._compared
        self._compared.add(what)
        return is_first

    def _test(self, old: Placed) -> None:
        name = old.item.name
        new = self._tests.get(old)
        if new is None:
            self._report(old, f"has {_label(old.item)} removed", test=name)
            return
        if new.item.name != name:
            self._renames[name] = new.item.name
        self._items(old, new)
        self._surroundings(old.scope, new.scope)
        twins = [len(test.scope.bindings.get(_binding(test), ())) for test in (old, new)]
        if twins[1] > twins[0] and new.scope.outline.language.can_redefine:
            last = Placed(new.scope.bindings[_binding(new)][-1], new.scope)
            self._report(last, f"gains a second {new.item.name}, which hides the first", test=name, added_only=True)

    def _items(self, old: Placed, new: Placed) -> None:
        if not self._is_first(old.item, new.item):
            return
        self._pending.append((old, new))
        difference = Difference(old.scope.outline)
        if loss := difference.of_items(old.item, new.item):
            self._report_loss(loss, old.scope, new.scope, _label(old.item), _test_name(old.item))
        else:
            self._renames.update(difference.titles)

    def _follow_names(self) -> None:
        """Compares what the names of old code meant with what they mean now."""
        while self._pending:
            old, new = self._pending.pop()
            language = old.scope.outline.language
            before = outside_names(language, old.item)
            after = outside_names(language, new.item)
            for name in sorted(before & after):
                if self._is_first(old.scope, new.scope, name):
                    self._name(name, old.scope, new.scope)
            for name in sorted(after - before):
                self._new_name(name, old, new)

    def _new_name(self, name: str, old: Placed, new: Placed) -> None:
        """Old code now uses a fixture or a helper that it did not."""
        language = new.scope.outline.language
        is_fixture = name in language.fixtures(new.item)
        is_known = self._new.meaning(new.scope, name) or language.plain_fixture.fullmatch(name)
        is_only_for_effect = is_fixture and not is_known and name not in new.item.node.child("body").names()
        if is_only_for_effect or self._new.patches(new.scope, name):
            what = f"has {_label(old.item)} use {name.lstrip('.')}, which can alter what it checks"
            self._report(new, what, test=_test_name(old.item))

    def _name(self, name: str, old: Scope, new: Scope) -> None:
        before, after = self._old.meaning(old, name), self._new.meaning(new, name)
        self._reached.update(one.item for one in before)
        shown = name.lstrip(".")
        if len(after) > len(before):
            if not (len(after) == 1 and _was_implicit(after[0], old)):
                self._report(after[-1], f"gains {shown}, which shadows what its tests use", added_only=True)
        elif len(after) < len(before):
            if not (len(before) == 1 and _was_implicit(before[0], new)):
                self._report(before[0], f"has {shown} removed")
        else:
            for was, now in zip(before, after, strict=True):
                if Role.IMPORT in (was.item.role, now.item.role):
                    if _source(was) != _source(now):
                        self._report(now, f"has {shown} bound to something else")
                elif was.item.role is not now.item.role:
                    self._report(now, f"has {shown} changed")
                elif was.item.role is Role.DEFINITION:
                    self._items(was, now)

    def _scope(self, old: Scope) -> None:
        """A scope none of whose tests were found: a helper file, or a class that inherits its tests."""
        if old in self._partners:
            return
        if new := self._new_scopes.get(old.address):
            if (old.items or old.suite) and (new.items or not old.outline.tests):
                self._surroundings(old, new)
        elif old.suite and old.parent and old.is_class and not old.having(Role.TEST):
            self._report(Placed(old.suite, old.parent), f"has {old.suite.name} removed")

    def _surroundings(self, old: Scope, new: Scope) -> None:
        """Compares the hooks, marks and statements that tests ran under with those that they run under now."""
        if not self._is_first(old, new):
            return
        if old.outline.path != new.outline.path or len(old.address) != len(new.address):
            self._moved = True
        self._partners.setdefault(old, new)
        is_same_suite = len(old.chain) == len(new.chain) or old.address[-1] == new.address[-1]
        if old.parent and new.parent and is_same_suite:
            self._suite_names(old, new)
            self._ambient([old], [new])
            self._surroundings(old.parent, new.parent)
        elif old.parent or new.parent:
            self._partners.setdefault(old.chain[0], new.chain[0])
            self._ambient(old.chain, new.chain)
        else:
            self._ambient([old], [new])

    def _suite_names(self, old: Scope, new: Scope) -> None:
        if not (old.suite and new.suite and new.parent):
            return
        name = new.suite.name
        if old.suite.name != name:
            if old.address in self._new_scopes or not (name and old.suite.name):
                self._moved = True
            else:
                self._renames[old.suite.name] = name
        if old.parent and len(new.parent.bindings.get(name, ())) > max(1, len(old.parent.bindings.get(name, ()))):
            last = Placed(new.parent.bindings[name][-1], new.parent)
            self._report(last, f"gains a second {name}, which hides the first", added_only=True)

    def _ambient(self, old: Sequence[Scope], new: Sequence[Scope]) -> None:
        outline = old[0].outline
        marks = [[mark for scope in scopes for mark in scope.marks] for scopes in (old, new)]
        if loss := Difference(outline).of_marks(*marks):
            self._report_loss(loss, old[0], new[0], _label(old[-1].suite))
        for scope in old:
            if scope.suite and scope.parent:
                self._pending.append(
                    (Placed(scope.suite, scope.parent), Placed(scope.suite, new[-1].parent or new[-1]))
                )
        gone, added = self._pair_ambient(_ambient_items(old), _ambient_items(new))
        for placed in gone:
            if not outline.language.is_skip(placed.item):
                self._report(placed, f"has {_label(placed.item)} changed or removed")
        fresh = {item.name for scope in new for item in scope.having(Role.DEFINITION)} - outline.names
        for placed in added:
            self._added(placed, outline, fresh)
        for scope in new:
            self._added_definitions(scope, old, fresh)
        self._star_imports(old, new)

    def _pair_ambient(self, old: list[Placed], new: list[Placed]) -> tuple[list[Placed], list[Placed]]:
        """Compares those that are in both, and returns the rest of each."""
        for key in (lambda item: item.node.key, lambda item: (item.role, item.name or item.node.kind)):
            waiting = defaultdict(list)
            for placed in reversed(new):
                waiting[key(placed.item)].append(placed)
            gone = []
            for placed in old:
                if queue := waiting[key(placed.item)]:
                    self._items(placed, queue.pop())
                else:
                    gone.append(placed)
            old = gone
            new = [placed for queue in waiting.values() for placed in reversed(queue)]
        return old, new

    def _added(self, placed: Placed, old: Outline, fresh: set[str]) -> None:
        item = placed.item
        if item.role is Role.HOOK or item.source:
            self._report(placed, f"gains {_label(item)}, which changes how existing tests run", added_only=True)
        elif harm := Addition(old.language, item.node, Later(exists=True, known=old.names), fresh).harm():
            self._report(placed, f"gains code outside its tests that {harm}", added_only=True)

    def _added_definitions(self, new: Scope, old: Sequence[Scope], fresh: set[str]) -> None:
        outline = old[0].outline
        known = {item.name for scope in old for item in scope.items}
        for item in new.having(Role.DEFINITION):
            if item.name in known:
                continue
            if _acts_unasked(item, new, outline, fresh):
                what = f"gains {item.name}, which changes how existing tests run"
                self._report(Placed(item, new), what, added_only=True)

    def _star_imports(self, old: Sequence[Scope], new: Sequence[Scope]) -> None:
        before = {_source(one) for one in _stars(old)}
        after = {_source(one): one for one in _stars(new)}
        is_replaced = before - after.keys() and old[0].outline.path == new[0].outline.path
        if is_replaced or old[0].outline.language.can_redefine:
            explicit = {
                _source(Placed(item, one)).rpartition(":")[0] for one in old for item in one.having(Role.IMPORT)
            }
            for source in sorted(after.keys() - before):
                if source.rpartition(":")[0] not in explicit:
                    self._report(
                        after[source], "gains an import of *, which can shadow what its tests use", added_only=True
                    )

    def _definitions(self, old: Scope) -> None:
        """Files that did not change may use them too."""
        new = self._new_scopes.get(old.address) if old.parent is None else self._partners.get(old)
        seen: Counter[str] = Counter()
        for item in old.having(Role.DEFINITION):
            placed = Placed(item, old)
            forms = new.bindings.get(_binding(placed), []) if new else []
            index = seen[item.name]
            seen[item.name] += 1
            if new and forms[index:] and forms[index].role is Role.DEFINITION:
                self._items(placed, Placed(forms[index], new))
                if len(forms) > len(old.bindings.get(_binding(placed), ())):
                    what = f"gains a second {item.name}, which hides the first"
                    self._report(Placed(forms[-1], new), what, added_only=True)
            elif item not in self._reached:
                self._gone(placed, is_scope_left=new is not None)

    def _gone(self, old: Placed, *, is_scope_left: bool) -> None:
        name = old.item.name
        if elsewhere := self._new.defining(name):
            self._items(old, elsewhere)
            return
        owner, _, member = name.partition(".")
        if member:
            is_needed = self._new.defining(owner) is not None
        elif old.scope.is_class:
            is_needed = is_scope_left and old.scope.inherits
        else:
            is_needed = not old.scope.outline.tests
        if is_needed:
            self._report(old, f"has {name} removed")

    def _new_tests(self) -> None:
        old_marks = {mark.key for marks in _all_marks(self._old) for mark in marks}
        paired = set(self._tests.values())
        partners = set(self._partners.values())
        for scope in self._new.scopes:
            language = scope.outline.language
            for item in scope.having(Role.TEST, Role.SUITE):
                placed = Placed(item, scope)
                if any(language.focus_mark.match(mark.spelling()) and mark.key not in old_marks for mark in item.marks):
                    self._report(placed, "gains an `only`, which stops its other tests from running", added_only=True)
                elif scope in partners and placed not in paired and self._overrides(placed):
                    what = f"gains a {item.name} that hides the inherited one"
                    self._report(placed, what, test=item.name, added_only=True)

    def _overrides(self, test: Placed) -> bool:
        scope = test.scope
        if not (scope.is_class and scope.parent):
            return False
        bases = (one for mark in scope.marks for one in self._new.meaning(scope.parent, mark.text))
        return any(node.child("name").text == test.item.name for base in bases for node in base.item.body.children)

    def _new_file(self, outline: Outline) -> None:
        """Tests share a process, so a new file can reach the old ones."""
        language = outline.language
        if language.is_block_scoped and not language.is_shared(outline.path):
            return
        known = {item.node.key for scope in self._old.scopes for item in scope.items}
        fresh = {item.name for item in outline.root.having(Role.DEFINITION, Role.SUITE)}
        if language.has_fixtures and language.is_shared(outline.path):
            self._added_definitions(outline.root, [self._old.outlines[outline.path].root], fresh)
        for item in outline.root.having(Role.HOOK, Role.STATEMENT):
            placed = Placed(item, outline.root)
            if item.node.key in known or item.node.kind == "directive":
                continue
            if language.is_shared(outline.path):
                self._added(placed, self._old.outlines[outline.path], fresh)
            elif item.role is Role.STATEMENT and (harm := Addition(language, item.node, Later(), fresh).patch()):
                self._report(placed, f"gains code outside its tests that {harm}", added_only=True)


def _label(item: Item | None) -> str:
    if item is None or (item.role is Role.SUITE and not item.name):
        return "its tests"
    if item.role is Role.STATEMENT:
        return "the code outside its tests"
    if not item.name:
        return "a test"
    return item.name if item.name.replace(".", "").isidentifier() else f'"{item.name}"'


def _test_name(item: Item) -> str:
    return item.name if item.role is Role.TEST else ""


def _binding(placed: Placed) -> str:
    return "." + placed.item.name if placed.scope.is_class else placed.item.name


def _source(placed: Placed) -> str:
    return placed.scope.outline.language.absolute(placed.item.source, placed.path)


def _acts_unasked(item: Item, scope: Scope, old: Outline, fresh: set[str]) -> bool:
    """Whether a new definition reaches old tests that do not name it."""
    language = old.language
    if language.is_fixture(item.node):
        return language.is_shared(old.path) and bool(language.plain_fixture.fullmatch(item.name))
    if scope.inherits and "." + item.name not in scope.outline.members:
        return True
    if language.is_function(item.node) or item.node.kind in language.types:
        return False
    is_for_effect = (
        item.name == "_" and language.can_redefine and language.value(item.node.at(0)).kind in language.calls
    )
    addition = Addition(language, item.node, Later(exists=True, known=old.names), fresh)
    return is_for_effect or language.has_side_effects(item.node, fresh) or bool(addition.mutation())


def _ambient_items(scopes: Sequence[Scope]) -> list[Placed]:
    return [Placed(item, scope) for scope in scopes for item in scope.having(Role.HOOK, Role.STATEMENT)]


def _stars(scopes: Sequence[Scope]) -> list[Placed]:
    return [Placed(item, scope) for scope in scopes for item in scope.bindings.get("*", ())]


def _was_implicit(imported: Placed, other: Scope) -> bool:
    """Whether an import names what the other version gets from a `*` or from the runner."""
    if imported.item.role is not Role.IMPORT:
        return False
    module = _source(imported).rpartition(":")[0]
    starred = {_source(one).rpartition(":")[0] for one in _stars(other.chain)}
    language = other.outline.language
    if "super" in starred and imported.path != other.outline.path:  # inline tests that left their module
        return True
    return module in starred or bool(language.runner_module.fullmatch(module))


def _all_marks(version: Version) -> Iterable[tuple[Node, ...]]:
    return (item.marks for scope in version.scopes for item in scope.items)
