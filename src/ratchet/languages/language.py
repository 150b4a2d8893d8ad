"""What a language must say about its syntax. Everything else in this package is written over that."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePosixPath

from ratchet.languages import parsing
from ratchet.languages.tree import NOTHING, Node, encode, in_place_of

NEVER = re.compile(r"(?!)")
Kinds = Collection[str]
Forms = Sequence[tuple[str, str]]  # pairs of an old and a new pattern, as `forms` reads them


class Role(Enum):
    TEST = auto()
    SUITE = auto()  # holds other items: a class, a `describe`, a module
    IMPORT = auto()
    DEFINITION = auto()  # acts only where its name is used
    HOOK = auto()  # the runner acts on it unasked
    STATEMENT = auto()


@dataclass(frozen=True, eq=False)
class Item:
    """One thing that a file or a suite holds."""

    role: Role
    node: Node
    name: str = ""
    marks: tuple[Node, ...] = ()  # what a test or suite runs under: decorators, attributes, modifiers, bases
    parameters: tuple[Node, ...] = ()
    body: Node = NOTHING
    source: str = ""  # of an import: "module:name"


class Language:
    """Kinds are tree-sitter's, after `tidy`. A variable is always an `identifier`, and a member's name never is."""

    grammars: tuple[str, ...]
    # Valid code that the grammar refuses, and a form of as many lines that it accepts.
    grammar_gaps: Sequence[tuple[bytes, bytes]] = ()

    comments: Kinds = ("comment",)
    atoms: Kinds = ()  # read as one token
    punctuated: Kinds = ()  # where commas and brackets carry meaning
    parentheses: Kinds = ("parenthesized_expression",)
    blocks: Kinds
    functions: Kinds
    types: Kinds
    calls: Kinds = ("call_expression",)
    members: Kinds  # a.b and a[b]
    assignments: Kinds
    declarations: Kinds = ()  # assignments that make a variable of the enclosing block
    updates: Kinds = ()  # assignments that also read or delete their target
    loops: Kinds
    lists: Kinds  # literals that can hold cases
    returns: Kinds = ("return_statement",)
    jumps: Kinds = ("break_statement", "continue_statement")
    columns: Kinds = ()  # named fields of a case, which tests read only by name
    import_statements: Kinds = ()  # those that may stand in a function
    conditions: Kinds = ("if_statement",)
    wrappers: Kinds  # statements and expressions that only pass on what they hold
    containers: Kinds = ()  # product code whose body may hold inline tests
    handlers: Kinds = ()  # of what a `try` throws
    assertions: Kinds = ()
    transforming: Kinds = ()  # change the whole function, wherever in it they stand
    unguarded: Kinds = ()  # the parts of a statement that catches failures, in which it catches none

    same_forms: Forms = ()
    stricter_forms: Forms = ()  # the new one fails wherever the old one did

    # These match the whole of a `callee`.
    asserting: re.Pattern[str]
    surely_asserting: re.Pattern[str]  # even in product code
    expecting_failure = NEVER
    skipping = NEVER
    patching = NEVER
    defining_tests = NEVER
    failing = NEVER  # fails the test and goes on
    printing = NEVER
    logging = NEVER  # alters nothing that a test reads

    # These match the start of a mark's spelling.
    skip_mark = NEVER
    plain_mark = NEVER  # may be added
    idle_mark = NEVER  # may be added or removed
    focus_mark = NEVER

    plain_fixture = NEVER  # the runner's own, which patch nothing
    runner_module = NEVER  # its names may also be in scope with no import

    directive = NEVER  # a comment that acts
    suppression = NEVER  # a comment that silences a checker for the whole file

    has_fixtures = False  # a test's parameters name definitions
    is_block_scoped = True
    isolates_files = True  # what one test file does on loading cannot reach another
    can_redefine = False  # a second test of one name replaces the first

    def tidy(self, node: Node) -> Node:
        """One form for code that means the same. Sees each node after its children; NOTHING drops it."""
        return node

    def loosen(self, node: Node) -> Node:
        """Like `tidy`, and drops what cannot alter a test's result, such as types and messages."""
        return node

    def rewritten(self, node: Node) -> Node:
        """Another form that means the same, where no pair of patterns can say it. NOTHING if there is none."""
        return NOTHING

    def subtest_body(self, statement: Node) -> Node:
        """The block of a subtest that runs on the spot, as its statements would without it."""
        return NOTHING

    def items(self, node: Node, collected: Collection[str]) -> Iterator[Item]:
        """What a statement of a file or a suite is."""
        raise NotImplementedError

    def imports(self, node: Node) -> Iterator[Item]:
        """The names that a node imports. `*` stands for all of a module's, and "" for none."""
        raise NotImplementedError

    def module_names(self, source: str) -> set[str]:
        """The last names of the modules that an import's source may mean."""
        raise NotImplementedError

    def case_sources(self, node: Node) -> list[Node]:
        """The expressions whose elements this node runs a check for, one by one."""
        if node.kind in self.loops and self.checks(node.child("body")):
            return [self.value(node)]
        return []

    def is_inline_test(self, node: Node) -> bool:
        """Whether a statement of product code exists only under test."""
        return False

    def may_have_inline_tests(self, path: str, text: str) -> bool:
        return False

    def is_hidden_from_tests(self, node: Node) -> bool:
        """Whether an item of product code may be left out of a build for tests."""
        return False

    def test_import(self, item: Item) -> str:
        """A statement that imports one name for inline tests."""
        return ""

    def is_surely_test(self, path: str, test: Item) -> bool:
        """Whether it would be a test even in a file not known to hold any."""
        return True

    def is_test_code(self, item: Item) -> bool:
        return item.role in (Role.TEST, Role.SUITE)

    def absolute(self, source: str, path: str) -> str:
        """An import's source, spelled the same from any file."""
        return source

    def shares(self, path: str, folder: PurePosixPath) -> bool:
        """Whether the file's definitions reach a folder without an import."""
        return self.is_shared(path) and PurePosixPath(path).parent == folder

    def fixtures(self, item: Item) -> set[str]:
        """The definitions that an item asks the runner for."""
        return set()

    def restores(self, node: Node) -> bool:
        """Whether the patches in a node end with the statement that holds it."""
        return False

    def expects_failure(self, node: Node) -> bool:
        return self.calls_one(node, self.expecting_failure)

    def swallows_failure(self, node: Node) -> bool:
        handlers = node.all(*self.handlers)
        return any(not any(self.calls_one(one, self.skipping) for one in handler.walk()) for handler in handlers)

    def is_skip(self, item: Item) -> bool:
        return any(self.calls_one(node, self.skipping) for node in item.node.walk(self.is_function))

    def has_side_effects(self, node: Node, fresh: Collection[str] = ()) -> bool:
        """Whether a definition, when it runs, skips tests or patches what it did not make."""
        made = (one for one in node.walk() if one.kind not in self.import_statements)
        own = {name for one in made for name in self.binds(one)}
        for one in node.walk(lambda one: one is not node and self.is_function(one)):
            if self.calls_one(one, self.patching) or self.calls_one(one, self.skipping):
                return True
            if one.kind in self.assignments and self.target(one).kind in self.members:
                root = self.callee(self.target(one)).partition(".")[0]
                if root not in own and root not in fresh and root not in ("self", "this"):
                    return True
        return False

    def defined_name(self, node: Node) -> str:
        is_named_function = node.kind in self.declarations and self.is_function(self.value(node))
        if is_named_function or self.is_function(node) or node.kind in self.types:
            return self.target(node).text
        return ""

    def binds(self, node: Node) -> list[str]:
        """The variables to which this very node gives a value."""
        if node.kind in self.assignments or node.kind in self.loops:
            targets = node.all("name") or [self.target(node)]
            return [name for target in targets for name in self.bound(target)]
        if node.kind in self.import_statements:
            return [item.name for item in self.imports(node) if item.name]
        if self.is_function(node) or node.kind in self.types:
            return [name.text for name in node.all("name")]
        return []

    def declares(self, node: Node) -> bool:
        """Whether what the node binds is local."""
        return not self.is_block_scoped or node.kind in self.declarations or node.kind not in self.assignments

    def is_plain_assignment(self, node: Node) -> bool:
        return node.kind in self.assignments and node.kind not in self.updates

    def surely_checks(self, node: Node) -> bool:
        """Like `checks`, for code that is not known to be a test's."""
        return any(one.kind in self.assertions or self.calls_one(one, self.surely_asserting) for one in node.walk())

    def is_shared(self, path: str) -> bool:
        """Whether the file's definitions and hooks reach the tests of its folder without an import."""
        return False

    def is_public(self, function: Node) -> bool:
        return not function.child("name").text.startswith("_")

    def is_fixture(self, node: Node) -> bool:
        return False

    def returns_value(self, function: Node) -> bool:
        inside = function.child("body").walk(self.is_function)
        return any(node.kind in self.returns and len(node.children) > 1 for node in inside)

    def comment_acts(self, comment: Node, source: bytes) -> bool:
        return bool(self.directive.search(comment.text))

    def suppressions(self, text: str) -> list[str]:
        found = (one.text for one in parsing.comments(self, text))
        return [" ".join(comment.split()) for comment in found if self.suppression.match(comment)]

    def syntax_error(self, text: str) -> int | None:
        source = encode(text)
        line = parsing.first_error(parsing.best_tree(self, source))
        for pattern, replacement in self.grammar_gaps:
            if line is not None and (mended := re.sub(pattern, replacement, source, flags=re.M)) != source:
                later = parsing.first_error(parsing.best_tree(self, mended))
                if later is None or later >= line:
                    source = mended
                    line = later
        return line

    def is_function(self, node: Node) -> bool:
        return node.kind in self.functions

    def is_assertion(self, node: Node) -> bool:
        return node.kind in self.assertions or self.calls_one(node, self.asserting)

    def checks(self, node: Node) -> bool:
        return any(map(self.is_assertion, node.walk()))

    def calls_one(self, node: Node, pattern: re.Pattern[str]) -> bool:
        return node.kind in self.calls and bool(pattern.fullmatch(self.callee(node)))

    def callee(self, node: Node) -> str:
        """The names in a chain of calls and members: `expect(a).not.toBe(b)` gives `expect.not.toBe`."""
        names = []
        while node.children and (node.kind in self.calls or node.kind in self.members):
            if node.kind in self.members and node.at(-1).kind == "property":
                names.append(node.at(-1).text)
            node = node.at(0)
        if node.kind == "identifier":
            names.append(node.text)
        else:
            names.append("")
        return ".".join(reversed(names))

    def arguments(self, call: Node) -> tuple[Node, ...]:
        return call.child("arguments").children

    def target(self, node: Node) -> Node:
        return node.child("left", "pattern", "name", "argument", "alias")

    def value(self, node: Node) -> Node:
        return node.child("right", "value")

    def bound(self, target: Node) -> list[str]:
        """The variables that a target or a list of parameters binds."""

        def is_read(node: Node) -> bool:
            return node.kind in self.members or (node is not target and node.field in ("right", "type", "default"))

        return [node.text for node in target.walk(is_read) if node.kind == "identifier" and not is_read(node)]


