from pathlib import Path


def test_left():
    left = {str(path): path.read_text() for path in Path("notes").rglob("*.txt")}
    assert left == {"notes/a.txt": "milk\n", "notes/b.txt": "eggz\n", "notes/old/b.txt": "eggs\n"}
