"""How Rust is spoiled, in forms that draw no warning. What is dropped stays in the text, so that it is still used."""

import re
from collections.abc import Iterator
from functools import lru_cache
from types import MappingProxyType

from ratchet.languages.spoiling.candidates import Candidate, Kind, dropped, emptied, failing, never_looping, swap
from ratchet.languages.spoiling.code import ABSENT, Code, Edit
from ratchet.languages.spoiling.dialect import Binding, Dialect

_PANIC = "assert!(false); "  # unlike `panic!()`, it leaves the code below it reachable
_PLATFORM = r"\b(windows|unix|target_\w+|debug_assertions)\b"
_PLATFORM_ATTRIBUTE = re.compile(rf"#\[cfg\(.*{_PLATFORM}")
_DATA_MACRO = re.compile(r"format|print(ln)?|write(ln)?|vec")
_DIVERGING_MACRO = re.compile(r"panic|todo|unimplemented|bail")
_TEXT_METHOD = re.compile(r"into|to_string|to_owned")
_ASSIGNMENTS = ("assignment_expression", "compound_assignment_expr")
_CHECKED_ARGUMENTS = {"assert": 1, "assert_eq": 2, "assert_ne": 2}  # the message follows them
# These give the value of something inside them.
_PASSING_ON = (
    *("block", "expression_statement", "return_expression"),
    *("if_expression", "else_clause", "match_expression", "match_block", "match_arm"),
)
_ZEROS = (
    (re.compile(r"[iu](\d+|size)"), "0"),
    (re.compile(r"f(32|64)"), "0.0"),
    (re.compile(r"bool"), "false"),
    (re.compile(r"&('\w+ )?str"), '""'),
    (re.compile(r"String"), "String::new()"),
    (re.compile(r"Vec<.*"), "Vec::new()"),
    (re.compile(r"Option<.*"), "None"),
    (re.compile(r"\(\)"), "()"),
)
_RESULT = re.compile(r"(?:\w+::)*Result(?:<(\(\)|[^,<>]+(?:<.*)?)[,>].*)?")


