import pytest

from ratchet.providers import service

from support.model import Model
from support.project import Project


@pytest.fixture
def model():
    with Model() as server:
        yield server


@pytest.fixture
def project(tmp_path, model, monkeypatch):
    monkeypatch.setattr(service, "WAITS", (0.001,) * 3)
    return Project(tmp_path, model)


@pytest.fixture(params=["chat", "responses", "anthropic"])
def each_protocol(project, request):
    project.speak(request.param)
    return project
