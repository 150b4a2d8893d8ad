from pathlib import Path


def test_report():
    assert Path("report.txt").read_text().splitlines() == ["db 3", "web 2", "mail 1"]
