"""Rust, with `cargo test`."""

import re
from collections.abc import Collection, Iterator

from ratchet.languages import parsing
from ratchet.languages.language import Item, Language, Role, as_property, definition, with_arguments
from ratchet.languages.tree import NOTHING, Node

_TEST_ATTRIBUTE = re.compile(r"#(\w+::)*(test|rstest|test_case|quickcheck|proptest|bench|\w+_test)\b")
_ONLY_UNDER_TEST = re.compile(r"#!?cfg\((test|all\(([^()]*,)?test(,.*)?\))\)")
_IDLE_ATTRIBUTE = re.compile(
    r"#!?(cfg_attr\(.*,track_caller|allow|warn|deny|expect|forbid|doc|inline|must_use|track_caller|rustfmt|derive)\b"
)
_OPERANDS = {"assert": 1, "assert_eq": 2, "assert_ne": 2, "panic": 0, "unreachable": 0}
_COMPARING = {"==": "assert_eq", "!=": "assert_ne"}
_SUPPRESSION = re.compile(r"#!(cfg_attr\(.*)?(allow|expect)\(")


class Rust(Language):
    grammars = ("tree_sitter_rust:language",)
    grammar_gaps = (
        (rb"\bsafe (?=fn|static)", b""),
        (rb"\bunsafe (?=extern(?: \"[\w-]+\")? \{)", b""),
        (rb"~|\$(?![\w(])", b" "),  # in macros
        (rb"\b(try|str|bool|char|[iuf]\d+|[iu]size)!", rb"\1_!"),
        (rb"#\[(?:cfg|allow|expect)\b[^\[\]\n]*+\]", b""),
        (rb"(?<![\w)>])\(\)(?=: )", b"Unit"),
        (rb"\bdyn '\w+ \+", b"dyn"),
        (rb"\bconst (?=trait |[A-Z][\w:<>]* for )", b""),
    )
    comments = ("line_comment", "block_comment")
    atoms = ("string_literal", "raw_string_literal", "char_literal")
    punctuated = ("token_tree", "token_tree_pattern", "token_repetition", "token_repetition_pattern", "tuple_pattern")
    blocks = ("source_file", "block", "declaration_list")
    functions = ("function_item", "closure_expression")
    types = ("struct_item", "enum_item", "union_item", "trait_item", "type_item")
    calls = ("call_expression", "macro_invocation")
    members = ("field_expression", "index_expression", "scoped_identifier", "generic_function")
    declarations = ("let_declaration", "const_item", "static_item")
    updates = ("compound_assignment_expr",)
    assignments = ("assignment_expression", *declarations, *updates)
    loops = ("for_expression", "while_expression", "loop_expression")
    lists = ("array_expression", "rows")
    import_statements = ("use_declaration",)
    conditions = ("if_expression",)
    wrappers = ("expression_statement", "await_expression", "try_expression")
    containers = ("mod_item", "impl_item")
    returns = ("return_expression",)
    jumps = ("break_expression", "continue_expression")

    asserting = re.compile(
        r"(.*\.)?((debug_|prop_)?assert\w*|(check|verify|test)\w*|panic|unreachable|\w*(un|expect_)err)"
    )
    surely_asserting = re.compile(r"(.*\.)?assert\w*")
    skipping = re.compile(r"(std\.)?process\.exit")
    patching = re.compile(r"(.*\.)?(set_var|remove_var|set_current_dir|set_hook)")
    printing = re.compile(r"e?print(ln)?|dbg")
    logging = printing

    skip_mark = re.compile(r"#(ignore|cfg)")
    runner_module = re.compile(r"crate|(std|core|alloc)(\..*)?")
    plain_mark = re.compile(r"#(case|test_case)\b")

    def tidy(self, node: Node) -> Node:
        match node.kind:
            case "empty_statement":
                return NOTHING
            case "type_identifier":
                return node.but(kind="identifier")
            case "field_identifier":
                return node.but(kind="property")
            case "scoped_identifier" | "scoped_type_identifier":
                return as_property(node, "name")
            case "attribute_item" | "inner_attribute_item" if re.match(r"#!?doc=", node.spelling()):
                return NOTHING
            case "token_tree":
                return _tokens(node)
            case "macro_invocation":
                return _macro(node)
            case "source_file" | "declaration_list" | "block":
                return node.holding(_with_attributes(node.children))
            case "closure_expression" | "match_arm":
                return node.holding(map(_unbraced, node.children))
            case "use_list":
                return node.holding(sorted(node.children, key=Node.spelling))
        return node

    def loosen(self, node: Node) -> Node:
        match node.kind:
            case "attribute_item" | "inner_attribute_item" if _IDLE_ATTRIBUTE.match(node.spelling()):
                return NOTHING
            case "visibility_modifier" | "extern_crate_declaration":
                return NOTHING
            case "let_declaration":
                return node.without("type", ":", "mutable_specifier")
            case "const_item" | "static_item":
                return node.without("type", ":")
            case "integer_literal" | "float_literal":
                return node.but(text=node.text.replace("_", ""))
            case "token_tree" if node.at(-2).kind == ",":
                return node.holding([*node.children[:-2], node.at(-1)])
            case "expression_statement" if len(node.children) == 1:
                return node.at(0)
            case "macro_invocation" if self.callee(node) in _OPERANDS:
                return self._less_message(node)
            case "tokens":
                return node.holding(_less_idle_attributes(node.children))
            case "macro_invocation" if self.callee(node) == "vec" and not node.child("arguments").at(0).child(";"):
                return node.but(kind="array_expression", children=self.arguments(node))
            case "call_expression" if node.at(0).at(-1).text == "expect" and self._has_only_text(node):
                method = node.at(0).holding([*node.at(0).children[:-1], node.at(0).at(-1).but(text="unwrap")])
                return with_arguments(node.holding([method, node.child("arguments")]), ())
        return node

    def _less_message(self, macro: Node) -> Node:
        count = _OPERANDS[self.callee(macro)]
        if macro.child("arguments").at(count).at(0).kind.endswith("string_literal"):
            return with_arguments(macro, self.arguments(macro)[:count])
        return macro

    def _has_only_text(self, call: Node) -> bool:
        return [one.kind for one in self.arguments(call)] == ["string_literal"]

    def rewritten(self, node: Node) -> Node:
        """`assert_eq!(a, b)` for `assert!(a == b)`."""
        if node.kind != "macro_invocation" or self.callee(node) != "assert" or len(self.arguments(node)) != 1:
            return NOTHING
        condition = self.arguments(node)[0]
        operator = condition.child(*_COMPARING)
        if not operator or condition.child("||", "&&"):
            return NOTHING
        index = condition.children.index(operator)
        sides = [condition.holding(condition.children[:index]), condition.holding(condition.children[index + 1 :])]
        macro = node.at(0).but(text=_COMPARING[operator.kind])
        return with_arguments(node.holding([macro, *node.children[1:]]), sides)

    def items(self, node: Node, collected: Collection[str]) -> Iterator[Item]:
        name = node.child("name").text
        marks = tuple(one for one in node.all("attribute_item") if one.spelling() != "#cfg(test)")
        if node.kind == "use_declaration":
            yield from self.imports(node)
        elif any(mark.spelling() == "#bench" for mark in marks):  # judges nothing
            return
        elif node.kind == "function_item" and _is_test(node):
            parameters = node.child("parameters").children
            yield Item(Role.TEST, node, name, marks=marks, parameters=parameters, body=node.child("body"))
        elif node.kind == "mod_item" and node.child("body"):
            yield Item(Role.SUITE, node, name, marks=marks, body=node.child("body"))
        elif node.kind == "macro_invocation":  # among the items of a test file, it stands for tests
            first = next((one.text for one in node.child("arguments").walk() if one.kind == "identifier"), "")
            yield Item(Role.TEST, node, first or self.callee(node), marks=marks, body=node.without("attribute_item"))
        elif node.kind == "impl_item":
            owner = node.child("type").spelling()
            for member in node.child("body").children:
                names = (owner, node.child("trait").spelling(), member.child("name").text)
                yield definition(member, ".".join(filter(None, names)))
        elif node.kind == "inner_attribute_item":
            if node.spelling().startswith("#!cfg(") and not _ONLY_UNDER_TEST.match(node.spelling()):
                yield Item(Role.HOOK, node, node.spelling())
        elif name:
            yield definition(node, name)
        else:
            yield Item(Role.STATEMENT, node)

    def imports(self, node: Node) -> Iterator[Item]:
        if node.kind == "use_declaration":
            for path, alias in _used(node.child("argument"), []):
                yield Item(Role.IMPORT, node, alias or path[-1], source=f"{'.'.join(path[:-1])}:{path[-1]}")
        elif node.kind == "extern_crate_declaration" or (node.kind == "mod_item" and not node.child("body")):
            yield Item(Role.IMPORT, node, source=node.child("name").text + ":")

    def module_names(self, source: str) -> set[str]:
        module, _, name = source.partition(":")
        names = {module.rpartition(".")[2]}
        if name.islower():  # `use a::b` may name a module
            names.add(name)
        return names - {"", "crate", "super", "self"}

    def is_inline_test(self, node: Node) -> bool:
        return _is_test(node) or any(_ONLY_UNDER_TEST.fullmatch(one.spelling()) for one in node.all("attribute_item"))

    def may_have_inline_tests(self, path: str, text: str) -> bool:
        is_all_tests = re.search(r"(^|/)tests/|(^|/)tests\.rs$", path) or re.search(r"^#!\[cfg\(test\)\]", text, re.M)
        return not is_all_tests

    def is_skip(self, item: Item) -> bool:
        return item.name.startswith("#!cfg(")

    def is_hidden_from_tests(self, node: Node) -> bool:
        return any("not(test)" in one.spelling() for one in node.all("attribute_item"))

    def test_import(self, item: Item) -> str:
        conditions = {one.spelling() for one in item.node.all("attribute_item") if one.spelling().startswith("#cfg(")}
        if conditions - {"#cfg(test)"}:  # may not exist in this build
            return ""
        path = item.source.replace(":", ".").strip(".").replace(".", "::")
        alias = "" if path.endswith(item.name) else f" as {item.name}"
        return f"\n#[cfg(test)]\n#[allow(unused_imports)]\nuse {path}{alias};\n"

    def is_surely_test(self, path: str, test: Item) -> bool:
        return test.node.kind == "function_item" or "#[test]" in test.node.spelling()

    def is_test_code(self, item: Item) -> bool:
        return False

    def is_public(self, function: Node) -> bool:
        return bool(function.child("visibility_modifier"))

    def returns_value(self, function: Node) -> bool:
        return bool(function.child("return_type"))

    def suppressions(self, text: str) -> list[str]:
        found = (one.spelling() for one in parsing.parse(self, text).all("inner_attribute_item"))
        return [f"#![{attribute[2:]}]" for attribute in found if _SUPPRESSION.match(attribute)]


