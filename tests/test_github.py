import pytest

from ratchet.config import AgentSettings, Config, EvolveSettings
from ratchet.evolve import github

from support.github import TOKEN, GitHub


@pytest.mark.parametrize("bot", ["github-actions[bot]", "Copilot"])
def test_an_issue_that_a_bot_labelled_is_left_out_and_stops_nothing(tmp_path, monkeypatch, bot):
    config = Config(tmp_path, AgentSettings(), EvolveSettings(github_label="ratchet"))
    notices = []
    with GitHub() as server:
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        monkeypatch.setenv("GITHUB_REPOSITORY", "o/r")
        server.file(1, "Sorted by a bot", by=bot)
        server.file(2, "Wanted")
        tasks = github.tasks(config, notices.append)
    assert [task.name.number for task in tasks] == [2]
    assert "#1 is left out" in notices[0].text
