"""What a language must say about itself to be spoiled. Kinds are tree-sitter's own."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ratchet.languages.language import NEVER, Kinds
from ratchet.languages.spoiling.candidates import Candidate
from ratchet.languages.spoiling.code import ABSENT, Code, Edit

_TUNING_NAME = re.compile(r"(?i).*(timeout|capacity|(cache|buf|buffer|chunk)_?size)(_?(ms|s|secs|seconds))?")


@dataclass(frozen=True)
class Binding:
    """A name that a file imports, or defines only for its types or its log."""

    name: str
    text: str  # a statement that binds this name alone
    is_idle: bool = False  # does nothing unless the name is used
    needs: tuple[str, ...] = ()  # the names that it uses in turn


class Dialect:
    comment = "// "
    true = "true"
    false = "false"
    nothing = ""  # a statement that does nothing
    is_typed = True  # a spoiling must get past a compiler

    blocks: Kinds  # each of their parts is a statement
    clauses: Kinds  # run as a statement does, wherever they stand
    functions: Kinds
    branches: Kinds  # do nothing if their blocks do nothing
    loops: Kinds
    jumps: Kinds  # act, though they may hold only a keyword
    imports: Kinds
    type_only: Kinds = ()
    calls: Kinds = ("call_expression",)
    effects: Kinds = ()  # expressions, other than calls, that do more than give a value
    binaries: Kinds = ("binary_expression",)
    numbers: Kinds
    booleans: Kinds = ("true", "false")
    strings: Kinds
    string_pieces: Kinds  # the plain text in a string
    named_values: Mapping[str, tuple[str, str]]  # for each kind, the fields of the name and of the value

    # These match the whole of a `callee`.
    logging = NEVER
    complaining = NEVER  # its text is a message
    formatting = NEVER  # builds text from a template
    tuning = NEVER  # its arguments alter only speed
    matching = NEVER  # its first argument is a regular expression
    trimming = NEVER  # its text is a set of characters

    environment = NEVER  # found in a condition on the platform, or on how the file is run

    def is_skipped(self, node: Code) -> bool:
        """Whether nobody should test it, for a reason that only this language has."""
        return False

    def is_left_alone(self, node: Code) -> bool:
        """Whether it acts, but a wrong edit inside it would seldom be a fault."""
        if node.parent.kind in self.calls and node.field == "arguments":
            return bool(self.tuning.fullmatch(self.callee(node.parent)))
        if node.kind not in self.named_values:
            return False
        name, value = self.named_values[node.kind]
        return bool(_TUNING_NAME.fullmatch(node.child(name).brief)) and self._is_amount(node.child(value))

    def candidates(self, node: Code) -> Iterator[Candidate]:
        """The spoilings of a node that the common rules do not make."""
        raise NotImplementedError

    def erasures(self, node: Code) -> list[Edit]:
        """The edits that take its types away, where they do not act."""
        return []

    def bindings(self, statement: Code) -> list[Binding]:
        """What a statement binds, if that is all it does and its place among others like it does not matter."""
        return []

    def condition(self, node: Code) -> Code:
        """What it tests, if anything."""
        return node.child("condition")

    def forced(self, condition: Code, value: bool) -> list[Edit]:
        """Keeps the condition, so that whatever it names is still used."""
        return condition.wrapped("((", ") || true)" if value else ") && false)")

    def ignored(self, operand: Code, sign: Code, neutral: bool) -> list[Edit]:
        """Takes away the say of one side of an `and` or an `or`."""
        return self.forced(operand, neutral)

    def range_ends(self, node: Code) -> tuple[Code, Code]:
        """The start and the end of a slice or a range."""
        return ABSENT, ABSENT

    def may_change(self, literal: Code) -> bool:
        """Whether another value in its place would still compile."""
        return True

    def is_message(self, node: Code) -> bool:
        """Whether it is the wording of an error, a warning or a help text."""
        if node.parent.field != "arguments" or not self.is_wording(node):
            return False
        if not self.complaining.fullmatch(self.callee(node.parent.parent)):
            return False
        return len(node.parent.parts) == 1 or self.is_prose(node)  # one word among other arguments may be a code

    def is_wording(self, node: Code) -> bool:
        """Whether it is a string, or text built from one."""
        pending = [node]
        while pending:
            node = pending.pop().bare()
            if node.kind in self.strings or (node.kind in self.calls and self.formatting.fullmatch(self.callee(node))):
                return True
            if node.kind in self.binaries and node.child("operator").kind in ("+", "%"):
                pending += node.parts
        return False

    def is_prose(self, node: Code) -> bool:
        return any(one.kind in self.string_pieces and " " in one.text for one in node.walk())

    def is_log(self, statement: Code) -> bool:
        call = statement.part(0) if statement.kind == "expression_statement" else ABSENT
        return call.kind in self.calls and bool(self.logging.fullmatch(self.callee(call)))

    def has_effect(self, node: Code) -> bool:
        """Whether the node itself may do more than give a value."""
        if node.kind in self.calls:
            return not self.formatting.fullmatch(self.callee(node))
        return node.kind in self.effects

    def is_statement(self, node: Code) -> bool:
        return node.is_named and (node.parent.kind in self.blocks or node.kind in self.clauses)

    def body(self, statement: Code) -> Code:
        """Where the header of a compound statement ends."""
        return statement.child("body", "consequence", *self.blocks)

    def callee(self, call: Code) -> str:
        return call.child("function", "constructor", "macro").brief.replace(" ", "")

    def method(self, call: Code) -> str:
        """The last name of what it calls."""
        function = call.child("function")
        return (function.part(-1) or function).brief

    def arguments(self, call: Code) -> list[Code]:
        return call.child("arguments").parts

    def _is_amount(self, value: Code) -> bool:
        return not value.holds(*self.functions, *self.calls) and value.holds(*self.numbers)
