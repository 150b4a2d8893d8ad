from types import SimpleNamespace
from unittest import mock

import pytest

from ratchet.ui.repl import commands

from support.project import CODE


@pytest.mark.slow
def test_the_model_is_handed_the_findings(project):
    project.put({"calc.py": CODE.replace("n * 2", "n * 3")})
    repl = mock.Mock(session=SimpleNamespace(root=project.root, config=SimpleNamespace(trusted=False)))
    with project.environment():
        commands.run(repl, "check", "")
    assert "tests/test_calc.py:8  def test_double" in repl.turn.call_args.args[1]
