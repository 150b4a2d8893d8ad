import random

import pytest

from ratchet.core.errors import RatchetError
from ratchet.core.tool import Tool
from ratchet.safety.permissions import Permissions

from support.model import edit, shell, use, write
from support.project import CODE

RUN = Tool("execute_command", "", {}, str, "command")
HIDDEN = [
    *(
        "git status && touch x",
        "git status; touch x",
        "git status | touch x",
        "git status\ntouch x",
        "git status & touch x",
    ),
    *(
        "git log $(touch x)",
        "git log `touch x`",
        'git log "$(touch x)"',
        "git diff <(touch x)",
        "(touch x)",
        "{ touch x; }",
    ),
    *(
        "bash -c 'touch x'",
        "sh -ec \"bash -c 'touch x'\"",
        "eval touch x",
        "env A=1 touch x",
        "echo x | xargs -n1 touch",
    ),
    *("/usr/bin/touch x", "t'ouc'h x", r"\touch x", "tou\\\nch x", "$(echo touch) x", "A=touch; $A x", "{touch,x}"),
    *(
        "find . -exec touch x ;",
        "echo touch x | sh",
        "cat <<E\n`touch x`\nE",
        "if true; then touch x; fi",
        "git status 'x",
    ),
    *(
        "timeout 5 bash -c 'touch x'",
        "f() { touch x; }; f",
        ">/dev/null touch x",
        "echo ${a:-`touch x`}",
        "time touch x",
    ),
]


def runs(permissions, command):
    try:
        permissions.before(RUN, {"command": command})
    except RatchetError:
        return False
    return True


@pytest.mark.parametrize(
    "rules", [{"allow": ["git *"]}, {"yolo": True, "deny": ["touch *"]}, {"plan": True, "yolo": True}]
)
def test_no_part_of_a_line_escapes_the_check(tmp_path, rules):
    assert [line for line in HIDDEN if runs(Permissions(tmp_path, **rules), line)] == []


def test_a_denied_command_is_found_however_it_is_nested(tmp_path):
    chance, forms = random.Random(0), ["true && {}", "{} | cat", "echo $( {} )", "( {} )", "{}; ls", "ls\n{}", "! {}"]
    for _ in range(300):
        line = "touch x"
        for form in chance.choices(forms, k=4):
            line = form.format(line)
        assert not runs(Permissions(tmp_path, yolo=True, deny=["touch *"]), line), line


def test_deny_sees_through_options_and_redirections(tmp_path):
    permissions = Permissions(tmp_path, yolo=True, deny=["git push *"])
    assert not any(
        runs(permissions, line)
        for line in ("git push", "git -C . push x", "git >log push", "ls && git 2>/dev/null push")
    )
    assert runs(permissions, "git commit -m 'do not push' && for f in *; do echo $f; done")


def test_reading_runs_unasked_and_the_rest_does_not(tmp_path):
    (root := tmp_path / "root").mkdir()
    (root / "door").symlink_to(tmp_path)
    (root / ".env").touch()
    (tmp_path / "secret").touch()
    (root / "src").mkdir()
    reading = ["git log --oneline | head -3", "ls -la 2>&1", "grep -rn '/api/' src 2>/dev/null", "find . -name '*.py'"]
    reading += [
        "sed -n 1,5p a",
        "cd sub && wc -l *.py",
        "git branch -a",
        "bash -c 'git diff'",
        "echo $HOME",
        'grep "a$" b',
    ]
    others = ["git reset --hard", "git checkout .", "git restore a", "git clean -fd", "git branch -D x", "git stash"]
    others += [
        "git diff --output=x",
        "git -c alias.x=!sh x",
        "find . -delete",
        "sort -o a a",
        "sed -i s/a/b/ a",
        "uniq a b",
    ]
    others += [
        "echo > a",
        "cat ../secret",
        "cat door/secret",
        "cat do*/sec*",
        "cat < ../secret",
        "cd .. && cat secret",
        "cd; ls",
    ]
    others += [
        "cat $HOME/x",
        "ls ~",
        "grep -f../secret a",
        "cat .env | rev",
        "PAGER=x git log",
        "./ls",
        "rg --pre=x a",
        "sort *",
    ]
    assert [line for line in reading if not runs(Permissions(root), line)] == []
    assert [line for line in others if runs(Permissions(root), line)] == []


def test_once_always_and_no(tmp_path):
    answers, asked = ["once", "no", "always"], []
    permissions = Permissions(tmp_path, approve=lambda question: asked.append(question.detail) or answers.pop(0))
    assert [runs(permissions, "make") for _ in range(4)] == [True, False, True, True] and asked == ["make"] * 3
    assert runs(permissions, "make | tail")


def test_file_tools_keep_out_of_git_settings_and_the_outside(project):
    (project.root / "door").symlink_to(project.home)
    paths = ["door/x", "../x", ".git/config", ".GIT/hooks/x", "ratchet.toml", ".mcp.json", "~/x"]
    project.ask(*(write(path, "") for path in paths), use("list_files", path=".."), flags=())
    assert all(result.startswith("Denied") for result in project.told) and len(project.told) == 8


def test_discarding_work_needs_its_own_rule_and_leaves_a_copy(project):
    project.put({"calc.py": "Mine.", "draft": "Also mine."})
    discard = shell("git reset --hard && git clean -fd")
    project.ask(discard, flags=["--allow", "git *"])
    assert project["calc.py"] == "Mine."
    project.ask(discard)
    assert {path.read_text() for path in project.home.rglob("discarded/*/*")} == {"Mine.", "Also mine."}


def test_a_search_that_would_reach_dotenv_asks(tmp_path):
    (tmp_path / "src").mkdir()
    lines = ["grep -r = . | rev", "grep -r =", "grep -r src", "grep -r = . src", "rg -uu =", "git grep --no-index ="]
    assert all(runs(Permissions(tmp_path), line) for line in lines)
    (tmp_path / ".env").touch()
    assert [line for line in lines if runs(Permissions(tmp_path), line)] == []


def test_only_the_subcommand_counts_as_discarding(tmp_path):
    permissions = Permissions(tmp_path, allow=["git *"])
    assert runs(permissions, "git commit -m 'clean up' && git add restore.py")
    assert not runs(permissions, "git -C . clean -fd")


def test_git_asks_inside_a_bare_repository_that_the_project_ships(tmp_path):
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/HEAD").touch()
    assert not runs(Permissions(tmp_path), "cd bare && git log") and runs(Permissions(tmp_path), "cd src && git log")


def test_the_web_asks_by_site(tmp_path):
    asked = []
    permissions = Permissions(tmp_path, plan=True, approve=lambda question: asked.append(question.reason) or "always")
    for url in ("https://a.test/1", "https://a.test/2", "https://b.test/"):
        permissions.before(Tool("web_fetch", "", {}, str, "web"), {"url": url})
    assert asked == ["opens https://a.test", "opens https://b.test"]


def test_plan_mode_cannot_write(project):
    project.ask(
        edit("calc.py", "//", "/") & use("create_cron", name="a", cron="* * * * *", prompt="x"), flags=["--plan", "-y"]
    )
    assert project["calc.py"] == CODE and all("read-only" in result for result in project.told)


def test_an_untrusted_project_can_tighten_but_not_loosen(project):
    project.put({"ratchet.toml": "[agent]\nallow = ['*']\ndeny = ['ls *']\n"})
    project.ask(shell("touch x") & shell("ls"), flags=())
    assert all(result.startswith("Denied") for result in project.told)
    project.ask(shell("touch x"), flags=["--trust"])
    assert "x" in project
