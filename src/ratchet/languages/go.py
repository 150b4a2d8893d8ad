"""Go, with `go test` and testify."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from ratchet.languages import parsing
from ratchet.languages.language import Item, Language, Role, definition, split_checks, with_arguments
from ratchet.languages.tree import NOTHING, Node, renamed

_TEST = re.compile(r"(Test|Fuzz|Example)(?![a-z]).*")
_HOOK = re.compile(r"TestMain|init|(Setup|TearDown)(Suite|Test|SubTest)|(Before|After)Test")
_FAILS = re.compile(r"(t|b|f|tb|tt)\.(Errorf?|Fatalf?|Fail|FailNow)")
_NOISE = re.compile(r"(t|b|tb)\.(Helper|Logf?|ReportAllocs)")
_PARALLEL = re.compile(r"(t|b|tb)\.Parallel")
_ONE_OPERAND = re.compile(r"(assert|require)\.(True|False|(Not)?(Nil|Empty|Zero)|(No)?Error)f?")
_TWO_OPERANDS = re.compile(r"(assert|require)\.((Not)?(Equal|Contains)|Equal(Values|Error)|Len|ErrorIs)f?")
_OUTPUT = re.compile(rb"//\s*(unordered )?output:", re.I)
_CGO = re.compile(rb'(import\s*\(?\s*)?"C"')
_LABELS = ("name", "desc", "description", "title", "Name")
_SUCCESSORS = (
    ("ioutil.ReadAll", "io.ReadAll"),
    ("ioutil.NopCloser", "io.NopCloser"),
    ("ioutil.Discard", "io.Discard"),
    ("ioutil.ReadFile", "os.ReadFile"),
    ("ioutil.WriteFile", "os.WriteFile"),
    ("ioutil.TempDir", "os.MkdirTemp"),
    ("ioutil.TempFile", "os.CreateTemp"),
    ("strings.Replace(A, B, C, -1)", "strings.ReplaceAll(A, B, C)"),
)


class Go(Language):
    grammars = ("tree_sitter_go:language",)
    grammar_gaps = (
        (rb"\b(new|make)\(", rb"\1_("),
        (rb"\b((?:var|const|type) \([^()\n]++)\)", rb"\1;)"),
        (rb"^(func \([^()\n]*+\) \w++)\[[^()\n]*\](?=\()", rb"\1"),
    )
    atoms = ("interpreted_string_literal", "raw_string_literal")
    parentheses = ("parenthesized_expression", "parenthesized_type", "literal_element")
    blocks = ("source_file", "block", "statement_list")
    functions = ("function_declaration", "method_declaration", "func_literal")
    types = ("type_spec", "type_alias")
    members = ("selector_expression", "index_expression")
    declarations = ("short_var_declaration", "var_spec", "const_spec")
    updates = ("inc_statement", "dec_statement", "update")
    assignments = ("assignment_statement", *declarations, *updates)
    loops = ("for_statement",)
    wrappers = ("expression_statement", "defer_statement", "go_statement", "var_declaration", "const_declaration")
    columns = ("keyed_element",)
    lists = ("literal_value",)
    jumps = ("break_statement", "continue_statement")
    returns = ("return_statement", "goto_statement")

    asserting = re.compile(
        rf"{_FAILS.pattern}|t\.Run|s\.Run|panic|f\.(Add|Fuzz)|(.*\.)?(?i:assert|require|check|verify|expect|test)\w*(\..*)?"
        r"|(s|suite|is)\.(Equal|NoErr\w*|True|False|Nil|NotNil|Error|Contains|Len)"
    )
    surely_asserting = re.compile(rf"{_FAILS.pattern}|(assert|require)\.\w+")
    failing = _FAILS
    skipping = re.compile(r"(.*\.)?Skip(f|Now)|(t|b|f|tb|.*\.T)\.Skip|os\.Exit|runtime\.Goexit")
    patching = re.compile(r"\w+\.(Setenv|Unsetenv|Clearenv|Chdir)|(go)?monkey\..*")
    logging = re.compile(r"(fmt|log)\.Print\w*|println|b\.(Reset|Stop|Start)Timer|.*\.(Close|Cleanup)|cancel")

    same_forms = _SUCCESSORS
    stricter_forms = (
        ("assert.Error(t, A)", "assert.EqualError(t, A, B)"),
        ("assert.Error(t, A)", "assert.ErrorContains(t, A, B)"),
        ("require.Error(t, A)", "require.EqualError(t, A, B)"),
        ("require.Error(t, A)", "require.ErrorContains(t, A, B)"),
    )

    directive = re.compile(r"^//(go:|line |export |extern | ?\+build )")

    def comment_acts(self, comment: Node, source: bytes) -> bool:
        return super().comment_acts(comment, source) or comment.start in _acting_comments(source)

    def tidy(self, node: Node) -> Node:
        match node.kind:
            case "empty_statement":
                return NOTHING
            case "type_identifier" | "package_identifier":
                return node.but(kind="identifier")
            case "field_identifier":
                return node.but(kind="property")
            case "interpreted_string_literal":
                return node.but(kind="text", text=node.text[1:-1])
            case "raw_string_literal":
                escaped = node.text[1:-1].replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
                return node.but(kind="text", text=escaped.replace("\t", "\\t"))
            case "expression_list" if len(node.children) == 1:
                return node.at(0)
            case "block":
                return node.holding(_spliced(node, "statement_list"))
            case "var_declaration" | "import_declaration":
                return node.holding(_spliced(node, "var_spec_list", "import_spec_list"))
            case "assignment_statement" if node.child("operator").text != "=":
                return node.but(kind="update")
            case "for_statement":
                return node.holding(_spliced(node, "range_clause"))
        return node

    def loosen(self, node: Node) -> Node:
        match node.kind:
            case "interface_type" if len(node.children) == 1:
                return node.but(kind="identifier", text="any", children=())
            case "expression_statement" if self.calls_one(node.at(0), _NOISE):
                return NOTHING
            case "short_var_declaration" if self.target(node).key == self.value(node).key:
                return NOTHING
            case "directive" if re.match(r"// ?\+build|//go:generate", node.text):
                return NOTHING
            case "block":
                return split_checks(self._less_parallel(node), self._failing_condition, "||")
            case "func_literal":
                return _less_unused_parameters(node)
            case "var_declaration" if len(node.children) == 2:
                return node.at(1)
            case "field_declaration_list":
                return node.but(kind="fields", children=tuple(_single_fields(node)))
            case "keyed_element" if node.at(0).text in _LABELS and node.at(-1).kind == "text":
                return node.holding([node.at(0).but(kind="property"), node.at(-1).but(kind="label")])
            case "call_expression":
                return self._loosen_call(node)
        return node

    def _less_parallel(self, block: Node) -> Node:
        """`t.Parallel()` may come and go, but the block's text tells that it was there."""
        kept = tuple(one for one in block.children if not self.calls_one(one.at(0), _PARALLEL))
        return block if kept == block.children else block.but(text="parallel", children=kept)

    def _failing_condition(self, statement: Node) -> Node:
        """Of an `if` that does nothing but fail the test."""
        body = statement.child("consequence").children
        only_fails = len(body) == 1 and self.calls_one(body[0].at(0), _FAILS)
        if only_fails and not statement.child("initializer", "alternative"):
            return statement.child("condition")
        return NOTHING

    def _loosen_call(self, call: Node) -> Node:
        callee = self.callee(call)
        arguments = self.arguments(call)
        if _FAILS.fullmatch(callee):
            method = call.at(0).holding([call.at(0).at(0), Node("property", "Fail")])
            return with_arguments(call.holding([method, call.child("arguments")]), ())
        if _ONE_OPERAND.fullmatch(callee) and arguments and arguments[0].text == "t":
            return with_arguments(call, arguments[:2])
        if _TWO_OPERANDS.fullmatch(callee) and arguments and arguments[0].text == "t":
            return with_arguments(call, arguments[:3])
        if callee == "t.Run" and arguments and arguments[0].kind == "text":
            return with_arguments(call, [arguments[0].but(kind="title"), *arguments[1:]])
        return call

    def rewritten(self, node: Node) -> Node:
        """testify's `require` fails where its `assert` does."""
        if node.kind == "selector_expression" and node.at(0).text == "assert":
            return renamed(node, {"assert": "require"})
        return NOTHING

    def subtest_body(self, statement: Node) -> Node:
        call = statement.at(0)
        if statement.kind != "expression_statement" or self.callee(call) != "t.Run":
            return NOTHING
        body = call.child("arguments").at(-1).child("body")
        defers = any(node.kind == "defer_statement" for node in body.walk(self.is_function))
        if defers or body.text == "parallel":  # either alters the order in which things happen
            return NOTHING
        return body

    def items(self, node: Node, collected: Collection[str]) -> Iterator[Item]:
        name = node.child("name").text
        if node.kind == "import_declaration":
            yield from self.imports(node)
        elif "*testing.B" in node.child("parameters").spelling():  # judges nothing
            return
        elif node.kind == "directive":
            yield Item(Role.HOOK, node, node.text)
        elif self.is_function(node) and _HOOK.fullmatch(name):
            yield Item(Role.HOOK, node, name)
        elif self.is_function(node) and _TEST.fullmatch(name):
            parameters = node.child("parameters").children
            marks = tuple(node.all("receiver"))
            yield Item(Role.TEST, node, name, marks=marks, parameters=parameters, body=node.child("body"))
        elif node.kind == "method_declaration":  # a part of its type, since interfaces call it unnamed
            receiver = node.child("receiver").at(0).child("type")
            owner = next((one.text for one in receiver.walk() if one.kind == "identifier"), "")
            yield definition(node, f"{owner}.{name}")
        elif self.is_function(node):
            yield definition(node, name)
        elif node.kind == "var_spec":
            yield from (_declared(node, one.text) for one in node.all("name"))
        elif specs := node.all(*self.declarations, *self.types):
            yield from (_declared(spec, one.text) for spec in specs for one in spec.all("name"))
        elif node.kind != "package_clause":
            yield Item(Role.STATEMENT, node)

    def imports(self, node: Node) -> Iterator[Item]:
        for spec in node.all("import_spec"):
            source = spec.child("path").text + ":"
            alias = spec.child("name").spelling()
            if alias == ".":
                yield Item(Role.IMPORT, spec, "*", source=source + "*")
            else:
                yield Item(Role.IMPORT, spec, alias or min(self.module_names(source), default=""), source=source)

    def module_names(self, source: str) -> set[str]:
        path = re.sub(r"[/.]v\d+$", "", source.rpartition(":")[0])
        return {path.rpartition("/")[2]} - {""}

    def is_assertion(self, node: Node) -> bool:
        hands_over_t = node.kind in self.calls and node.child("arguments").at(0).text == "t"
        return hands_over_t or super().is_assertion(node)

    def target(self, node: Node) -> Node:
        if node.kind in ("inc_statement", "dec_statement"):
            return node.at(0)
        return super().target(node)

    def is_surely_test(self, path: str, test: Item) -> bool:
        return path.endswith("_test.go")

    def is_skip(self, item: Item) -> bool:
        return item.name.startswith("//go:build")

    def is_shared(self, path: str) -> bool:
        return True

    def is_public(self, function: Node) -> bool:
        return function.child("name").text[:1].isupper()

    def suppressions(self, text: str) -> list[str]:
        package = parsing.parse(self, text).child("package_clause")
        found = []
        for comment in parsing.comments(self, text):
            above = comment.line <= package.line and re.match(r"//\s*nolint|// Code generated .* DO NOT", comment.text)
            if above or comment.text.startswith("//lint:file-ignore"):
                found.append(comment.text.strip())
        return found


