from contextlib import ExitStack

import pytest

from ratchet.app import Session
from ratchet.core.errors import RatchetError
from ratchet.safety.checkpoints import Checkpoints

from support.model import Say, edit, shell, write
from support.project import CODE, MEND


@pytest.fixture
def turn(project):
    """Runs a turn, and returns the checkpoints."""
    checkpoints = Checkpoints(project.root, project.temporary, print)

    def run(*steps):
        project.model.script(*steps, Say("Done."))
        checkpoints.begin_turn()
        session.run("Go.")
        checkpoints.end_turn()
        return checkpoints

    with ExitStack() as stack:
        stack.enter_context(project.environment())
        session = stack.enter_context(Session(project.root, yolo=True))
        session.guards.append(checkpoints)
        yield run


def test_a_whole_turn_is_taken_back_to_the_persons_uncommitted_state(project, turn):
    project.put({"calc.py": CODE + "# Mine.\n", "draft": "Mine.", "build/kept": "Old."})
    before = project.git("status", "--porcelain")
    commands = shell(
        "rm draft; mkdir -p new/deep; echo x > new/deep/file; chmod +x run.py; ln -s x link; git checkout calc.py"
    )
    turn(MEND & write("build/kept", "New."), commands).undo()
    assert (project["calc.py"], project["draft"], project["build/kept"]) == (CODE + "# Mine.\n", "Mine.", "Old.")
    assert project.git("status", "--porcelain") == before and "new" not in project


def test_what_a_person_changed_during_or_after_the_turn_stays(project, turn):
    checkpoints = turn(
        MEND & write("a", "1"), lambda _: project.put({"mine": "x", "a": "2"}) or edit("a", "2", "3") & shell("touch b")
    )
    project.put({"calc.py": "Mine."})
    assert checkpoints.undo()[:2] == (["b"], ["a", "calc.py"])
    assert (project["mine"], project["a"], project["calc.py"]) == ("x", "3", "Mine.")


def test_files_that_an_ignore_rule_hid_are_not_the_agents(project, turn):
    project.put({".gitignore": "data/\n", "data/precious": "x"})
    turn(shell("sleep 0.05"), shell("git checkout -q .gitignore")).undo()
    assert project["data/precious"] == "x" and project[".gitignore"] == "data/\n"


def test_bytes_come_back_exactly_under_line_end_conversion(project, turn):
    project.commit({".gitattributes": "* text=auto\n", "dos": "a\r\n"})
    turn(shell("echo b > dos")).undo()
    assert project["dos"] == "a\r\n"


def test_it_refuses_once_head_has_moved(project, turn):
    checkpoints = turn(MEND)
    project.commit()
    with pytest.raises(RatchetError, match="HEAD has moved"):
        checkpoints.undo()
    assert "n / 2" in project["calc.py"] and not checkpoints.altogether().files
