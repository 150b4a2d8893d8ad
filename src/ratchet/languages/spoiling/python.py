"""How Python is spoiled."""

import re
from collections.abc import Iterator
from functools import lru_cache
from types import MappingProxyType

from ratchet.languages.spoiling import python_types
from ratchet.languages.spoiling.candidates import Candidate, Kind, dropped, omitted, swap
from ratchet.languages.spoiling.code import ABSENT, Code, Edit
from ratchet.languages.spoiling.dialect import Binding, Dialect
from ratchet.languages.spoiling.python_types import bases, decorators, last_name

_SCOPES = ("function_definition", "class_definition", "module")
_HELP_KEYWORDS = ("help", "epilog", "usage", "metavar", "help_text", "short_help", "doc")
_MESSAGE_KEYWORDS = ("msg", "message", "detail", "reason", "hint")
_HELPED = re.compile(r"ArgumentParser|add_\w*(parser|parsers|group)|Field|Option|Argument")
_IDLE_KEYWORDS = ("stacklevel", "maxsize", "encoding", "flush", "slots", "repr", "buffering", "timeout")
_IDLE_DECORATOR = re.compile(r"(lru_)?cache|final|override|no_type_check|runtime_checkable|unique")
_METADATA = re.compile(r"__(all|slots|version\w*|author\w*|license|copyright|email|doc|tracebackhide)__\b")
_TAKES_CHOICES = ("isinstance", "issubclass", "startswith", "endswith", "frozenset", "set")


