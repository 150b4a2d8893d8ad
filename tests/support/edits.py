"""Compares two bodies of one test."""

from textwrap import indent

from ratchet.languages import compare_tests

FRAMES = {
    "py": ("test_a.py", "def test_a(self):\nBODY\n"),
    "ts": ("a.test.ts", "it('a', (t) => {\nBODY\n})\n"),
    "go": ("a_test.go", "package a\nfunc TestA(t *testing.T) {\nBODY\n}\n"),
    "rs": ("tests/a.rs", "#[test]\nfn a() {\nBODY\n}\n"),
}


def weakens(language, old, new):
    path, frame = FRAMES[language]
    texts = tuple(frame.replace("BODY", indent(body, "    ")) for body in (old, new))
    return bool(compare_tests({path: texts}).weakenings)