@lru_cache(maxsize=1)
def _acting_comments(source: bytes) -> frozenset[int]:
    """Where the comments start that hold an example's output or cgo's C code."""
    starts: set[int] = set()
    for run in re.finditer(rb"(?:(?://[^\n]*+|/\*(?s:.*?)(?:\*/|\Z))\s*+)++", source):
        first = run.end()
        if _CGO.match(source, run.end()):
            first = run.start()
        elif source.startswith(b"}", run.end()) and (output := _OUTPUT.search(source, run.start(), run.end())):
            first = output.start()
        starts.update(first + one.start() for one in re.finditer(rb"/[/*]", source[first : run.end()]))
    return frozenset(starts)


def _declared(spec: Node, name: str) -> Item:
    """The blank name binds nothing, so a declaration with it is known by what it says."""
    if name == "_":
        name = spec.spelling()
    return definition(spec, name)


def _spliced(node: Node, *kinds: str) -> Iterator[Node]:
    for child in node.children:
        if child.kind in kinds:
            yield from child.children
        else:
            yield child


def _less_unused_parameters(function: Node) -> Node:
    parameters = function.child("parameters")
    used = function.child("body").names()
    kept = parameters.holding(
        one.without("name") if len(one.all("name")) == 1 and one.at(0).text not in used else one
        for one in parameters.children
    )
    return function.holding(kept if child is parameters else child for child in function.children)


def _single_fields(fields: Node) -> Iterator[Node]:
    for one in fields.children:
        rest = one.without("name").children
        yield from [one.holding([name, *rest]) for name in one.all("name")] or [one]