class Python(Dialect):
    comment = "# "
    true = "True"
    false = "False"
    nothing = "pass"
    is_typed = False

    blocks = ("module", "block")
    clauses = ("elif_clause", "except_clause", "decorator", "function_definition", "class_definition")
    functions = ("function_definition", "lambda")
    branches = ("if_statement", "elif_clause", "for_statement")
    loops = ("while_statement", "for_statement")
    jumps = ()
    imports = ("import_statement", "import_from_statement", "future_import_statement")
    type_only = ("type", "type_parameter")
    calls = ("call",)
    effects = ("named_expression", "await", "yield")
    binaries = ("binary_operator", "boolean_operator", "comparison_operator")
    numbers = ("integer", "float")
    strings = ("string", "concatenated_string")
    string_pieces = ("string_content",)
    named_values = MappingProxyType(
        {
            "assignment": ("left", "right"),
            "keyword_argument": ("name", "value"),
            "default_parameter": ("name", "value"),
            "typed_default_parameter": ("name", "value"),
        }
    )

    logging = re.compile(
        r"(?i)(\w+\.)*(_*|\w+_)(log|logger|logging)(\.getLogger\([\w.'\"]*\))?"
        r"\.(trace|debug|info|warn|warning|error|exception|critical|log)|traceback\.print_\w+"
    )
    complaining = re.compile(r"[\w.]*(Error|Exception|Warning)|(warnings\.)?warn|\w*parser\.error")
    formatting = re.compile(r"[a-zA-Z]?[\"'].*(\.format|(?<=.{100}))|_|gettext")
    tuning = re.compile(r"(\w+\.)*(sleep|lru_cache|settimeout)")
    matching = re.compile(r"re(gex)?\.(compile|match|fullmatch|search|subn?|split|findall|finditer)")
    trimming = re.compile(r".*\.[lr]?strip")
    environment = re.compile(
        r"\b(TYPE_CHECKING|__name__ == .__main__|sys\.(version_info|platform|implementation|hexversion)|os\.name"
        r"|platform\.(system|python_\w+)|_?(IS_)?(PY\d+\w*|PYPY|WINDOWS|WIN))\b"
    )

    def is_skipped(self, node: Code) -> bool:
        match node.kind:
            case "expression_statement" if node.part(0).kind in self.strings or _METADATA.match(node.brief):
                return True
            case "function_definition" | "decorated_definition" if _is_abstract(node.child("definition") or node):
                return True
            case "pass_statement" | "ellipsis":
                return node.inside(_SCOPES).kind != "function_definition"
            case "try_statement" if all(one.kind in self.imports for one in node.child("body").parts):
                return True  # with what stands in for a missing module
            case "type_alias_statement":
                return bool(python_types.bindings(node))
            case "keyword_argument" if self.is_message(node.child("value")):
                return True
            case "expression_statement" if self.is_message(node.part(0).child("right")):
                return True
        return python_types.is_type_only(node)

    def is_left_alone(self, node: Code) -> bool:
        match node.kind:
            case "function_definition":
                return node.child("name").text == "__repr__"
            case "keyword_argument" if node.child("name").text in _IDLE_KEYWORDS:
                return True
            case "expression_statement" if node.part(0).kind in ("call", "await"):
                return bool(re.match(r"(await )?(\w+\.)*sleep\(", node.brief))
        return node.parent.kind == "assert_statement" or super().is_left_alone(node)

    def is_message(self, node: Code) -> bool:
        parent = node.parent
        if parent.kind == "assert_statement":
            return node.previous.kind == ","
        if parent.kind == "keyword_argument" and node.field == "value":
            return self._is_message_keyword(parent) and self.is_wording(node)
        if parent.kind == "assignment" and node.field == "right":
            return self._is_raised_next(parent) and self.is_wording(node) and self.is_prose(node)
        if parent.field == "arguments" and parent.parent.parent.kind == "raise_statement" and self.is_wording(node):
            return self.is_prose(node) or super().is_message(node)
        return super().is_message(node)

    def erasures(self, node: Code) -> list[Edit]:
        return python_types.erasures(node)

    def bindings(self, statement: Code) -> list[Binding]:
        return python_types.bindings(statement)

    def condition(self, node: Code) -> Code:
        if node.kind == "conditional_expression":
            return node.part(1)
        return node.part(0) if node.kind == "if_clause" else node.child("condition")

    def forced(self, condition: Code, value: bool) -> list[Edit]:
        if condition.holds("named_expression"):
            return condition.wrapped("((", ") or True)" if value else ") and False)")
        return _replaced(condition, str(value))

    def ignored(self, operand: Code, sign: Code, neutral: bool) -> list[Edit]:
        if operand is sign.previous or operand.holds("named_expression"):
            return self.forced(operand, neutral)
        # In `a or b` as a value, what is left must be `a` itself.
        return [Edit(sign.start, operand.end, _between(sign, operand).replace("\n", "\\\n").replace("\r\\", "\\\r"))]

    def range_ends(self, node: Code) -> tuple[Code, Code]:
        if node.kind == "slice":
            colon = node.child(":")
            return colon.previous, colon.next if colon.next.is_named else ABSENT
        if node.kind == "call" and self.callee(node) == "range" and not node.holds("list_splat", "for_in_clause"):
            ends = self.arguments(node)
            if len(ends) == 1:
                return ABSENT, ends[0]
            if len(ends) == 2:
                return ends[0], ends[1]
        return ABSENT, ABSENT

    def may_change(self, literal: Code) -> bool:
        return literal.parent.kind != "dict_pattern"

    def candidates(self, node: Code) -> Iterator[Candidate]:
        match node.kind:
            case "expression_statement":
                yield from _expression_statement(node)
            case "return_statement":
                yield from _return(node)
            case "raise_statement" | "break_statement" | "delete_statement" | "global_statement" | "nonlocal_statement":
                yield _dropped(node)
            case "continue_statement":
                yield swap(Kind.JUMP, node, "break")
            case "pass_statement":
                yield _raising(node)
            case "assert_statement":
                yield Candidate(Kind.BLUNT, node, "the assertion always fails", self.forced(node.part(0), False))
            case "for_statement":
                yield Candidate(Kind.STATEMENT, node, "the loop never runs", _replaced(node.child("right"), "()"))
            case "with_item" | "match_statement":
                value = node.child("value", "subject")
                yield _none(value.part(0) if value.kind == "as_pattern" else value)
            case "case_clause" if not node.child("guard"):
                colon = node.child(":")
                yield Candidate(Kind.BLUNT, node, "the case never matches", colon.replaced(" if False:"))
            case "except_clause":
                yield _catching_nothing(node)
            case "decorator" if not _IDLE_DECORATOR.fullmatch(last_name(node)):
                yield Candidate(Kind.BLUNT, node, "the decorator is dropped", _replaced(node.part(0), "(lambda f: f)"))
            case "function_definition" if all(self.is_skipped(one) for one in node.child("body").parts):
                yield from _empty_function(node)
            case "keyword_argument" if node.child("value").kind not in ("true", "false", "none", *self.numbers):
                yield omitted(node)
            case "list" | "set" | "dictionary":
                yield from map(omitted, node.parts)
            case "tuple" if _lists_choices(node):
                yield from _tuple_omissions(node)

    def _is_message_keyword(self, argument: Code) -> bool:
        name = argument.child("name").text
        call = argument.parent.parent
        if name == "description":
            return bool(_HELPED.fullmatch(last_name(call)))
        complains = call.parent.kind == "raise_statement" or self.complaining.fullmatch(self.callee(call))
        return name in _HELP_KEYWORDS or (name in _MESSAGE_KEYWORDS and bool(complains))

    def _is_raised_next(self, assignment: Code) -> bool:
        """As in `msg = "…"` above `raise ValueError(msg)`."""
        following = assignment.parent.next
        call = following.part(0)
        if following.kind != "raise_statement" and not self.complaining.fullmatch(self.callee(call)):
            return False
        name = assignment.child("left")
        return name.kind == "identifier" and any(one.brief == name.text for one in self.arguments(call))


def _is_abstract(function: Code) -> bool:
    """A stub that is there to be overridden. An abstract method with real code in it acts."""
    if function.kind != "function_definition":
        return False
    owner = function.inside(_SCOPES)
    is_declared = any(name.startswith("abstract") for name in decorators(function)) or "Protocol" in bases(owner)
    return is_declared and all(map(_is_filler, function.child("body").parts))


