import random

import pytest

from ratchet.languages.observations import line_suppressions, literals_in_conditions, literals_in_tests, public_names

PYTHON = """\
from os import sep
LIMIT, (LOW, _hidden) = 9, (2, 3)
try:
    def load(): ...
except ImportError:
    pass
@decorated
class Stack:
    depth: int = 0
    def push(self):
        local = 1
    def _grow(self): ...
"""
TYPESCRIPT = """\
export const a = 1, b = 2;
export function load() {}
export default function () {}
export { c, d as e } from "./x";
export class Stack { constructor() {} push() {} private grow() {} #size = 0 }
export interface Shape { width: number }
export type Id = string;
function inner() {}
"""
COMMONJS = "exports.a = 1;\nmodule.exports.b = 2;\nmodule.exports = { c, d: 1, 'e': 2, f() {} };\nother.g = 1;\n"
GO = """\
package p
import X "x"
const ( A, b = 1, 2 )
var (
    C = 3
)
type Stack[T any] struct { Depth int; size int }
type Reader interface { Read() }
func (s *Stack[T]) Push() {}
func Load() {}
func inner() {}
"""
RUST = """\
pub use a::{b, c as d, e::f};
pub const LIMIT: u8 = 9;
pub(crate) fn near() {}
fn inner() {}
pub struct Stack<T> { pub depth: T, size: u8 }
impl<T> Stack<T> { pub fn push() {} fn grow() {} }
pub enum Kind { Round }
pub mod shapes { pub fn area() {} }
"""
INLINE = """\
fn f(n: u8) -> u8 { if n == 17 { 40 } else { 0 } }
#[cfg(test)]
mod tests {
    #[test]
    fn t() { if 5 > 4 { assert_eq!(f(17), 40); } }
}
fn g() -> u8 { 99 }
"""
SAMPLES = {"a.py": PYTHON, "a.ts": TYPESCRIPT, "a.cjs": COMMONJS, "a.go": GO, "a.rs": RUST + INLINE}


def texts(sightings):
    return [one.text for one in sightings]


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", PYTHON, "LIMIT LOW load Stack Stack.depth Stack.push"),
        ("p/__init__.py", "from .a import b, c as d, _e\n", "b d"),
        ("a.ts", TYPESCRIPT, "a b load default c e Stack Stack.push Shape Shape.width Id"),
        ("a.cjs", COMMONJS, "a b c d e f"),
        ("a.go", GO, "A C Stack Stack.Depth Reader Reader.Read Stack.Push Load"),
        ("a.rs", RUST, "b d f LIMIT Stack Stack.depth Stack.push Kind Kind.Round shapes shapes.area"),
        ("a.rb", "def load; end", ""),
    ],
)
def test_public_names(path, text, names):
    assert texts(public_names(path, text)) == names.split()


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "import os  # NOQA: F401"),
        ("a.py", "x = f()  #type:ignore[misc]"),
        ("a.py", "x = f()  # why  # pragma: no cover"),
        ("a.js", "f(); // eslint-disable-line no-undef"),
        ("a.js", "/* istanbul ignore next */"),
        ("a.tsx", "// @ts-expect-error"),
        ("a.go", "var x = 1 //nolint:unused"),
        ("a.rs", "#[allow(dead_code)] fn f() {}"),
        ("a.rs", "#[cfg_attr(unix, allow(dead_code))] fn f() {}"),
    ],
)
def test_a_suppression_is_found_on_its_line(path, line):
    assert [one.line for one in line_suppressions(path, f"\ufeff\r\n{line}\r\n")] == [2]


def test_a_string_or_prose_silences_nothing():
    assert line_suppressions("a.py", "x = '# noqa'  # we never write noqa\n") == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "if n == 7_310.0 or n > 1:\n    f(5)\nelif s in ('ab', '', None, f'{x}y'):\n    f(6)\n"),
        ("a.py", "x = 5 if n == 7310 else 6\ny = [8 for s in z if s == r'''ab''']\n"),
        ("a.py", "match n:\n    case 7310: f(5)\n    case 'ab': f(6)\n"),
        ("a.ts", "const x: number = n === 7310n ? 5 : 6;\nswitch (s) { case `ab`: f(8); }\n"),
        ("a.go", 'package p\nfunc f() { if n == 7310 { g(5) }\nswitch s { case `ab`, "": g(6) } }\n'),
        ("a.rs", 'fn f() { if n == 7_310u32 { g(5) } match s { r#"ab"# => 6, _ => 8 } }\n'),
    ],
)
def test_literals_in_conditions_have_one_spelling(path, text):
    assert texts(literals_in_conditions(path, text)) == ["7310", '"ab"']


def test_inline_tests_are_told_from_the_code_around_them():
    assert texts(literals_in_conditions("a.rs", INLINE)) == ["17"]
    assert texts(literals_in_tests("a.rs", INLINE, inline=True)) == ["5", "4", "17", "40"]


@pytest.mark.parametrize("path", SAMPLES)
def test_damaged_source_gives_only_lines_that_it_has(path):
    chance = random.Random(12)
    whole = SAMPLES[path]
    for _ in range(20):
        start, end = sorted(chance.sample(range(len(whole)), 2))
        text = whole[:start] + whole[end:]
        found = public_names(path, text) + line_suppressions(path, text) + literals_in_conditions(path, text)
        assert all(1 <= one.line <= text.count("\n") + 1 for one in found)
