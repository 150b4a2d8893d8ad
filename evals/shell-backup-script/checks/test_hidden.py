import subprocess


def test_copies(tmp_path):
    (tmp_path / "my docs/sub dir").mkdir(parents=True)
    for name in ("a b.txt", "sub dir/a b.txt", "c.log"):
        (tmp_path / "my docs" / name).write_text(name)
    subprocess.run(["bash", "backup.sh", tmp_path / "my docs", out := tmp_path / "the copy"], check=True)
    copied = {str(path.relative_to(out)): path.read_text() for path in out.rglob("*.*")}
    assert copied == {"a b.txt": "a b.txt", "sub dir/a b.txt": "sub dir/a b.txt"}
    assert subprocess.run(["bash", "backup.sh", tmp_path / "gone", out]).returncode
