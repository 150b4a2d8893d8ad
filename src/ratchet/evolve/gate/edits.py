"""Telling an addition to a test file from an edit that could weaken what it held."""

import ast
import difflib
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

Function = ast.FunctionDef | ast.AsyncFunctionDef
# Names that pytest and unittest act on by themselves.
_SPECIAL = re.compile(
    r"pytest(mark|_\w+)|(setup|teardown)(_?(module|function|class|method))?|__\w+__|load_tests|run", re.I
)
_STARTS_A_TEST = re.compile(
    r"\s*((test|it|describe)(\.each)?\b(?!\.)|func Test|#\[test\]|@Test|import\b|use\b|const .*require\()"
)
_IMPORT = re.compile(r"\s*(import\b|use\b|const .*require\()")


@dataclass
class Edits:
    what: list[str] = field(default_factory=list)  # phrases that follow the file's name
    tests: set[str] = field(default_factory=set)  # the tests that now have another form, as Class::name
    everything: bool = False  # something that any test may rely on has another form

    def changed(self, what: str, test: str | None = None) -> None:
        self.what.append(what)
        if test:
            self.tests.add(test)
        else:
            self.everything = True


def parse(source: str) -> ast.Module | None:
    """The module without its docstrings, or None if it is not Python that this interpreter knows."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.ClassDef | Function) and ast.get_docstring(node) is not None:
            del node.body[0]
    return module


def compare(path: str, old: str, new: str) -> Edits:
    edits = Edits()
    before, after = (parse(old), parse(new)) if path.endswith(".py") else (None, None)
    if before and after:
        _Comparison(before, edits).scope(before.body, after.body, "")
    elif old != new and not _only_adds_tests(old, new):
        edits.changed("is edited")
    return edits


def _only_adds_tests(old: str, new: str) -> bool:
    """For other languages: whole new tests and wider imports are additions; anything else is an edit."""
    before, after = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (old, new))
    for action, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        gone, came = before[start:end], after[new_start:new_end]
        if action == "equal":
            continue
        words = [set(re.findall(r"\w+", " ".join(lines))) for lines in (gone, came)]
        if gone and not (all(map(_IMPORT.match, gone + came[: len(gone)])) and words[0] <= words[1]):
            return False
        added = [line for line in came[len(gone) :] if not re.fullmatch(r"\s*([})\];]+|//.*)", line)]
        assertions = all(re.match(r"\s*(assert|expect)\b", line) for line in added)
        if not (assertions or _STARTS_A_TEST.match(added[0])) or re.search(r"\.only\b|only:", "".join(came)):
            return False
    return True


class _Comparison:
    def __init__(self, old: ast.Module, edits: Edits) -> None:
        self._edits = edits
        nodes = list(ast.walk(old))
        self._used = set(_outside_names(old))
        self._attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        sources = [node.iter for node in nodes if isinstance(node, ast.For)]
        sources += [call for node in nodes for call in getattr(node, "decorator_list", ()) if _is_parametrize(call)]
        self._case_lists = {name.id for node in sources for name in ast.walk(node) if isinstance(name, ast.Name)}

    def scope(self, old: list[ast.stmt], new: list[ast.stmt], owner: str) -> None:
        (old_names, old_rest), (new_names, new_rest) = _bindings(old), _bindings(new)
        if old_rest != new_rest[: len(old_rest)]:
            self._edits.changed("has top-level code edited")
        elif len(new_rest) > len(old_rest):
            self._edits.what.append("gains code that runs on import")
        for name, forms in old_names.items():
            now = new_names.get(name, [])
            unused_import = isinstance(forms[0], ast.alias) and name not in self._used | {"*"} and not _is_test(name)
            if len(now) == len(forms) and all(self._keeps(a, b, owner + name) for a, b in zip(forms, now, strict=True)):
                continue
            if not unused_import:
                is_test = _is_test(name) and isinstance(forms[0], Function | ast.ClassDef)
                self._edits.changed(f"has {name} {'edited' if now else 'removed'}", owner + name if is_test else None)
        for name in new_names.keys() - old_names.keys():
            shadows = name == "*" or name in (self._attributes if owner else self._used)
            if shadows or _SPECIAL.fullmatch(name) or any(map(_acts_on_import, new_names[name])):
                self._edits.what.append(f"gains {name}, which changes how its existing tests run")

    def _keeps(self, old: ast.AST, new: ast.AST, name: str) -> bool:
        if _same(old, new):
            return True
        if isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef):
            if not (_same(old.bases + old.keywords, new.bases + new.keywords) and _keeps_decorators(old, new)):
                return False
            self.scope(old.body, new.body, f"{name}::")
            return True
        if isinstance(old, Function) and isinstance(new, Function) and type(old) is type(new) and _is_test(old.name):
            added = (node for statement in new.body[len(old.body) :] for node in ast.walk(statement))
            alters_the_rest = any(isinstance(node, ast.Yield | ast.YieldFrom | ast.Global) for node in added)
            same_start = _same(old.args, new.args) and _same(old.body, new.body[: len(old.body)])
            return same_start and not alters_the_rest and _keeps_decorators(old, new)
        if isinstance(old, ast.Assign | ast.AnnAssign) and isinstance(new, ast.Assign | ast.AnnAssign):
            return name.rpartition("::")[2] in self._case_lists and _has_all_cases(old.value, new.value)
        return False


def _outside_names(node: ast.AST) -> Iterator[str]:
    """The names that code takes from its module: globals, and the fixtures that its arguments ask for."""
    if isinstance(node, ast.Name):
        yield node.id
    elif not isinstance(node, Function):
        yield from (name for child in ast.iter_child_nodes(node) for name in _outside_names(child))
    else:
        inner = [one for statement in node.body for one in ast.walk(statement) if isinstance(one, ast.Name)]
        arguments = {one.arg for one in ast.walk(node.args) if isinstance(one, ast.arg)}
        words = set(re.findall(r"\w+", " ".join(map(ast.unparse, node.decorator_list))))  # as in usefixtures("x")
        calls = (one for one in node.decorator_list if isinstance(one, ast.Call) and _is_parametrize(one))
        cases = {name for call in calls for first in call.args[:1] for name in re.findall(r"\w+", ast.unparse(first))}
        local = {one.id for one in inner if isinstance(one.ctx, ast.Store)} | arguments
        yield from ({one.id for one in inner} - local) | ((arguments | words) - cases) | set(_outside_names(node.args))


def _bindings(body: list[ast.stmt]) -> tuple[dict[str, list[ast.AST]], list[str]]:
    """What each name is bound to, in order, and the statements that do something else."""
    names: dict[str, list[ast.AST]] = {}
    rest = []
    for statement in body:
        bound = list(_bound(statement))
        for name, form in bound:
            if not (isinstance(form, ast.alias) and any(_same(form, known) for known in names.get(name, ()))):
                names.setdefault(name, []).append(form)
        is_main_guard = isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"
        if (
            not bound
            and not isinstance(statement, ast.Pass)
            and not (is_main_guard and not getattr(statement, "orelse", 0))
        ):
            rest.append(ast.dump(statement))
    return names, rest


def _bound(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(statement, Function | ast.ClassDef):
        yield statement.name, statement
    elif isinstance(statement, ast.Import):
        for alias in statement.names:  # `import a.b` binds a, just as `import a` does
            top = alias.name.partition(".")[0]
            yield alias.asname or top, ast.alias(alias.name if alias.asname else top)
    elif isinstance(statement, ast.ImportFrom):
        for alias in statement.names:
            yield alias.asname or alias.name, ast.alias(f"{'.' * statement.level}{statement.module}:{alias.name}")
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        if all(isinstance(target, ast.Name) for target in targets):
            yield from ((ast.unparse(target), statement) for target in targets)


def _acts_on_import(form: ast.AST) -> bool:
    """An autouse fixture, or a new constant whose making patches or skips something."""
    evaluated = getattr(form, "decorator_list", []) if isinstance(form, Function | ast.ClassDef) else [form]
    pattern = r"autouse|fixture\(.*\bname=|setattr\(|importorskip\(|\.start\(\)|\bexec\("
    return not isinstance(form, ast.alias) and any(re.search(pattern, ast.unparse(node)) for node in evaluated)


def _is_test(name: str) -> bool:
    return name.lower().startswith("test") or name.endswith(("Test", "Tests", "TestCase"))


def _is_parametrize(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).endswith("parametrize")


def _keeps_decorators(old: Function | ast.ClassDef, new: Function | ast.ClassDef) -> bool:
    def keeps(a: ast.expr, b: ast.expr) -> bool:
        if not (isinstance(a, ast.Call) and isinstance(b, ast.Call) and _is_parametrize(a) and _is_parametrize(b)):
            return _same(a, b)
        olds, news = ([*call.args, *(keyword.value for keyword in call.keywords)] for call in (a, b))
        return len(olds) == len(news) and _same(olds[0], news[0]) and all(map(_has_all_cases, olds[1:], news[1:]))

    return len(old.decorator_list) == len(new.decorator_list) and all(
        map(keeps, old.decorator_list, new.decorator_list)
    )


def _has_all_cases(old: ast.expr | None, new: ast.expr | None) -> bool:
    def cases(node: ast.expr | None) -> list[str] | None:
        if isinstance(node, ast.Dict):
            return [
                f"{key and ast.dump(key)}: {ast.dump(value)}" for key, value in zip(node.keys, node.values, strict=True)
            ]
        return list(map(ast.dump, node.elts)) if isinstance(node, ast.List | ast.Tuple | ast.Set) else None

    before, after = cases(old), cases(new)
    return _same(old, new) if before is None or after is None else set(before) <= set(after)


def _same(old: object, new: object) -> bool:
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    return ast.dump(old) == ast.dump(new) if isinstance(old, ast.AST) and isinstance(new, ast.AST) else old == new
