"""JavaScript and TypeScript, with node:test, Jest, Vitest, Mocha, AVA and tape."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator

from ratchet.languages.language import Forms, Item, Language, Role, definition, with_arguments
from ratchet.languages.tree import NOTHING, Node

_MODIFIERS = r"(\.(only|skip|todo|each|for|concurrent|sequential|serial|failing|fails|skipIf|runIf|if|shuffle))*"
_TEST = re.compile(rf"([xf]?(it|test|specify)|(t|tap|Deno|QUnit|each)\.test|each\.it|test\.it){_MODIFIERS}")
_SUITE = re.compile(rf"([xf]?(describe|context|suite)|each\.describe|test\.describe|QUnit\.module){_MODIFIERS}")
_SUBTEST = re.compile(r"(\w+\.)?test|it|describe")
_TYPE_ASSERTION = re.compile(r"(?i)expect|assert|TypeOf$")
_HOOK = re.compile(r"(\w+\.)?((before|after)(Each|All)?(\.always)?|setup|teardown|suiteSetup|suiteTeardown)")
_PLAN = re.compile(r"\w+\.plan|expect\.assertions")
_ONE_OPERAND = re.compile(r"assert|(assert|s?\d?t\d?)\.(ok|notOk|true|false|truthy|falsy|isTrue|isFalse)|expect")
_TWO_OPERANDS = re.compile(r"(assert|s?\d?t\d?)\.(\w*[eE]quals?|is|not|same|match|throws|rejects)")
_ESCAPED_QUOTES = {"\\'": "'", '\\"': '"', "\\`": "`"}
_TYPE_SYNTAX = (
    "type_annotation",
    "type_parameters",
    "type_predicate_annotation",
    "asserts_annotation",
    "interface_declaration",
    "ambient_declaration",
    "function_signature",
    "accessibility_modifier",
)


class JavaScript(Language):
    grammar_gaps = (
        (rb"((?:^|[<,]|\*/)[ \t]*+)(?:in out|in|out) (?=[A-Z])", rb"\1"),
        (rb"\bexport type \*", b"export *"),
        (rb"\bimport (?:defer|source) (?=\*|\w+ from)", b"import "),
        (rb"(from ['\"][^'\"\n]*+['\"]) (?:with|assert) \{[^{}\n]*+\}", rb"\1"),
        (rb"^export (\w+) from\b", rb"export { \1 } from"),
        (rb"\bimport\(['\"][^'\"\n]*+['\"]\)", b"imported"),
        (rb"\baccessor (?=[\w#])", b""),
        (rb"\busing (?=\w+ of )", b"const "),
        (rb"\b(?:using|abstract)\b(?! [\w*#\[])", b"name"),
        (rb"&(?=[\w ])(?<!&&)", b"|"),  # in JSX text
        # Overloads of a call signature, with no semicolon between them.
        (
            rb"(?<=[\w\]>)}])(?=\n(?:[ \t]*+(?:(?://|/\*|\*).*+)?\n){0,60}+"
            rb"[ \t]*+<(?:$|const |[A-Z]\w*+(?:[,>]| ext| =)))",
            b";",
        ),
    )
    comments = ("comment", "html_comment")
    punctuated = ("array", "array_pattern")
    parentheses = ("parenthesized_expression", "parenthesized_type")
    blocks = ("program", "statement_block", "class_body")
    functions = (
        "function_declaration",
        "generator_function_declaration",
        "function_expression",
        "generator_function",
        "arrow_function",
        "method_definition",
    )
    types = (
        "class_declaration",
        "abstract_class_declaration",
        "interface_declaration",
        "type_alias_declaration",
        "enum_declaration",
    )
    members = ("member_expression", "subscript_expression")
    declarations = ("variable_declarator",)
    updates = ("augmented_assignment_expression", "update_expression", "deletion")
    assignments = ("assignment_expression", *declarations, *updates)
    loops = ("for_in_statement", "for_statement", "while_statement", "do_statement")
    lists = ("array", "object", "table")
    wrappers = ("expression_statement", "await_expression", "declaration", "lexical_declaration")
    handlers = ("catch_clause",)
    unguarded = ("catch_clause", "finally_clause")

    asserting = re.compile(
        r"(.*\.)?((assert|expect|check|verify)\w*|should)(\..*)?|s?\d?t\d?\.(?!end|skip|todo|mock|plan|teardown|context).*"
        r"|(deep|strict|deepStrict)?[eE]qual|ok|it|test"
    )
    surely_asserting = re.compile(r"(assert|expect)(\..*)?|.*\.should\..*|t\.(is|ok|true|\w*[eE]qual)")
    expecting_failure = re.compile(r".*(toThrow\w*|[tT]hrows?(Async)?|rejects)(\..*)?")
    skipping = re.compile(r"(this|t|ctx|context)\.(skip|todo)|skip|process\.exit|.*\.only(\..*)?|fit|fdescribe")
    patching = re.compile(
        r"(jest|vi)\.(?!fn|mocked|importActual|requireActual|setTimeout|isMockFunction).*|(\w+\.)?mock\.(?!fn|calls).*"
        r"|(sinon|sandbox)\.(stub|replace\w*|useFakeTimers|mock)\b.*|.*\.mock(Return|Resolved|Rejected|Impl)\w*"
        r"|expect\.(extend|addEqualityTesters)|eval"
    )
    defining_tests = re.compile(r"(it|test|describe)(\.each|\.skip|\.todo)?")
    printing = re.compile(r"console\.log")
    logging = re.compile(r"console\.\w+|\w+\.(comment|diagnostic|timeout|slow)|jest\.setTimeout")

    same_forms: Forms = (
        ("assert(A)", "assert.ok(A)"),
        ("expect(A).toBe(null)", "expect(A).toBeNull()"),
        ("expect(A).toBe(undefined)", "expect(A).toBeUndefined()"),
        ("expect(A.length).toBe(B)", "expect(A).toHaveLength(B)"),
    )
    stricter_forms: Forms = (
        ("assert.equal", "assert.strictEqual"),
        ("assert.deepEqual", "assert.deepStrictEqual"),
        ("assert.ok(A)", "assert.strictEqual(A, true)"),
        ("assert.throws(A)", "assert.throws(A, B)"),
        ("assert.rejects(A)", "assert.rejects(A, B)"),
        ("expect(A).toEqual(B)", "expect(A).toStrictEqual(B)"),
        ("expect(A).toEqual(B)", "expect(A).toBe(B)"),
        ("expect(A).toBeTruthy()", "expect(A).toBe(true)"),
        ("expect(A).toBeFalsy()", "expect(A).toBe(false)"),
        ("expect(A).toThrow()", "expect(A).toThrow(B)"),
        ("expect(A).rejects.toThrow()", "expect(A).rejects.toThrow(B)"),
        ("expect(A).toHaveBeenCalled()", "expect(A).toHaveBeenCalledWith(B)"),
        ("expect(A).toHaveBeenCalled()", "expect(A).toHaveBeenCalledTimes(1)"),
    )

    skip_mark = re.compile(r"only|skip|todo|runIf|failing|fails")
    idle_mark = re.compile(r"concurren|sequential|serial|timeout")
    focus_mark = re.compile(r"only(?!false)")

    runner_module = re.compile(r"vitest|@jest/globals|mocha|test|bun:test|process|buffer|url|util|timers")

    directive = re.compile(
        r"@(jest|vitest)-environment|@jsx|^///\s*<(reference|amd)|[#@]__(PURE|NO_SIDE_EFFECTS)__|@vite-ignore"
        r"|\bwebpack[A-Z]\w+:|^//# source"
    )
    suppression = re.compile(
        r"(//|/\*+)\s*(@ts-nocheck|@noflow|(biome-ignore-all|deno-lint-ignore-file)\b|(istanbul|[cv]8) ignore file)"
        r"|/\*\s*((eslint|oxlint|tslint)[-:]disable(?![-\w])|eslint\s[^*]*:\s*\[?[\"']?(off|0))"
    )

    def __init__(self, *grammars: str) -> None:
        self.grammars = grammars

    def tidy(self, node: Node) -> Node:
        match node.kind:
            case "empty_statement":
                return NOTHING
            case "string" | "template_string" if not node.child("template_substitution"):
                pieces = (_ESCAPED_QUOTES.get(one.text, one.text) for one in node.children[1:-1])
                return node.but(kind="text", text="".join(pieces), children=())
            case "number":
                return node.but(text=node.text.lower().replace("_", ""))
            case "property_identifier" | "private_property_identifier":
                return node.but(kind="property")
            case "shorthand_property_identifier" | "shorthand_property_identifier_pattern":
                pair = (node.but(kind="property", field="key"), node.but(kind="identifier", field="value"))
                return node.but(kind="pair", text="", children=pair)
            case "pair" | "pair_pattern":
                key = node.at(0)
                if key.kind == "text":
                    key = key.but(kind="property")
                return node.but(kind="pair", children=(key, node.at(-1)))
            case "array" | "array_pattern":
                return node.holding(_elements(node))
            case "arrow_function" if only := node.child("parameter"):
                parameters = only.but(
                    kind="formal_parameters", text="", children=(only.but(field=""),), field="parameters"
                )
                return node.holding(parameters if child is only else child for child in node.children)
            case "required_parameter" if len(node.children) == 1:
                return node.at(0)
            case "new_expression" if not self.arguments(node):
                return node.without("arguments")
            case "unary_expression" if node.at(0).kind == "delete":
                return node.but(kind="deletion")
            case "jsx_text":
                text = re.sub(r"[ \t]*+\n\s*", "\n", node.text).strip("\n").replace("\n", " ")
                return node.but(text=text) if text else NOTHING
            case "jsx_expression" if not node.children:
                return NOTHING
            case "if_statement" | "else_clause" | "for_statement" | "for_in_statement" | "while_statement":
                return node.holding(map(_braced, node.children))
        return node

    def loosen(self, node: Node) -> Node:
        match node.kind:
            case kind if kind in _TYPE_SYNTAX:
                return NOTHING
            case "type_alias_declaration" if not _TYPE_ASSERTION.match(node.child("value").spelling()):
                return NOTHING
            case "new_expression":
                return node.without("type_arguments")
            case "subscript_expression" if node.at(-1).kind == "text" and len(node.children) == 2:
                member = (node.at(0), Node(".", "."), node.at(-1).but(kind="property", field="property"))
                return node.but(kind="member_expression", children=member)
            case "property" if node.text.startswith("toBeCalled"):
                return node.but(text=node.text.replace("toBe", "toHaveBeen"))
            case "hash_bang_line":
                return NOTHING
            case "as_expression" | "satisfies_expression" | "non_null_expression":
                return node.at(0)
            case "required_parameter" | "optional_parameter" if not node.child("value"):
                return node.child("pattern") or node
            case "export_statement" if len(node.children) == 1:
                return NOTHING
            case "expression_statement" if node.at(0).text == "use strict":
                return NOTHING
            case "lexical_declaration" | "variable_declaration":
                return node.but(kind="declaration", children=tuple(node.all("variable_declarator")))
            case "function_expression" | "arrow_function":
                return _callback(node)
            case "call_expression":
                return self._loosen_call(node)
        return node

    def _loosen_call(self, call: Node) -> Node:
        if call.at(0).kind == "call_expression":
            return call
        callee = self.callee(call)
        if not _TYPE_ASSERTION.search(callee):
            call = call.without("type_arguments")
        arguments = self.arguments(call)
        last = call.child("arguments").at(-1)
        if callee.rpartition(".")[2] == "each" and call.child("arguments").kind != "arguments":
            return call.holding([call.at(0), _table(call.child("arguments"))])
        if _PLAN.fullmatch(callee) and last.kind == "number":
            return with_arguments(call, [last.but(kind="count")])
        if _SUBTEST.fullmatch(callee) and self.is_function(last) and arguments[0].kind == "text":
            return with_arguments(call, [arguments[0].but(kind="title"), *arguments[1:]])
        if last.kind in ("text", "template_string", "binary_expression"):
            # What follows an error's type is a message to Node, and a pattern to Chai.
            if callee.rpartition(".")[2] in ("throws", "rejects") and (len(arguments) < 3 or "assert" in callee):
                return call
            if _ONE_OPERAND.fullmatch(callee):
                return with_arguments(call, arguments[:1])
            if _TWO_OPERANDS.fullmatch(callee):
                return with_arguments(call, arguments[:2])
        return call

    def items(self, node: Node, collected: Collection[str]) -> Iterator[Item]:
        if node.kind == "export_statement" and node.child("declaration"):
            node = node.child("declaration")
        call = node.at(0)
        if call.kind == "await_expression":
            call = call.at(-1)
        if node.kind == "declaration":
            for one in node.children:
                yield from list(self.imports(one)) or [definition(one, name) for name in self.bound(self.target(one))]
        elif imported := list(self.imports(node)):
            yield from imported
        elif self.is_function(node) or node.kind in self.types:
            yield definition(node, node.child("name").text)
        elif self.calls_one(call, _SUITE) and self._callback_of(call):
            yield self._block_call(Role.SUITE, call)
        elif self.calls_one(call, _TEST) or self._is_collected(call, collected):
            yield self._block_call(Role.TEST, call)
        elif self.calls_one(call, _HOOK) or node.kind == "directive":
            yield Item(Role.HOOK, node, self.callee(call) or node.text)
        elif body := self._body_with_tests(node):
            marks = () if self.is_inline_test(node) or body is node else (_less(node, body),)
            yield Item(Role.SUITE, node, marks=marks, body=body)
        elif exported := self._exported_name(call):
            yield definition(node, exported)
        else:
            yield Item(Role.STATEMENT, node)

    def _is_collected(self, call: Node, collected: Collection[str]) -> bool:
        title = call.child("arguments").at(0)
        return call.kind in self.calls and title.kind in ("text", "title") and title.text in collected

    def _exported_name(self, node: Node) -> str:
        match = re.fullmatch(r"(?:module\.)?exports\.(\w+)", self.callee(self.target(node)))
        return match[1] if match else ""

    def _callback_of(self, call: Node) -> Node:
        return next(filter(self.is_function, reversed(self.arguments(call))), NOTHING)

    def _block_call(self, role: Role, call: Node) -> Item:
        callback = self._callback_of(call)
        title = call.child("arguments").at(0)
        marks = list(self._modifiers(call.at(0)))
        others = [one for one in self.arguments(call)[1:] if one is not callback]
        if not callback:  # such as AVA's macros
            return Item(role, call, title.spelling(), marks=tuple(marks), body=call.child("arguments").holding(others))
        for one in others:
            if one.kind == "object":
                marks += one.children
            elif one.kind != "number":
                marks.append(one)
        name = "" if title is callback else title.spelling()
        parameters = callback.child("parameters").children
        return Item(role, call, name, marks=tuple(marks), parameters=parameters, body=callback.child("body"))

    def _modifiers(self, node: Node) -> Iterator[Node]:
        """`skip` and `each(rows)` from `test.skip.each(rows)`."""
        arguments: list[Node] = []
        while node.children:
            name = node.at(-1)
            if node.kind in self.calls:
                arguments = [name]
            elif name.text not in ("test", "describe", "it"):
                yield node.but(kind="modifier", children=(name, *arguments))
                arguments = []
            node = node.at(0)
        if node.text == "each":  # from jest-each
            yield node.but(kind="modifier", text="", children=(node.but(kind="property"), *arguments))
        if re.fullmatch(r"[xf](it|test|describe|context|specify)", node.text):
            yield node.but(kind="modifier", text="skip" if node.text[0] == "x" else "only")

    def _body_with_tests(self, node: Node) -> Node:
        """The one block of a loop, a condition or a callback that defines tests."""
        blocks = (one for one in node.walk(lambda one: one.kind in self.blocks) if one.kind in self.blocks)
        found = [block for block in blocks if any(map(self._is_test_call, block.walk()))]
        return found[0] if len(found) == 1 else NOTHING

    def _is_test_call(self, node: Node) -> bool:
        return self.calls_one(node, _TEST) or self.calls_one(node, _SUITE)

    def imports(self, node: Node) -> Iterator[Item]:
        if node.kind in ("import_statement", "export_statement") and (module := node.child("source").text):
            yield from _import_clause(node, module.removeprefix("node:"))
        elif clause := node.child("import_require_clause"):
            yield Item(Role.IMPORT, node, clause.at(0).text, source=clause.at(-1).text.removeprefix("node:") + ":")
        elif node.kind == "expression_statement" and (module := self.required(node.at(0))):
            yield Item(Role.STATEMENT, node, source=f"{module}:")
        elif node.kind == "variable_declarator":
            yield from self._required_names(node)
        elif module := self.required(node):
            yield Item(Role.IMPORT, node, source=f"{module}:")

    def required(self, node: Node) -> str:
        if node.kind == "await_expression":
            node = node.at(-1)
        if node.kind in self.calls and (node.at(0).text == "require" or node.at(0).kind == "import"):
            return node.child("arguments").at(0).text.removeprefix("node:")
        return ""

    def _required_names(self, node: Node) -> Iterator[Item]:
        target = self.target(node)
        value = self.value(node)
        member = ""
        if value.kind == "member_expression":
            member = value.at(-1).text
            value = value.at(0)
        module = self.required(value)
        if module and target.kind == "identifier":
            yield Item(Role.IMPORT, node, target.text, source=f"{module}:{member}")
        elif module and not member and all(one.child("value").kind == "identifier" for one in target.children):
            for pair in target.children:
                yield Item(Role.IMPORT, node, pair.at(-1).text, source=f"{module}:{pair.at(0).text}")

    def module_names(self, source: str) -> set[str]:
        parts = re.sub(r"\.[cm]?[jt]sx?$", "", source.rpartition(":")[0]).rstrip("/").split("/")
        names = parts[-2:] if parts[-1] == "index" else parts[-1:]
        return set(names) - {"", ".", ".."}

    def case_sources(self, node: Node) -> list[Node]:
        if node.kind == "modifier" and node.at(0).text in ("each", "for"):
            return [node.at(1)]
        if (
            node.kind in self.calls
            and node.at(0).at(-1).text == "forEach"
            and self._runs_cases(self._callback_of(node))
        ):
            return [node.at(0).at(0)]
        if node.kind in self.calls and (node.at(0).at(-1) or node.at(0)).text in ("each", "for"):
            table = node.child("arguments")
            return [table] if table.kind == "table" else list(table.children)
        if node.kind in self.loops and self._runs_cases(node.child("body")):
            return [self.value(node)]
        return []

    def _runs_cases(self, body: Node) -> bool:
        return any(one.kind == "tests" or self.is_assertion(one) or self._is_test_call(one) for one in body.walk())

    def is_inline_test(self, node: Node) -> bool:
        return node.kind == "if_statement" and node.child("condition").spelling() == "import.meta.vitest"

    def may_have_inline_tests(self, path: str, text: str) -> bool:
        return "import.meta.vitest" in text and not re.search(r"\.(test|spec)\.\w+$", path)

    def test_import(self, item: Item) -> str:
        module, _, name = item.source.rpartition(":")
        clause = f"* as {item.name}" if item.node.child("import_clause").child("namespace_import") else item.name
        if name:
            clause = f"{{ {name} as {item.name} }}"
        return f"\nimport {clause} from {json.dumps(module)};\n"

    def is_surely_test(self, path: str, test: Item) -> bool:
        return len(self.arguments(test.node)) > 1 and (bool(self._callback_of(test.node)) or " " in test.name)

    def absolute(self, source: str, path: str) -> str:
        module, _, name = source.rpartition(":")
        if module.startswith("."):
            module = posixpath.normpath(posixpath.join("/", posixpath.dirname(path), module))
            module = re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", module, count=1).rstrip("/")
        return f"{module.removesuffix('/strict')}:{name}"

    def defined_name(self, node: Node) -> str:
        if node.kind == "assignment_expression" and self.is_function(self.value(node)):
            return self.target(node).at(-1).text
        if node.kind == "pair" and self.is_function(node.at(-1)):
            return node.at(0).text
        return super().defined_name(node)

    def returns_value(self, function: Node) -> bool:
        body = function.child("body")
        if body.kind not in self.blocks:
            return not self.is_assertion(body)
        return super().returns_value(function)


def _elements(array: Node) -> Iterator[Node]:
    previous = NOTHING
    for node in array.children:
        if node.kind == "," and previous.kind in ("[", ","):
            yield node.but(kind="hole")
        elif node.kind not in ("[", ",", "]"):
            yield node
        previous = node


def _braced(node: Node) -> Node:
    is_statement = node.kind.endswith("_statement") and node.field in ("", "body", "consequence")
    if not is_statement:
        return node
    return node.but(kind="statement_block", children=(node.but(field=""),))


def _callback(node: Node) -> Node:
    """One form for `function () { a }`, `() => { a }` and `() => a`."""
    body = node.child("body")
    if body.kind != "statement_block":
        value = body.but(field="")
        statement = body.but(kind="expression_statement", text="", children=(value,), field="")
        if not re.match(r"(await)?(expect|assert)", value.spelling()):
            statement = statement.but(kind="return_statement", children=(Node("return", "return"), value))
        body = body.but(kind="statement_block", text="", children=(statement,))
    return node.but(kind="arrow_function", children=(*node.all("async", "parameters"), body))


def _table(template: Node) -> Node:
    """The rows of a test.each`...` table."""
    rows: dict[int, list[Node]] = {}
    for cell in template.all("template_substitution"):
        rows.setdefault(cell.line, []).append(cell)
    heading = Node("row", "".join(template.at(1).text.split()))
    return template.but(kind="table", children=(heading, *(Node("row", children=tuple(row)) for row in rows.values())))


def _less(node: Node, body: Node) -> Node:
    if node is body:
        return Node("tests")
    if not node.start <= body.start < node.end:
        return node
    return node.holding(_less(child, body) for child in node.children)


def _import_clause(node: Node, module: str) -> Iterator[Item]:
    clause = node.child("import_clause")
    if not clause:
        yield Item(Role.STATEMENT, node, source=f"{module}:")
    for one in clause.children:
        if one.kind != "named_imports":
            yield Item(Role.IMPORT, node, one.text or one.at(-1).text, source=f"{module}:")
        for named in one.all("import_specifier"):
            name = named.child("name").text
            yield Item(Role.IMPORT, node, named.child("alias").text or name, source=f"{module}:{name}")
