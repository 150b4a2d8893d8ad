import pytest

from ratchet.config import AgentSettings, Config, EvolveSettings

from support.github import GitHub


@pytest.fixture
def hub(monkeypatch):
    with GitHub() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def config(tmp_path):
    return Config(tmp_path, AgentSettings(), EvolveSettings(github_label="ratchet"))