def _is_test(node: Node) -> bool:
    return any(_TEST_ATTRIBUTE.match(one.spelling()) for one in node.all("attribute_item"))


def _with_attributes(nodes: tuple[Node, ...]) -> Iterator[Node]:
    """Makes outer attributes the last children of what they stand above."""
    attributes: list[Node] = []
    for node in nodes:
        if node.kind == "attribute_item":
            attributes.append(node)
            continue
        if node.kind == "expression_statement" and node.at(0).kind == "macro_invocation" and attributes:
            node = node.at(0).but(end=node.end)
        if attributes:
            node = node.but(children=(*node.children, *attributes), start=attributes[0].start)
        attributes = []
        yield node
    yield from attributes


def _less_idle_attributes(tokens: tuple[Node, ...]) -> list[Node]:
    kept: list[Node] = []
    for token in tokens:
        if kept and kept[-1].text == "#" and _IDLE_ATTRIBUTE.match("#" + token.at(1).text):
            kept.pop()
        else:
            kept.append(token)
    return kept


def _unbraced(node: Node) -> Node:
    is_lone_value = node.kind == "block" and len(node.children) == 1 and node.at(0).kind != "expression_statement"
    return node.at(0).but(field=node.field) if is_lone_value else node


def _tokens(tree: Node) -> Node:
    tokens: list[Node] = []
    for token in tree.children:
        if token.kind == "identifier" and tokens and tokens[-1].text in (".", "::"):
            token = token.but(kind="property")
        tokens.append(token)
    is_one_tuple = tree.at(0).kind == "(" and len(tree.all(",")) == 1
    if tree.at(-2).kind == "," and not is_one_tuple:
        del tokens[-2]
    return tree.holding(tokens)