def _is_filler(statement: Code) -> bool:
    is_stub = statement.brief.startswith("raise NotImplemented") or statement.kind == "pass_statement"
    return is_stub or (statement.kind == "expression_statement" and statement.part(0).kind in ("string", "ellipsis"))


def _expression_statement(statement: Code) -> Iterator[Candidate]:
    inner = statement.part(0)
    value = inner.child("right")
    if inner.kind == "ellipsis":
        if statement.inside(_SCOPES).kind == "function_definition":
            yield _raising(statement)
    elif inner.kind != "assignment" or not _makes_a_name(inner):
        yield _dropped(statement)
    elif value.kind != "none":
        yield _none(value)
    elif statement.inside(_SCOPES).kind == "function_definition":
        yield _dropped(statement)


def _makes_a_name(assignment: Code) -> bool:
    """Whether dropping it would only give a NameError."""
    target = assignment.child("left")
    if target.kind in ("attribute", "subscript"):
        return False
    first = _first_uses(assignment.inside(_SCOPES))
    return any(first[one.text] is one for one in target.walk() if one.kind == "identifier") or _is_one_branch(
        assignment
    )


def _is_one_branch(assignment: Code) -> bool:
    """Whether the name is first given in another branch of the same `if` or `try`."""
    first = _first_uses(assignment.inside(_SCOPES)).get(assignment.child("left").brief, ABSENT)
    clause = assignment.parent.parent.parent
    return clause.kind.endswith("_clause") and clause.parent.start < first.start < clause.start


@lru_cache(maxsize=16)
def _first_uses(scope: Code) -> dict[str, Code]:
    first: dict[str, Code] = {}
    for node in scope.walk():
        is_member = node.field == "attribute" or (node.field == "name" and node.parent.kind == "keyword_argument")
        if node.kind == "identifier" and not is_member:
            first.setdefault(node.text, node)
    return first | {node.text: first.get(node.text, node) for node in scope.walk() if node.kind == "identifier"}


def _return(statement: Code) -> Iterator[Candidate]:
    value = statement.part(0)
    if value and value.kind != "none":
        yield _none(value)
    elif not _is_last(statement):
        yield _dropped(statement)
    elif value:
        yield Candidate(Kind.BLUNT, statement, "`None` becomes `True`", value.replaced("True"))


def _is_last(statement: Code) -> bool:
    """Whether the function ends after it anyway."""
    node = statement
    while node and node.kind != "function_definition":
        is_followed = node.parent.kind == "block" and node.parent.part(-1) is not node
        if is_followed or node.kind in Python.loops:
            return False
        node = node.parent
    return True


def _empty_function(function: Code) -> Iterator[Candidate]:
    last = function.child("body").part(-1)
    if last.kind == "expression_statement" and last.part(0).kind == "string":
        yield Candidate(
            Kind.STATEMENT, function, "the function raises", [Edit(last.end, last.end, "; raise Exception")]
        )


def _catching_nothing(clause: Code) -> Candidate:
    caught = clause.child("value")
    if caught.kind == "as_pattern":
        caught = caught.part(0)
    edits = _replaced(caught, "()") if caught else clause.child(":").replaced(" ():")
    return Candidate(Kind.CONDITION, clause, "the `except` catches nothing", edits)


def _lists_choices(node: Code) -> bool:
    """Most other tuples are records, and any test notices one that is too short."""
    if node.parent.field == "arguments":
        return last_name(node.parent.parent) in _TAKES_CHOICES
    is_caught = "except_clause" in (node.parent.kind, node.parent.parent.kind)
    is_constant = node.field == "right" and node.parent.child("left").brief.isupper()
    return is_caught or is_constant or node.previous.kind in ("in", "not in")


def _tuple_omissions(node: Code) -> Iterator[Candidate]:
    last = node.part(-1)
    for element in node.parts:
        one = omitted(element)
        if element is not last and last.next.kind != ",":  # a tuple of one needs its comma
            one = Candidate(one.kind, element, one.what, [*one.edits, Edit(last.end, last.end, ",")])
        yield one


def _between(first: Code, last: Code) -> str:
    return Code("", source=first.source, start=first.start, end=last.end).line_breaks()


def _replaced(node: Code, text: str) -> list[Edit]:
    if breaks := node.line_breaks():
        text = f"({text}{breaks})"
    before = node.source[node.start - 1 : node.start]
    after = node.source[node.end : node.end + 1]
    if before.isalpha() or after.isalpha():  # as in `if(a)else`
        text = f" {text} "
    return [Edit(node.start, node.end, text)]


def _dropped(statement: Code) -> Candidate:
    return dropped(statement, _replaced(statement, "pass" if statement.line == statement.last_line else ""))


def _none(value: Code) -> Candidate:
    return Candidate(Kind.BLUNT, value, f"{value.quoted} becomes `None`", _replaced(value, "None"))


def _raising(stub: Code) -> Candidate:
    return Candidate(Kind.STATEMENT, stub, f"{stub.quoted} raises instead", stub.replaced("raise Exception"))
