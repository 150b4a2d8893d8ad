"""What one file's text says."""

import pytest

from ratchet import languages

CGO = 'package p\n\n// #define N 1\nimport "C"\n'
RUST = "//! Halves.\npub fn half(n: i32) -> i32 { n / 2 }\n"
RUST_TESTS = "/// Tests.\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn even() { assert_eq!(super::half(8), 4); }\n}\n"
VITEST = "if (import.meta.vitest) {\n  it('is', () => { expect(half(8)).toBe(4) })\n}\n"


def test_known_languages():
    assert [path for path in ("a.py", "a.MJS", "a.tsx", "a.rb", "go") if not languages.knows(path)] == ["a.rb", "go"]


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.py", "\ufeffx = 1\r\n", None),
        ("a.py", "x = 1\n  y = 2\n", 2),
        ("a.py", "def f():\nreturn 1\n", 2),
        ("a.py", "print 'x'\n", 1),
        ("a.py", "x = 1\n\0", 2),
        ("a.py", 'type A[T] = list[T]\ndef f[T = int](x: T): return f"{x["a"]}"\n', None),
        ("a.py", "try:\n    t'{x}'\nexcept A, B:\n    pass\n", None),
        ("a.py", "class A[\n  T,\n]: ...\nf(a=1, 2)\n", 4),
        ("a.js", "const a = <b c={1} />;\n", None),
        ("a.js", "// @flow\nfunction f(a: number) {}\n", None),
        ("a.ts", "let a = <T>b;\nlet = = 2;\n", 2),
        ("a.ts", "export type * from 'a'\ninterface A<in T> {\n  <B>(b: B): T\n  <B>(): T\n}", None),
        ("a.ts", "export type * from 'a'\nlet = = 2;\n", 2),
        ("a.tsx", '<a href="?b=1&c=2">d & e</a>', None),
        ("a.rs", 'unsafe extern "C" { safe fn f(); }', None),
        ("a.go", "package p\nvar x = new(1 + 2)", None),
        ("a.go", "package p\nfunc f( {\n", 2),
        ("a.rs", "fn f() {}\nfn g( {}\n", 2),
        ("a.txt", "(", None),
    ],
)
def test_syntax_error(path, text, line):
    assert languages.syntax_error(path, text) == line


@pytest.mark.parametrize(
    ("path", "old", "new", "same"),
    [
        ("a.py", "def f(a,):\n  return ('x')", 'def f(a):\n    """Doc."""\n    return "x"  # why\n', True),
        ("a.py", "", '"""Doc."""\n', True),
        ("a.py", "x[1]", "x[1,]", False),
        ("a.py", "x = ' a\\n'", "x = '  a\\n'", False),
        ("a.py", "f'{x:>3}'", "f'{x:>4}'", False),
        ("a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n", False),
        ("a.py", "x: int = 1", "x: str = 1", False),
        ("a.py", "(a + b) * c", "a + b * c", False),
        ("a.py", "x", "#!/bin/python\nx", False),
        ("a.py", "x", "# coding: latin-1\nx", False),
        ("a.js", "/** Ads. */\nf(a => 'x')", '/** Adds. */\nf((a) => "x",);', True),
        ("a.js", "[a, b]", "[a,, b]", False),
        ("a.js", "f()", "/** @jest-environment jsdom */\nf()", False),
        ("a.js", "f()", "#!/bin/node\nf()", False),
        ("a.jsx", "<a>b c</a>", "<a>\n  b\n  c\n</a>", True),
        ("a.go", "package p\n", "// Package p.\npackage p\n", True),
        ("a.go", "package p\n", "//go:build x\npackage p\n", False),
        ("a.go", CGO, CGO.replace("1", "2"), False),
        ("a.rs", "fn f() { m!(a, b) }", "/// Doc.\nfn f() {\n m!(a, /* c */ b,)\n}", True),
        ("a.rs", "fn f() { a }", "fn f() { a; }", False),
        ("a.c", "a", "a // b", False),
    ],
)
def test_same_program(path, old, new, same):
    assert languages.same_program(path, old, new) == same


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("a.py", "class A:\n    def test_a(self): ...\n", True),
        ("a.py", "@pytest.fixture\ndef test_data(): ...\ndef testimony(): ...\n", False),
        ("a.js", "describe('a', () => { it('b', () => {}) })", True),
        ("a.js", "test(a); /a/.test(b)", False),
        ("a_test.go", "package p\nfunc TestA(t *testing.T) {}", True),
        ("a_test.go", "package p\nfunc TestMain(m *testing.M) {}", False),
        ("a.rs", RUST + RUST_TESTS, True),
        ("a.rs", RUST + "table!(a);", False),
    ],
)
def test_has_tests(path, text, found):
    assert languages.has_tests(path, text) == found


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [("src/a.rs", RUST_TESTS, True), ("tests/a.rs", RUST_TESTS, False), ("a.rs", RUST, False), ("a.ts", VITEST, True)],
)
def test_has_inline_tests(path, text, found):
    assert languages.has_inline_tests(path, text) == found


