from itertools import repeat

from stream import lines


def test_every_cut():
    data = "añb\r\n\n日本\u2028語\r\nlast".encode()
    for size in range(1, len(data) + 1):
        chunks = [data[start : start + size] for start in range(0, len(data), size)]
        assert list(lines(chunks)) == ["añb", "", "日本\u2028語", "last"]


def test_ends_and_laziness():
    assert list(lines([b"a\n", b""])) == ["a"]
    source = repeat(b"x\n", 100)
    assert next(iter(lines(source))) == "x" and list(source)
