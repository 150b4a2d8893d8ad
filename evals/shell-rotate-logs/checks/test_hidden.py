import gzip
import subprocess


def test_rotation(tmp_path):
    log = tmp_path / "my app.log"
    log.touch()
    (tmp_path / "my app.log.40.gz").write_bytes(gzip.compress(b"ancient"))
    with log.open("a") as held:
        for text in [*map(str, range(13)), ""]:
            print(text, end="", file=held, flush=True)
            subprocess.run(["bash", "rotate.sh", log, "11"], check=True)
    archives = {int(path.name.split(".")[-2]): gzip.decompress(path.read_bytes()) for path in tmp_path.glob("*.gz")}
    assert archives == {n: str(13 - n).encode() for n in range(1, 12)} and log.read_text() == ""
