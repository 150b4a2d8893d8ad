import shutil

import pytest

from ratchet.workspace.detect.sources import Sources
from ratchet.workspace.detect.survey import survey


@pytest.fixture
def on_path(monkeypatch):
    programs = {"uv"}
    monkeypatch.setattr(shutil, "which", lambda name: name if name in programs else None)
    return programs


@pytest.fixture
def parts(tmp_path, on_path):
    """The parts of a project with these files, whose CI runs the lines of `ci`."""

    def of(files, ci=""):
        if ci:
            steps = "".join(f"      - run: |\n          {line}\n" for line in ci.splitlines())
            files = files | {".github/workflows/ci.yml": f"on: push\njobs:\n  test:\n    steps:\n{steps}"}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, newline="")
        return survey(Sources(tmp_path, set(files)))

    return of


@pytest.fixture
def plans(parts):
    return lambda files, ci="": parts(files, ci)[0].plans