class Rust(Dialect):
    blocks = ("source_file", "block", "declaration_list")
    clauses = ("match_arm", "if_expression")
    functions = ("function_item", "closure_expression")
    branches = ("if_expression", "for_expression")
    loops = ("for_expression", "while_expression", "loop_expression")
    imports = ("use_declaration", "extern_crate_declaration")
    type_only = (
        *("struct_item", "enum_item", "union_item", "type_item", "associated_type", "function_signature_item"),
        *("attribute_item", "inner_attribute_item", "type_arguments", "type_parameters", "where_clause", "array_type"),
    )
    calls = ("call_expression", "macro_invocation")
    effects = ("try_expression", "await_expression", *_ASSIGNMENTS)
    numbers = ("integer_literal", "float_literal")
    booleans = ("boolean_literal",)
    strings = ("string_literal", "raw_string_literal")
    string_pieces = ("string_content",)
    named_values = MappingProxyType(
        {
            "const_item": ("name", "value"),
            "let_declaration": ("pattern", "value"),
            "field_initializer": ("field", "value"),
        }
    )

    logging = re.compile(r"((log|tracing)::)?(trace|debug|info|warn|error)!|dbg!")
    complaining = re.compile(
        r".*\.(expect|expect_err|context)|(\w+::)*(panic|unreachable|todo|unimplemented|bail|anyhow|eprintln)!"
    )
    printing = re.compile(r"e?println!")
    formatting = re.compile(r"format!")
    tuning = re.compile(r".*(with_capacity|reserve|Duration::from_\w+)")
    matching = re.compile(r"Regex::new")
    environment = re.compile(rf"cfg!\(.*{_PLATFORM}")

    def is_skipped(self, node: Code) -> bool:
        if node.kind == "empty_statement" or (node.kind == "mod_item" and not node.child("body")):
            return True
        if self.method(self.lone_call(node) or self.lone_call(node.child("value"))) == "unreachable":
            return True
        return node.kind != "attribute_item" and any(_PLATFORM_ATTRIBUTE.match(one.brief) for one in _attributes(node))

    def is_left_alone(self, node: Code) -> bool:
        if node.kind == "impl_item":
            return node.child("trait").brief.endswith("Debug")
        if node.kind == "token_tree":
            return node.parent.kind == "macro_invocation" and not _DATA_MACRO.fullmatch(self.method(node.parent))
        if node.kind == "expression_statement" and node.brief.startswith("debug_assert"):
            return True
        return node.kind == "macro_definition" or super().is_left_alone(node)

    def is_message(self, node: Code) -> bool:
        if node.parent.kind == "token_tree":
            return node.kind in self.strings and self._is_macro_message(node)
        is_error = node.parent.field == "arguments" and self.callee(node.parent.parent) == "Err"
        return (is_error and self.is_wording(node) and self.is_prose(node)) or super().is_message(node)

    def lone_call(self, statement: Code) -> Code:
        is_unended = statement.kind == "macro_invocation" and statement.parent.kind in ("block", "match_arm")
        return statement if is_unended and self.method(statement) != "dbg" else super().lone_call(statement)

    def is_wording(self, node: Code) -> bool:
        if node.kind == "call_expression" and _TEXT_METHOD.fullmatch(self.method(node)):
            node = node.child("function").child("value")
        return super().is_wording(node)

    def has_effect(self, node: Code) -> bool:
        if node.kind == "call_expression" and self.is_wording(node):
            return False
        # A macro's arguments are only tokens: a bracket among them may be a call.
        is_bracket = node.kind == "token_tree" and node.parent.kind == "token_tree"
        return is_bracket or super().has_effect(node)

    def bindings(self, statement: Code) -> list[Binding]:
        if statement.kind != "use_declaration" or statement.previous.kind == "attribute_item":
            return []
        name = statement.text.rstrip(";").rpartition("::")[2]
        if statement.brief.startswith(("use log::", "use tracing::")) and name.isidentifier():
            return [Binding(name, statement.text, is_idle=True)]
        return [Binding(statement.brief, statement.text)]

    def forced(self, condition: Code, value: bool) -> list[Edit]:
        if condition.kind == "let_condition":
            return [] if value else _never_matching(condition)
        return [] if condition.kind == "let_chain" else super().forced(condition, value)

    def range_ends(self, node: Code) -> tuple[Code, Code]:
        if node.kind != "range_expression" or node.holds("char_literal"):
            return ABSENT, ABSENT
        dots = node.child("..", "..=")
        return dots.previous, dots.next

    def may_change(self, token: Code) -> bool:
        if not token.is_named:
            # `a as u8 < b` does not parse, and `a >= 0` draws a warning if `a` is unsigned.
            follows_a_type = token.previous.children and token.previous.children[-1].field == "type"
            is_pointless = "0" in (token.previous.brief, token.next.brief) and self.is_comparison(token.parent)
            return not (follows_a_type and token.kind in ("<=", ">>")) and not is_pointless
        if token.field in ("field", "length") or token.previous.kind == "." or token.parent.kind == "extern_modifier":
            return False
        if token.kind in self.strings:
            return not token.brief.startswith("b")  # its length is part of its type
        return not token.parent.kind.endswith(("_pattern", "negative_literal"))

    def callee(self, call: Code) -> str:
        if call.kind == "macro_invocation":
            return f"{super().callee(call)}!"
        function = call.child("function")
        return f".{self.method(call)}" if function.kind == "field_expression" else super().callee(call)

    def method(self, call: Code) -> str:
        macro = call.child("macro")
        return (macro.part(-1) or macro).brief if macro else super().method(call)

    def body(self, statement: Code) -> Code:
        if statement.kind == "expression_statement":
            statement = statement.part(0)
        return super().body(statement)

    def candidates(self, node: Code) -> Iterator[Candidate]:
        match node.kind:
            case "block" if node.parent.kind == "function_item" and not node.parts:
                yield failing(node, node.children[0].suffixed(_PANIC))
            case "for_expression" | "while_expression" if node.child("pattern", "let_condition", "let_chain"):
                yield never_looping(node, node.child("body").children[0].suffixed(" if true { break; } "))
            case "continue_expression" if node.inside(self.loops).kind != "loop_expression" and not node.parts:
                yield swap(Kind.JUMP, node, "break")
            case "match_arm":
                yield from self._arm(node)
        if self._is_result(node):
            yield from self._zero(node)
        if node.parent.kind == "block" and self.is_statement(node) and not node.kind.endswith(("_item", "label")):
            if self._is_droppable(node):
                yield dropped(node, node.wrapped("if false { ", " }"))
            elif node.previous.kind != "attribute_item":
                yield failing(node, node.prefixed(self._stopping(node)))

    def _is_macro_message(self, string: Code) -> bool:
        macro = string.parent.parent
        if self.complaining.fullmatch(self.callee(macro)):
            return string.previous.kind == "("
        checked = _CHECKED_ARGUMENTS.get(self.method(macro).removeprefix("debug_"))
        return checked is not None and string.previous in string.parent.all(",")[checked - 1 : checked]

    def _is_droppable(self, statement: Code) -> bool:
        if statement.kind != "expression_statement" or statement.children[-1].kind != ";":
            return False
        inner = statement.part(0)
        if statement.previous.kind == "attribute_item" or self.method(inner).startswith("assert"):
            return False
        if inner.kind == "assignment_expression":
            return inner.child("left").brief not in _assigned_later(statement.inside(("function_item",)))
        is_jump = inner.kind in ("return_expression", "break_expression", "continue_expression")
        if is_jump or self._diverges(statement):
            # Elsewhere the block may owe a value, which only the jump spares it.
            branch = statement.parent.parent
            return (
                branch.kind == "if_expression" and not branch.child("alternative") and len(statement.parent.parts) == 1
            )
        return True

    def _diverges(self, node: Code) -> bool:
        return bool(_DIVERGING_MACRO.fullmatch(self.method(self.lone_call(node))))

    def _stopping(self, statement: Code) -> str:
        """A statement to put before it. Where it panics already, only another way to end can be noticed."""
        return "if true { std::process::exit(1); } " if self._diverges(statement) else _PANIC

    def _is_result(self, node: Code) -> bool:
        """Whether its value is what a function returns."""
        if node.kind in _PASSING_ON:
            return False
        while node.parent.kind not in ("return_expression", "function_item"):
            parent = node.parent
            is_tail = parent.kind == "block" and parent.part(-1) is node
            is_branch = node.field in ("consequence", "alternative") or parent.kind in ("else_clause", "match_block")
            is_arm = (parent.kind, node.field) in (("match_arm", "value"), ("match_expression", "body"))
            is_unended = parent.kind == "expression_statement" and parent.children[-1] is node
            if not (is_tail or is_branch or is_arm or is_unended):
                return False
            node = parent
        return node.field == "body" or node.parent.kind == "return_expression"

    def _zero(self, value: Code) -> Iterator[Candidate]:
        zero = _zero_of(value.inside(self.functions).child("return_type").brief)
        is_literal = value.kind in (*self.numbers, *self.booleans, *self.strings) or value.brief in (zero, "vec![]")
        if zero not in ("", "()") and not is_literal and value.kind not in self.loops:
            yield emptied(value, zero, value.wrapped("if false { ", f" }} else {{ {zero} }}"))

    def _arm(self, arm: Code) -> Iterator[Candidate]:
        pattern = arm.child("pattern")
        last = arm.parent.part(-1)
        if last is not arm and last.child("pattern").brief == "_" and not pattern.child("condition"):
            yield Candidate(Kind.CONDITION, arm, "the arm never matches", pattern.suffixed(" if false"))
        value = arm.child("value")
        if value.kind in _ASSIGNMENTS and value.child("left").brief not in _assigned_later(arm.inside(self.functions)):
            yield dropped(value, value.wrapped("if false { ", " }"))
        elif not (self._is_result(value) and list(self._zero(value))):
            yield failing(arm, value.wrapped(f"{{ {self._stopping(value)}", " }"))


