import pytest

from ratchet.languages.spoiling import acting_lines, spoilings

FRAMES = {
    "a.js": "function f(a, b) {{\n{}\ng();\n}}\n",
    "a.ts": "function f(a: A, b: B) {{\n{}\ng();\n}}\n",
    "a.go": "package a; func f(a, b int) (*T, error) {{\n{}\nreturn g()\n}}\n",
    "a.rs": "fn f(a: u8, b: u8) -> Option<u8> {{\n{}\ng()\n}}\n",
}


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("a.js", "throw new Error('no good');", ["{ if (!1) throw new Error('no good'); }"]),
        ("a.js", "console.log('done');", ["{ if (!1) console.log('done'); }", "console.log('XXdone');"]),
        ("a.js", "return a;", ["return (!1 ? (a) : undefined);"]),
        ("a.js", "const c = /a$/;", ["const c = /a/;"]),
        ("a.ts", "const c = 50;", ["const c = (!1 ? 50 : 51 as never);"]),
        ("a.go", "h(a)", ["if false { h(a) }"]),
        ("a.go", "return nil, e", ["if false { return nil, e }; return nil, *new(error)"]),
        ("a.go", "c := make([]int, n, 10)", ['panic("spoiled"); c := make([]int, n, 10)']),
        ("a.rs", "return Some(a);", ["return if false { Some(a) } else { None };"]),
        ("a.rs", "let c = 255u8;", ["let c = 254u8;"]),
        ("a.rs", "while a < b {}", ["while a <= b {}", "while (a < b) && false {}"]),
    ],
)
def test_a_line_gets_its_sharpest_spoilings(path, code, expected):
    text = FRAMES[path].format(code)
    assert [one.applied_to(text).split("\n")[1] for one in spoilings(path, text, [2])] == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", "'use strict';\nconst a = require('a');\nmodule.exports = { a };\nexport { b };\n"),
        ("a.js", "if (a > 1) {\n  console.debug(a);\n  this.logger.info('b');\n}\n"),
        ("a.js", "/* istanbul ignore next */\nfunction f() {\n  return 1;\n}\n"),
        ("a.js", "/* c8 ignore start */\nf();\ng();\n/* c8 ignore stop */\n"),
        ("a.js", "if (process.platform === 'win32') f();\n"),
        ("a.ts", "import type { A } from 'a';\nexport interface B { c: 1 }\ntype D = 'e';\ndeclare const f: 2;\n"),
        ("a.d.ts", "export const a = 1;\n"),
        ("a.go", 'package a\n\nimport "io"\n\ntype T struct {\n\tA [2]int `a:"b"`\n}\n\nvar _ io.Reader = T{}\n'),
        ("a.rs", "use a::B;\n#[derive(Debug)]\nstruct C {\n    d: [u8; 2],\n}\n"),
        ("a.rs", "#[cfg(test)]\nmod tests {\n    fn f() -> u8 {\n        1\n    }\n}\n"),
        ("a.rs", "#[test]\n#[ignore]\nfn f() {\n    g(1);\n}\n"),
        ("a.rs", "#[cfg(windows)]\nfn f() -> u8 {\n    1\n}\n"),
    ],
)
def test_what_nobody_should_test_is_skipped(path, text):
    assert acting_lines(path, text) == set()
    assert spoilings(path, text, range(9)) == []