def _macro(node: Node) -> Node:
    """Gives a macro arguments, as a call has. Those in braces are rows."""
    tree = node.child("token_tree")
    is_table = tree.at(0).kind == "{"
    groups: list[list[Node]] = [[]]
    closing: list[str] = []  # commas within ::<A, B> and |a, b| part no arguments
    for token in tree.children[1:-1]:
        group = groups[-1]
        if token.kind == "," and not closing:
            groups.append([])
            continue
        if closing and token.text.startswith(closing[-1]):
            del closing[-len(token.text) :]
        elif token.text == "<" and (closing or not group or group[-1].text == "::"):
            closing.append(">")
        elif token.text == "|" and not group:
            closing.append("|")
        group.append(token)
        if is_table and (token.kind == ";" or token.at(0).kind == "{"):
            groups.append([])
    arguments = tuple(Node("tokens", children=tuple(group), line=group[0].line) for group in groups if group)
    return node.holding(
        [node.at(0), tree.but(kind="rows" if is_table else "arguments", children=arguments, field="arguments")]
    )


def _used(node: Node, prefix: list[str]) -> Iterator[tuple[list[str], str]]:
    """Each path of a `use`, with its alias."""
    if node.kind == "use_list":
        for child in node.children:
            yield from _used(child, prefix)
    elif node.kind == "scoped_use_list":
        yield from _used(node.child("list"), prefix + node.child("path").spelling().split("::"))
    else:
        named = node.child("path") if node.kind == "use_as_clause" else node
        path = prefix + named.spelling().split("::")
        if path[-1] == "self" and prefix:
            path.pop()
        yield path, node.child("alias").text