@pytest.mark.parametrize(
    ("path", "code", "tests"),
    [("a.rs", RUST, RUST_TESTS), ("a.ts", "export const half = (n) => n / 2\n", VITEST)],
)
@pytest.mark.parametrize("had_tests", [False, True])
@pytest.mark.parametrize("has_tests", [False, True])
def test_graft(path, code, tests, had_tests, has_tests):
    old_tests = tests.replace("4", "5") if had_tests else ""
    new_tests = tests if has_tests else ""
    grafted = languages.graft(path, code=code + old_tests, tests=code.replace("2", "3") + new_tests)
    assert languages.same_program(path, grafted, code + new_tests)


def test_graft_reaches_into_modules():
    module = "mod a {{ fn f() {{ {} }} #[test] fn t() {{ {} }} }}"
    grafted = languages.graft("a.rs", code=module.format(1, 1), tests=module.format(2, 2))
    assert languages.same_program("a.rs", grafted, module.format(1, 2))


def test_graft_brings_the_imports_that_tests_need():
    tests = "use std::{fs, mem};\n#[cfg(not(test))]\nuse alloc::Vec;\n#[test]\nfn t() { mem::drop(Vec::new()) }"
    grafted = languages.graft("a.rs", code=RUST, tests=tests)
    assert languages.imports("a.rs", grafted) == {"std", "mem"}


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "import a.b as c\ndef f():\n    from .d.e import g\n", {"b", "e", "g"}),
        ("a.ts", "import a from './x/b.js'; export * from 'c'; f(require('../d'), import('e'))", {"b", "c", "d", "e"}),
        ("a.go", 'package p\nimport (\n"a/b"\nc "d/e/v2"\n)\n', {"b", "e"}),
        ("a.rs", "mod a;\nuse crate::b::{C, d::E};", {"a", "b", "d"}),
    ],
)
def test_imports(path, text, names):
    assert languages.imports(path, text) == names


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("a.py", "def same(a, b):\n    assert a == b\ndef make(): return 1\ndef _own(): ...\n", True),
        ("a.py", "def half(n):\n    assert n\n    return n / 2\n", False),
        ("a.py", "def save(n):\n    check_name(n)\n", False),
        ("a.py", "", False),
        ("a.js", "exports.same = (a, b) => expect(a).toBe(b)", True),
        ("a.go", "package p\nfunc Same(t *testing.T) { t.Fatal() }", True),
        ("a.rs", "pub fn same(a: u8) { assert!(a > 0); }", True),
    ],
)
def test_is_assertion_helper(path, text, found):
    assert languages.is_assertion_helper(path, text) == found


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "class A:\n    def b(self):\n        def c(): ...\ndef test_d(): ...\n", {"A", "b"}),
        ("a.ts", "export const a = () => 1; interface B {}; exports.c = () => 1;" + VITEST, {"a", "B", "c"}),
        ("a.go", "package p\ntype A int\nfunc (a A) B() {}\n", {"A", "B"}),
        ("a.rs", RUST + "struct A;" + RUST_TESTS, {"half", "A"}),
    ],
)
def test_defined_names(path, text, names):
    assert languages.defined_names(path, text) == names


DOCTEST = 'def f():\n    """Halves.\n\n    >>> for n in [8]:\n    ...     half(n)\n    4\n    """\n'
EXAMPLE = "/// Halves.\n/// ```\n/// assert_eq!(half(8), 4);\n/// ```\n/// ```text\n/// 7\n/// ```\nfn f() {}\n"


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "lost"),
    [
        ("a.py", DOCTEST, "Halves", "Divides", False),
        ("a.py", DOCTEST, "4\n", "4\n    >>> half(2)\n    1\n", False),
        ("a.py", DOCTEST, "4\n    ", "4", False),
        ("a.py", DOCTEST, "4", "5", True),
        ("a.md", DOCTEST, "half(n)", "half(n)  # doctest: +SKIP", True),
        ("a.rst", DOCTEST, ">>>", "", True),
        ("a.rs", EXAMPLE, "7", "8", False),
        ("a.rs", EXAMPLE, "4);", "4);\n/// assert!(true);", False),
        ("a.rs", EXAMPLE, "4", "5", True),
        ("a.rs", EXAMPLE, ".\n/// ```", ".\n/// ```no_run", True),
    ],
)
def test_lost_examples(path, text, old, new, lost):
    assert bool(languages.lost_examples(path, text, text.replace(old, new))) == lost


@pytest.mark.parametrize(
    ("path", "line", "is_file_wide"),
    [
        ("a.py", "# ruff: noqa", True),
        ("a.py", "# mypy: ignore-errors", True),
        ("a.py", "# type: ignore", True),
        ("a.py", "x = 1  # type: ignore", False),
        ("a.py", "x = '# ruff: noqa'", False),
        ("a.js", "/* eslint-disable */", True),
        ("a.js", "/* eslint-disable-next-line */", False),
        ("a.ts", "// @ts-nocheck", True),
        ("a.rs", "#![allow(unused)]", True),
        ("a.rs", "#[allow(unused)] fn f() {}", False),
        ("a.go", "//nolint\npackage p", True),
        ("a.go", "package p\n//nolint", False),
    ],
)
def test_new_file_suppressions(path, line, is_file_wide):
    assert bool(languages.new_file_suppressions(path, "", line + "\n")) == is_file_wide
    assert languages.new_file_suppressions(path, line, line + "\n") == []