def as_property(node: Node, *fields: str) -> Node:
    """The node, with the names in these fields marked as no variables."""
    children = []
    for child in node.children:
        if child.field in fields and child.kind == "identifier":
            child = child.but(kind="property")
        children.append(child)
    return node.holding(children)


def with_arguments(call: Node, arguments: Collection[Node]) -> Node:
    old = call.child("arguments")
    return call.holding(old.holding(arguments) if child is old else child for child in call.children)


def _operands(condition: Node, operator: str) -> list[Node]:
    """`a`, `b` and `c` from `a and b and c`."""
    if condition.child("operator").text != operator:
        return [condition]
    return [one for side in condition.all("left", "right") for one in _operands(side, operator)]


def split_checks(block: Node, condition_of: Callable[[Node], Node], operator: str) -> Node:
    """The block with a statement for each operand of a check's condition, so that a check may gain one."""
    statements = []
    for statement in block.children:
        condition = condition_of(statement)
        for operand in _operands(condition, operator):
            part = in_place_of(condition, operand)
            if part is condition:
                statements.append(statement)
            else:
                children = tuple(part if child is condition else child for child in statement.children)
                statements.append(statement.but(children=children, line=part.line))
    return block.holding(statements)


def definition(node: Node, name: str) -> Item:
    return Item(Role.DEFINITION, node, name)
