"""Python, with pytest and unittest."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import PurePosixPath

from ratchet.languages import python_forms, python_syntax
from ratchet.languages.language import Item, Language, Role, as_property, definition, split_checks, with_arguments
from ratchet.languages.tree import NOTHING, Node

_HOOK = re.compile(
    r"pytest(mark|_\w+)|(async)?(setup|teardown)(_?(module|function|class|method|testdata))?|__\w+__|load_tests"
    r"|collect_ignore(_glob)?",
    re.I,
)
_METHOD_HOOK = re.compile(r"run|debug|failureException|skipTest|subTest")
_TEST_CLASS = re.compile(r"Test\w*|\w*(Tests?|TestCase)")
_CODING = re.compile(r"#.*coding[:=]")
_METADATA = ("__all__", "__author__", "__version__", "maxDiff")
_PARAMETRIZE = re.compile(r"(.*\.)?(parametrize|parameterized(\.expand)?)")
# unittest's assertions, and how many arguments come before the message.
_ONE_OPERAND = re.compile(r"self\.assert(True|False|IsNone|IsNotNone)")
_TWO_OPERANDS = re.compile(
    r"self\.assert((Not|List|Tuple|Set|Dict|Count|MultiLine|Greater|Less)?Equal|Is|IsNot|(Not)?(In|IsInstance|Regex)|Greater|Less)"
)


class Python(Language):
    grammars = ("tree_sitter_python:language",)
    atoms = ("string_content", "format_specifier")
    punctuated = ("subscript",)
    blocks = ("module", "block")
    functions = ("function_definition", "lambda")
    types = ("class_definition", "type_alias_statement")
    calls = ("call",)
    members = ("attribute", "subscript")
    updates = ("augmented_assignment", "delete_statement")
    assignments = ("assignment", "named_expression", "as_pattern", *updates)
    loops = ("for_statement", "while_statement", "for_in_clause")
    lists = ("list", "tuple", "set", "dictionary")
    wrappers = ("expression_statement", "await", "with_statement", "with_clause", "with_item")
    import_statements = ("import_statement", "import_from_statement")
    handlers = ("except_clause",)
    assertions = ("assert_statement",)
    transforming = ("yield", "global_statement", "nonlocal_statement")
    unguarded = ("with_clause", "except_clause", "else_clause", "finally_clause")

    same_forms = python_forms.SAME
    stricter_forms = python_forms.STRICTER

    asserting = re.compile(r"(.*\.)?_?((assert|check|verify|expect)\w*|raises|warns|deprecated_call|fail|subTest)")
    surely_asserting = re.compile(r"(.*\.)?assert\w+|pytest\.(raises|warns|fail)")
    expecting_failure = re.compile(r"(.*\.)?(raises|warns|suppress|deprecated_call|assert(Raises|Warns|Logs)\w*)")
    skipping = re.compile(r"(pytest\.)?(skip|xfail|importorskip|exit)|.*\.skipTest|(.*\.)?SkipTest|sys\.exit|os\._exit")
    patching = re.compile(
        r"(monkeypatch|mocker)\.(?!Mock|MagicMock|spy|stub).*|((unittest\.)?mock\.)?patch(\..*)?|(.*\.)?(set|del)attr"
        r"|exec|globals.*|(sys\.modules|os\.environ|.*\.__dict__)\.(update|pop|setdefault|clear)"
        r"|warnings\.(simplefilter|filterwarnings)"
    )
    printing = re.compile(r"p?print")
    logging = re.compile(r"print|pprint|(logging|logger|log)\.(debug|info|warning)")

    skip_mark = re.compile(r"@?([\w.]+\.)?(skip|xfail|expectedFailure)")
    plain_mark = re.compile(r"@?([\w.]+\.)?(parametrize|example)|(unittest\.)?TestCase$")
    idle_mark = re.compile(r"@pytest\.mark\.timeout")

    plain_fixture = re.compile(
        r"tmp_?(path|dir)(_factory)?|cap(sys|fd|log)\w*|monkeypatch|mocker|request|subtests|self"
    )

    suppression = re.compile(
        r"#\s*((ruff|flake8)\s*[:=]\s*noqa|mypy:.*(ignore|disable|allow|no[-_])|pyright:\s*(basic|.*=\s*(false|none))"
        r"|pylint:\s*skip-file|isort:\s*skip_file|pyre-ignore-all-errors)",
        re.I,
    )

    has_fixtures = True
    is_block_scoped = False
    isolates_files = False
    can_redefine = True

    def tidy(self, node: Node) -> Node:
        match node.kind:
            case "pass_statement" | "line_continuation":
                return NOTHING
            case "expression_statement" if len(node.children) == 1 and node.at(0).kind == "text":
                return NOTHING
            case "string":
                return _string(node)
            case "concatenated_string" if all(part.kind == "text" for part in node.children):
                return node.but(kind="text", text=node.spelling(), children=())
            case "integer" | "float":
                return node.but(text=node.text.lower().replace("_", ""))
            case "expression_list" | "pattern_list" | "tuple_pattern":
                return node.but(kind="tuple")
            case "attribute":
                return as_property(node, "attribute")
            case "keyword_argument":
                return as_property(node, "name")
            case "default_parameter" | "typed_default_parameter":
                return node.holding(one.but(field="default") if one.field == "value" else one for one in node.children)
            case "decorated_definition":
                inner = node.child("definition")
                return node.but(kind=inner.kind, children=(*node.all("decorator"), *inner.children), line=inner.line)
            case "class_definition" if not node.child("superclasses").children:
                return node.without("superclasses")
        return node

    def loosen(self, node: Node) -> Node:
        match node.kind:
            case "directive" | "future_import_statement" | "type_alias_statement":
                return NOTHING
            case "function_definition":
                return node.without("return_type", "->", "type_parameters")
            case "class_definition" if node.child("superclasses").spelling() == "object":
                return node.without("superclasses")
            case "typed_parameter":
                return node.at(0)
            case "typed_default_parameter":
                return node.without("type", ":").but(kind="default_parameter")
            case "assignment" if node.child("right"):
                return node.without("type", ":")
            case "assert_statement":
                return node.holding(node.children[:2])
            case "block":
                return split_checks(node, _asserted, "and")
            case "if_statement" if _never_runs_under_test(node):
                return NOTHING
            case "expression_statement" if self.target(node.at(0)).text in _METADATA:
                return NOTHING
            case "call":
                return self._loosen_call(node)
        return node

    def _loosen_call(self, call: Node) -> Node:
        callee = self.callee(call)
        arguments = self.arguments(call)
        if callee in ("cast", "typing.cast", "t.cast") and len(arguments) == 2:
            return arguments[1]
        if callee in ("pytest.fail", "self.fail"):
            return with_arguments(call, ())
        if callee == "pytest.param":
            arguments = _less_keywords(arguments, "id")
            if len(arguments) == 1:
                return arguments[0]
            if not any(one.kind == "keyword_argument" for one in arguments):
                return call.but(kind="tuple", children=arguments)
        elif callee.endswith(("parametrize", "fixture")):
            arguments = _less_keywords(arguments, "ids")
            if not arguments:
                return call.at(0)
            if callee.endswith("parametrize"):
                names = " ".join(re.findall(r"\w+", " ".join(one.text for one in arguments[0].walk())))
                arguments = (arguments[0].but(kind="text", text=names, children=()), *arguments[1:])
        elif self.skip_mark.match(callee):
            arguments = _less_keywords(arguments, "reason")
        elif _ONE_OPERAND.fullmatch(callee):
            arguments = _less_keywords(arguments, "msg")[:1]
        elif _TWO_OPERANDS.fullmatch(callee):
            arguments = _less_keywords(arguments, "msg")[:2]
        elif callee.startswith("self.assert"):
            arguments = _less_keywords(arguments, "msg")
        else:
            return call
        return with_arguments(call, arguments)

    def rewritten(self, node: Node) -> Node:
        return python_forms.as_literal(node) if node.kind in self.calls else NOTHING

    def subtest_body(self, statement: Node) -> Node:
        managers = statement.child("with_clause").children
        if [self.callee(self.value(one)) for one in managers] == ["self.subTest"]:
            return statement.child("body")
        return NOTHING

    def items(self, node: Node, collected: Collection[str]) -> Iterator[Item]:
        name = node.child("name").text
        if imported := list(self.imports(node)):
            yield from imported
        elif node.kind == "function_definition":
            yield self._function(node, name, collected)
        elif node.kind == "class_definition" and self._is_suite(node, collected):
            bases = node.child("superclasses").children
            yield Item(Role.SUITE, node, name, marks=(*node.all("decorator"), *bases), body=node.child("body"))
        elif node.kind == "class_definition":
            yield definition(node, name)
        elif node.kind == "if_statement" and not node.child("alternative") and self._holds_tests(node, collected):
            yield Item(Role.SUITE, node, marks=(node.child("condition"),), body=node.child("consequence"))
        elif node.at(0).kind == "assignment" and (names := self.bound(self.target(node.at(0)))):
            for name in names:
                yield Item(Role.HOOK if _HOOK.fullmatch(name) else Role.DEFINITION, node, name)
        else:
            yield Item(Role.STATEMENT, node)

    def _function(self, node: Node, name: str, collected: Collection[str]) -> Item:
        parameters = node.child("parameters").children
        if self.is_fixture(node):
            options = {
                one.at(0).text: one.at(-1) for mark in node.all("decorator") for one in self.arguments(mark.at(1))
            }
            if "autouse" in options and options["autouse"].kind != "false":
                return Item(Role.HOOK, node, name)
            return definition(node, options.get("name", NOTHING).text or name)
        if name.startswith("test") or name in collected:
            marks = tuple(node.all("decorator", "async"))
            return Item(Role.TEST, node, name, marks=marks, parameters=parameters, body=node.child("body"))
        is_method = node.child("parameters").at(0).text == "self"
        if _HOOK.fullmatch(name) or (is_method and _METHOD_HOOK.fullmatch(name)):
            return Item(Role.HOOK, node, name)
        return definition(node, name)

    def _is_suite(self, node: Node, collected: Collection[str]) -> bool:
        names = [node.child("name").text, *map(Node.spelling, node.child("superclasses").children)]
        return any(_TEST_CLASS.fullmatch(name.rpartition(".")[2]) for name in names) or self._holds_tests(
            node, collected
        )

    def _holds_tests(self, node: Node, collected: Collection[str]) -> bool:
        names = (one.child("name").text for one in node.walk(self.is_function) if self.is_function(one))
        return any(name.startswith("test") or name in collected for name in names)

    def imports(self, node: Node) -> Iterator[Item]:
        if node.kind not in self.import_statements:
            return
        module = node.child("module_name").spelling()
        for one in node.all("name", "wildcard_import"):
            name = (one.child("name") or one).spelling()
            alias = one.child("alias").text
            if module:
                yield Item(Role.IMPORT, node, alias or name, source=f"{module}:{name}")
            elif alias:
                yield Item(Role.IMPORT, node, alias, source=f"{name}:")
            else:  # `import a.b` binds a, just as `import a` does
                top = name.partition(".")[0]
                yield Item(Role.IMPORT, node, top, source=f"{top}:")
                yield Item(Role.IMPORT, node, source=f"{name}:")

    def module_names(self, source: str) -> set[str]:
        module, _, name = source.partition(":")
        return {module.rpartition(".")[2], name} - {"", "*"}

    def case_sources(self, node: Node) -> list[Node]:
        if self.calls_one(node, _PARAMETRIZE):
            return [one.child("value") or one for one in self.arguments(node)]
        if node.kind == "decorator" and "fixture" in self.callee(node.at(1)):
            return [one.at(-1) for one in self.arguments(node.at(1)) if one.at(0).text == "params"]
        return super().case_sources(node)

    def target(self, node: Node) -> Node:
        if node.kind == "delete_statement":
            return node.at(1)
        return super().target(node)

    def is_fixture(self, node: Node) -> bool:
        return any(self.callee(mark.at(1)).endswith("fixture") for mark in node.all("decorator"))

    def fixtures(self, item: Item) -> set[str]:
        node = item.node
        if item.role is not Role.TEST and not self.is_fixture(node):
            return set()
        names = set(self.bound(node.child("parameters")))
        for call in (mark.at(1) for mark in node.all("decorator")):
            if self.calls_one(call, _PARAMETRIZE):
                names -= set(call.child("arguments").at(0).text.split())
            elif self.callee(call).endswith("usefixtures"):
                names |= {one.text for one in self.arguments(call)}
        return names

    def restores(self, node: Node) -> bool:
        return node.kind == "with_clause" or (
            node.kind == "with_statement" and "monkeypatch.context" in node.at(1).spelling()
        )

    def expects_failure(self, node: Node) -> bool:
        if node.kind == "with_statement":
            return any(map(super().expects_failure, node.child("with_clause").walk()))
        return super().expects_failure(node)

    def has_side_effects(self, node: Node, fresh: Collection[str] = ()) -> bool:
        is_scoped = any(mark.spelling().endswith("contextmanager") for mark in node.all("decorator"))
        return not is_scoped and super().has_side_effects(node, fresh)

    def is_skip(self, item: Item) -> bool:
        is_marked = item.name == "pytestmark" and self.skip_mark.match(self.callee(self.value(item.node.at(0))))
        return bool(is_marked) or super().is_skip(item)

    def is_surely_test(self, path: str, test: Item) -> bool:
        return bool(re.match(r"test($|[_A-Z\d])", test.name)) or self.checks(test.body)

    def absolute(self, source: str, path: str) -> str:
        rest = source.lstrip(".")
        if rest == source:
            return source
        package = PurePosixPath(path).parts[: len(rest) - len(source)]
        return ".".join([*package, rest]).replace(".:", ":")

    def shares(self, path: str, folder: PurePosixPath) -> bool:
        return self.is_shared(path) and folder.is_relative_to(PurePosixPath(path).parent)

    def is_shared(self, path: str) -> bool:
        return PurePosixPath(path).name == "conftest.py"

    def is_assertion(self, node: Node) -> bool:
        fails = node.kind == "raise_statement" and self.callee(node.at(1)) == "AssertionError"
        return fails or super().is_assertion(node)

    def comment_acts(self, comment: Node, source: bytes) -> bool:
        is_shebang = comment.start == 0 and comment.text.startswith("#!")
        return is_shebang or (comment.line <= 2 and bool(_CODING.match(comment.text)))

    def suppressions(self, text: str) -> list[str]:
        unindented = re.findall(r"^#\s*pylint:\s*disable\b.*\S", text, re.M)
        header = takewhile(lambda line: line.strip()[:1] in ("", "#"), text.removeprefix("\ufeff").splitlines())
        leading = [line.strip() for line in header if re.match(r"#\s*type:\s*ignore\b", line)]
        return super().suppressions(text) + unindented + leading

    def syntax_error(self, text: str) -> int | None:
        return python_syntax.first_error(self.grammars[0], text)


def _string(node: Node) -> Node:
    opening = node.at(0).text
    prefix = opening.rstrip("\"'").lower()
    if node.child("interpolation") or "t" in prefix:
        return node.but(text=prefix, children=node.children[1:-1])
    literal = node.spelling()
    if "f" in prefix:
        literal = prefix.replace("f", "") + literal[len(prefix) :].replace("{{", "{").replace("}}", "}")
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(literal)
    except (SyntaxError, ValueError):
        return node
    if isinstance(value, str):
        return node.but(kind="text", text=value, children=())
    return node.but(kind="bytes", text=repr(value), children=())


def _asserted(statement: Node) -> Node:
    return statement.at(1) if statement.kind == "assert_statement" else NOTHING


def _less_keywords(arguments: tuple[Node, ...], keyword: str) -> tuple[Node, ...]:
    return tuple(one for one in arguments if not (one.kind == "keyword_argument" and one.at(0).text == keyword))


def _never_runs_under_test(node: Node) -> bool:
    condition = node.child("condition").spelling()
    never = condition == "__name__==__main__" or condition.rpartition(".")[2] == "TYPE_CHECKING"
    return never and not node.child("alternative")
