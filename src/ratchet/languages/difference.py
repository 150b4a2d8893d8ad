"""Whether new code still checks all that a piece of old code did."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ratchet.languages import forms
from ratchet.languages.effects import Addition, Later, free_reads
from ratchet.languages.language import Item, Role
from ratchet.languages.moves import Move, Moves
from ratchet.languages.outline import Outline, local_names
from ratchet.languages.restating import with_old_forms
from ratchet.languages.tree import NOTHING, Node, renamed, rewrite


@dataclass(frozen=True)
class Loss:
    phrase: str  # "{}" stands for the test or helper. Empty until the enclosing statement names it.
    node: Node
    is_gone: bool = False  # the node is of the old file

    def about(self, name: str) -> str:
        return self.phrase.replace("{}", name, 1)


@dataclass
class Difference:
    outline: Outline  # the old file's
    moves: Moves
    followed: list[Move] = field(default_factory=list)  # by imports within the code
    titles: dict[str, str] = field(default_factory=dict)  # of the subtests that it found renamed
    fresh: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._language = self.outline.language

    def of_items(self, old: Item, new: Item) -> Loss | None:
        if old.node.key == new.node.key:
            return None
        if old.role is not Role.TEST:
            later = Later(exists=True, known=self._shared_names())
            return self._with_renamed_locals(old.node, new.node, later)
        if loss := self.of_marks(old.marks, new.marks):
            return loss
        if self._language.has_fixtures:
            return self._of_parameters(old, new) or self._with_renamed_locals(old.body, new.body, Later())
        count = len(old.parameters)
        return self._with_renamed_locals(self._as_function(old, count), self._as_function(new, count), Later())

    def of_marks(self, old: Sequence[Node], new: Sequence[Node]) -> Loss | None:
        language = self._language
        added = _less(new, old)
        for mark in _less(old, new):
            grown = next((one for one in added if not self._of_nodes(mark, one, Later())), None)
            spelling = mark.spelling()
            if grown:
                added.remove(grown)
            elif any(language.case_sources(node) for node in mark.walk()):
                return self._lost_case(mark, added)
            elif not (language.skip_mark.match(spelling) or language.idle_mark.match(spelling)):
                return Loss("has a mark or base of {} changed or removed", mark, is_gone=True)
        for mark in added:
            spelling = mark.spelling()
            if language.skip_mark.match(spelling):
                return Loss("has {} skipped, or its failure excused", mark)
            is_empty = any(one.kind in language.lists and not one.children for one in language.arguments(mark.at(1)))
            if is_empty or not (language.plain_mark.match(spelling) or language.idle_mark.match(spelling)):
                return Loss("changes how {} is run", mark)
        return None

    def _lost_case(self, mark: Node, added: list[Node]) -> Loss:
        """Points at the very case, where the mark has a new form."""
        losses = (self._of_nodes(mark, one, Later()) for one in added)
        found = next((loss for loss in losses if loss and loss.is_gone), None)
        return found or Loss("has a case of {} changed or removed", mark, is_gone=True)

    def _shared_names(self) -> set[str]:
        return self.outline.members if not self._language.is_block_scoped else self.outline.names

    def _as_function(self, test: Item, parameter_count: int) -> Node:
        parameters = Node("parameters", children=test.parameters[:parameter_count], field="parameters")
        return Node("test", children=(parameters, test.body), line=test.node.line)

    def _of_parameters(self, old: Item, new: Item) -> Loss | None:
        language = self._language
        dropped = [one for one in _less(old.parameters, new.parameters) if one.text != "self"]  # it may leave its class
        if dropped or language.fixtures(old) - language.fixtures(new) - {"self"}:
            return Loss("has an argument of {} changed or removed", new.node)
        self.fresh = {name for one in _less(new.parameters, old.parameters) for name in language.bound(one)}
        if self.fresh and (shadowed := self.fresh & free_reads(language, old.body)):
            return Loss(f"gains an argument of {{}} that shadows {min(shadowed)}", new.node)
        return None

    def _with_renamed_locals(self, old: Node, new: Node, later: Later) -> Loss | None:
        loss = self._of_nodes(old, new, later)
        if loss and (names := self._renamed_locals(old, new)):
            loss = self._of_nodes(old, renamed(new, names), later)
        return _named(loss, "has {} changed", new)

    def _renamed_locals(self, old: Node, new: Node) -> dict[str, str]:
        """From each new name to the old one."""
        before = self._renamable(old, new)
        after = self._renamable(new, old)
        if len(before) == len(after):
            return dict(zip(after, before, strict=True))
        by_value = {value.key: name for name, value in reversed(after.items())}
        return {by_value[value.key]: name for name, value in before.items() if value.key in by_value}

    def _renamable(self, node: Node, other: Node) -> dict[str, Node]:
        language = self._language
        found = dict.fromkeys(language.bound(node.child("parameters")), NOTHING) | local_names(language, node)
        fixed = other.names()
        if language.has_fixtures:
            fixed.update(language.bound(node.child("parameters")))
        return {name: value for name, value in found.items() if name not in fixed}

    def _of_statements(self, old: Node, new: Node, later: Later) -> Loss | None:
        return _named(self._of_nodes(old, new, later), f"has {self._noun(old)} of {{}} changed", new)

    def _noun(self, statement: Node) -> str:
        return "an assertion" if self._language.checks(statement) else "a statement"

    def _of_nodes(self, old: Node, new: Node, later: Later) -> Loss | None:
        if old.key == new.key:
            return None
        loss = self._of_parts(old, new, later)
        if loss is None or self._is_rewritten(old, new, later):
            return None
        if not (loss.phrase or loss.node) and new.start < new.end:
            return Loss("", new)
        return loss

    def _is_rewritten(self, old: Node, new: Node, later: Later) -> bool:
        """Whether the new code is a known other form of the old, and notices no less."""
        language = self._language
        own = self.outline.own_names
        other = language.rewritten(old)
        if other.kind == new.kind and language.callee(old) not in own and not self._of_parts(other, new, later):
            return True
        known = list(language.same_forms)
        if not later.catches:  # where a failure is expected, a stricter check passes more often
            known += language.stricter_forms
        inner = self._entering(old, later)
        for match in forms.matches(language, known, old, new):
            if not match.replaced & own and not any(self._of_nodes(*pair, inner) for pair in match.operands):
                return True
        return False

    def _of_parts(self, old: Node, new: Node, later: Later) -> Loss | None:
        language = self._language
        if language.is_plain_assignment(old) and language.is_plain_assignment(new) and old.kind != new.kind:
            same_target = language.target(old).key == language.target(new).key
            return self._of_nodes(language.value(old), language.value(new), later) if same_target else _DIFFERS
        if old in self.outline.case_lists and new.kind in language.lists:
            return self._of_cases(old, new)
        if old.kind != new.kind:
            return _DIFFERS
        if old.kind in language.import_statements:
            return self._of_imports(old, new, later)
        if old.kind in language.blocks:
            return self._of_blocks(old, new, later)
        if old.kind in ("title", "label"):
            self.titles[old.text] = new.text
            return None
        if old.kind == "count":  # of the assertions to expect
            return None
        if old.kind == "rows":
            return self._of_cases(old, new)
        if old.kind == "fields":
            return _DIFFERS if _less(old.children, new.children) else None
        if old.text != new.text or len(old.children) != len(new.children):
            return _DIFFERS
        inner = self._entering(old, later)
        for before, after in zip(old.children, new.children, strict=True):
            if before.field != after.field:
                return _DIFFERS
            if loss := self._of_nodes(before, after, later if before.kind in language.unguarded else inner):
                return loss
        return None

    def _of_imports(self, old: Node, new: Node, later: Later) -> Loss | None:
        before = self._imported(old)
        after = self._imported(new)
        added = dict(after - before)
        for name, source in before - after:
            move = self.moves.followed(source, added.pop(name, ""))
            if move is None:
                return _DIFFERS
            self.followed.append(move)
        return _DIFFERS if any(map(later.needs, added)) else None

    def _imported(self, statement: Node) -> set[tuple[str, str]]:
        language = self._language
        return {(item.name, language.absolute(item.source, self.outline.path)) for item in language.imports(statement)}

    def _entering(self, node: Node, later: Later) -> Later:
        language = self._language
        inner = later.inside()
        if node.kind in language.loops:
            inner.reads = free_reads(language, node.child("body")) - set(language.binds(node))
            inner.repeats = True
            inner.exists_in_loop = False
        elif language.expects_failure(node) or language.swallows_failure(node):
            inner.catches = True
        elif node.kind in language.calls and language.is_assertion(node):  # a subtest ends by itself
            inner.exists = False
            inner.repeats = False
        elif node.kind in language.types:
            inner.known = _EVERY_NAME if node.child("superclasses", "class_heritage") else self.outline.member_names
        else:
            return later
        return inner

    def _of_cases(self, old: Node, new: Node) -> Loss | None:
        cases = [self._less_new_columns(case) for case in new.children]
        added = _less(cases, old.children)
        alike = defaultdict(list)
        for case in reversed(added):
            alike[self._skeleton(case)].append(case)
        for case in _less(old.children, cases):
            candidates = alike[self._skeleton(case)]
            if not candidates or self._of_nodes(case, candidates.pop(), Later()):
                return Loss("has a case of {} changed or removed", case, is_gone=True)
        if old.kind in ("dictionary", "object"):  # a later entry replaces an earlier one
            keys = Counter(case.at(0).key for case in new.children)
            if twin := next((case for case in added if keys[case.at(0).key] > 1), None):
                return Loss("has a case of {} replaced", twin)
        return None

    def _less_new_columns(self, case: Node) -> Node:
        """A row of a table, without the fields that no old code can have read."""
        columns = case.all(*self._language.columns)
        known = (self.outline.names, self.outline.member_names)
        unknown = {one for one in columns if not any(one.at(0).text in names for names in known)}
        return case.holding(one for one in case.children if one not in unknown) if unknown else case

    def _of_blocks(self, old: Node, new: Node, outer: Later) -> Loss | None:
        before = self._essential(old)
        new = with_old_forms(self._language, old, new)
        loss = self._of_sequences(before, old, new, outer, from_the_end=False)
        if loss and loss.phrase.startswith("gains") and loss.node in new.children:
            # Where statements repeat, the added ones may be the earlier.
            return self._of_sequences(before, old, new, outer, from_the_end=True) and loss
        return loss

    def _of_sequences(
        self, before: list[Node], old: Node, new: Node, outer: Later, *, from_the_end: bool
    ) -> Loss | None:
        language = self._language
        step = -1 if from_the_end else 1
        pairs = self._aligned(before[::step], new.children[::step])
        if isinstance(pairs, Loss):
            return pairs
        spare = Counter(one.key for one in old.children) - Counter(one.key for one in before)
        added = [one for one in new.children if one not in pairs]
        if hoisted := self._hoisted(added, old):
            return Loss(f"gains a function in {{}} that shadows {hoisted.child('name').text}", hoisted)
        fresh = self.fresh | set(self._fresh_names(added))
        mentions = Counter(node.text for node in new.walk() if node.kind == "identifier")
        unread = {name for name in fresh if mentions[name] == 1}
        later = outer.inside()
        for statement in reversed(new.children):
            if original := pairs.get(statement):
                if loss := self._of_statements(original, statement, later):
                    return loss if self._is_surely_paired(original, statement, added) else self._gone(original)
                later.precede_with(language, original)
            elif spare[statement.key]:
                spare[statement.key] -= 1
            elif harm := Addition(language, statement, later, fresh, unread).harm():
                return Loss(f"gains a statement in {{}} that {harm}", statement)
        return None

    def _is_surely_paired(self, old: Node, new: Node, added: list[Node]) -> bool:
        """Else an added statement may as well be the old one's new form, and only the old line is sure."""
        is_alike = self._skeleton(old) == self._skeleton(new) or _mentions(old) == _mentions(new)
        return is_alike or not any(one.kind == new.kind for one in added)

    def _gone(self, statement: Node) -> Loss:
        return Loss(f"has {self._noun(statement)} of {{}} changed or removed", statement, is_gone=True)

    def _hoisted(self, added: list[Node], old: Node) -> Node:
        """An added function may be in scope above the place where it stands."""
        functions = [one for one in added if self._language.is_function(one)]
        read = free_reads(self._language, old) if functions else set()
        return next((one for one in functions if one.child("name").text in read), NOTHING)

    def _is_dispensable(self, statement: Node) -> bool:
        """A skip, or a line that only prints."""
        language = self._language
        if statement.kind in language.conditions and not statement.child("alternative"):
            body = statement.child("consequence").children
            return bool(body) and all(map(self._is_dispensable, body))
        call = statement.at(0) if statement.kind in language.wrappers else statement
        return language.calls_one(call, language.skipping) or language.calls_one(call, language.printing)

    def _essential(self, block: Node) -> list[Node]:
        language = self._language
        statements = [one for one in block.children if not self._is_dispensable(one)]
        if not block.all(*language.import_statements):
            return statements
        used = {"*"}.union(*(one.names() for one in statements if one.kind not in language.import_statements))
        return [
            one
            for one in statements
            if one.kind not in language.import_statements or used.intersection(language.binds(one))
        ]

    def _fresh_names(self, added: list[Node]) -> Iterator[str]:
        for statement in added:
            for node in statement.walk():
                value = self._language.value(node)
                is_alias = value.kind in ("identifier", "reference_expression", *self._language.members)
                is_alias = is_alias or node.kind in self._language.import_statements
                if self._language.declares(node) and not is_alias:
                    yield from self._language.binds(node)

    def _aligned(self, old: Sequence[Node], new: Sequence[Node]) -> dict[Node, Node] | Loss:
        """From each new statement to the old one that it is. Checks that stand together may be in any order."""
        run_starts: list[int] = []
        for index, statement in enumerate(new):
            continues = index and self._is_check(statement) and self._is_check(new[index - 1])
            run_starts.append(run_starts[-1] if continues else index)
        old_keys = {one.key for one in old}
        places: dict[object, deque[int]] = defaultdict(deque)
        for index, statement in enumerate(new):
            places[statement.key].append(index)
            if statement.key not in old_keys:
                for likeness in self._likenesses(statement):
                    places[likeness].append(index)
        pairs: dict[Node, Node] = {}
        earliest = 0
        for statement in old:
            for likeness in self._keys(statement):
                queue = places[likeness]
                while queue and (queue[0] < earliest or new[queue[0]] in pairs):
                    queue.popleft()
                if queue:
                    pairs[new[queue[0]]] = statement
                    earliest = run_starts[queue[0]]
                    break
            else:
                return self._gone(statement)
        return pairs

    def _keys(self, statement: Node) -> Iterator[object]:
        yield statement.key
        yield from self._likenesses(statement)

    def _likenesses(self, statement: Node) -> Iterator[object]:
        """What a statement may share with its new form, most telling first."""
        yield (
            "titled",
            self._skeleton(statement),
            tuple(one.text for one in statement.walk() if one.kind == "title")[:1],
        )
        yield "renamed", rewrite(statement, _untitled).key
        yield "shaped", self._skeleton(statement)
        if self._language.is_plain_assignment(statement):
            yield "assigns", self._language.target(statement).key
        yield "mentions", _mentions(statement)
        yield "kind", statement.kind

    def _skeleton(self, node: Node) -> int:
        """A key that leaves out whatever may grow."""
        language = self._language
        if node.kind in language.blocks or node.kind in ("title", "label", "count", "fields"):
            return 0
        if node.kind in language.lists and node.field in ("right", "value", "body"):
            return 0
        return hash((node.kind, node.text, *map(self._skeleton, node.children)))

    def _is_check(self, statement: Node) -> bool:
        language = self._language
        if statement.kind in language.wrappers:
            statement = statement.at(-1)
        return language.is_assertion(statement) or language.is_function(statement)


class _Everything(set[str]):
    def __contains__(self, name: object) -> bool:
        return True


_EVERY_NAME = _Everything()
_DIFFERS = Loss("", NOTHING)
_CHECKERS = ("self", "pytest", "isinstance", "assert", "require", "assert_eq", "assert_ne")


def _named(loss: Loss | None, phrase: str, statement: Node) -> Loss | None:
    if loss is None or loss.phrase:
        return loss
    return Loss(phrase, loss.node or statement)


def _mentions(statement: Node) -> frozenset[str]:
    """The variables and values in it, which stay when only the way of checking them changes."""
    leaves = (node for node in statement.walk() if node.kind in ("identifier", "text") or node.text[:1].isdigit())
    return frozenset(node.text for node in leaves).difference(_CHECKERS)


def _less(nodes: Sequence[Node], others: Sequence[Node]) -> list[Node]:
    spare = Counter(one.key for one in others)
    left = []
    for node in nodes:
        spare[node.key] -= 1
        if spare[node.key] < 0:
            left.append(node)
    return left


def _untitled(node: Node) -> Node:
    return node.but(text="") if node.kind == "title" else node