def _attributes(node: Code) -> Iterator[Code]:
    """Those of an arm are inside it. Others stand above what they are for."""
    if node.kind == "match_arm":
        yield from node.all("attribute_item")
    while (node := node.previous).kind == "attribute_item":
        yield node


def _zero_of(type_name: str) -> str:
    if result := _RESULT.fullmatch(type_name):
        inner = _zero_of(result[1] or "()")
        return inner and f"Ok({inner})"
    return next((zero for names, zero in _ZEROS if names.fullmatch(type_name)), "")


def _never_matching(condition: Code) -> list[Edit]:
    """Writes an `if let` as a `match`, whose arm can have a guard."""
    branch = condition.parent
    pattern = condition.child("pattern")
    if branch.kind != "if_expression" or pattern.last_line != branch.line or condition.child("=").line != branch.line:
        return []
    edits = [Edit(branch.start, condition.child("=").end, "{ match")]
    edits += branch.child("consequence").prefixed(f"{{ {pattern.text} if false => ")
    if otherwise := branch.child("alternative"):
        return edits + otherwise.children[0].replaced("_ =>") + branch.suffixed(" } }")
    return edits + branch.suffixed(" _ => {} } }")


@lru_cache(maxsize=4)
def _assigned_later(function: Code) -> set[str]:
    """The variables that are declared with no value."""
    declarations = (node for node in function.walk() if node.kind == "let_declaration" and not node.child("value"))
    return {node.child("pattern").brief for node in declarations}
