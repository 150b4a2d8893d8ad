"""Files that the first release really wrote still open whole. Never edit the fixtures: users hold such files."""

import json
import tomllib
from pathlib import Path

import msgspec
import pytest

from ratchet import config
from ratchet.context import conversations
from ratchet.core.history import History
from ratchet.evals import scores
from ratchet.notebook import records
from ratchet.notebook.book import Notebook, fingerprint
from ratchet.server import jobs

STORED = Path(__file__).resolve().parent / "fixtures/format1"


def as_stored(opened, stored):
    """What was opened, cut down to the fields that the file has. A field that is gone raises."""
    if isinstance(opened, msgspec.Struct):
        tag = opened.__struct_config__
        opened = {tag.tag_field: tag.tag} | msgspec.structs.asdict(opened)
    if isinstance(stored, dict):
        return {name: as_stored(opened[name], value) for name, value in stored.items()}
    if isinstance(stored, list):
        return [as_stored(one, value) for one, value in zip(opened, stored, strict=True)]
    return opened


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def notebook():
    return Notebook.on_disk(STORED / "notebook")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Copies a stored TOML file to a place below a fresh home folder, and returns its table."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("RATCHET_HOME", raising=False)

    def copy(name, place):
        text = (STORED / name).read_text(encoding="utf-8").replace("/projects/calc", str(tmp_path))
        (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / place).write_text(text, encoding="utf-8")
        return tomllib.loads(text)

    return copy


def test_run_records_keep_every_field(notebook):
    stored = json_lines(STORED / "notebook" / records.PATH)
    assert as_stored(notebook.records, stored) == stored
    assert [record.fate for record in notebook.records] == ["rejected", "landed", "held", "unchanged", "reverted"]


def test_the_notebook_opens_without_a_warning(notebook):
    assert notebook.warnings() == []
    assert [entry.run for entry in notebook.entries] == [5, 4, 3, 2, 1]
    assert notebook.last_run == 5
    assert [issue.open for issue in notebook.issues] == [False, True]
    assert [item.proposed for item in notebook.items] == [False, True]
    assert len(notebook.learnings) == 1


def test_records_still_name_their_tasks(notebook):
    known = {fingerprint("issue", issue.wording) for issue in notebook.issues}
    known.add(fingerprint("roadmap", notebook.items[0].wording))
    assert {key for record in notebook.records for key in record.task.keys} == known


def test_a_conversation_keeps_every_field_and_replays():
    stored = json_lines(STORED / "conversation.jsonl")[1:]
    changes = conversations.read(STORED / "conversation.jsonl", pytest.fail)
    assert as_stored(changes, stored) == stored
    assert History(changes).messages[-1].text == "Yes."


def test_an_eval_result_keeps_every_field():
    stored = json.loads((STORED / "eval.json").read_bytes())
    assert as_stored(scores.read(STORED / "eval.json"), stored) == stored


def test_the_settings_from_init_all_apply(install, tmp_path):
    stored = install("settings/init.toml", "ratchet.toml")["evolve"]
    assert as_stored(config.load(tmp_path).evolve, stored) == stored


def test_the_profile_from_onboard_all_applies(install, tmp_path):
    stored = install("settings/onboard.toml", ".ratchet/profiles/work.toml")["agent"]
    assert as_stored(config.load(tmp_path, profile="work").agent, stored) == stored


@pytest.mark.parametrize("name", ["digest", "nightly"])
def test_a_job_keeps_every_field(install, name):
    stored = install(f"jobs/{name}.toml", f".ratchet/jobs/{name}.toml")
    assert as_stored(jobs.read(name), stored) == stored
