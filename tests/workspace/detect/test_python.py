import pytest

from ratchet.workspace.detect.plan import Check

PACKAGE = "[project]\nname = 'calc'\n"
GROUPS = PACKAGE + "[dependency-groups]\ntests = ['pytest']\nlint = ['ruff']\ndocs = ['sphinx']\n"
POETRY = "[tool.poetry]\n[tool.poetry.group.test.dependencies]\npytest = '^8.1'\nmock = '~0.4.2'\nrich = '^0.3.1'\n"
EXTRAS = PACKAGE + "[project.optional-dependencies]\ntest = ['pytest']\nyaml = ['PyYAML']\nml = ['torch']\n"
TOX = """\
[base]
deps = freezegun
[testenv]
deps =
    {[base]deps}
    -r{toxinidir}/needs.txt
    django42: Django<5
setenv =
    TZ = Asia/Tokyo
    COVERAGE_FILE = {toxworkdir}/.coverage
commands = {envpython} -m coverage run --source calc -m pytest -v {posargs:checks}
[testenv:lint]
deps = flake8==7.0
commands = flake8 calc
"""


@pytest.mark.parametrize(
    ("files", "install"),
    [
        ({"pyproject.toml": GROUPS, "uv.lock": ""}, "uv sync --frozen --inexact --no-default-groups --group tests"),
        ({"pyproject.toml": GROUPS}, "uv pip install -e . --group tests"),
        ({"pyproject.toml": POETRY, "poetry.lock": ""}, "poetry install --only test"),
        ({"pyproject.toml": PACKAGE + "dependencies = ['a']\n" + POETRY, "poetry.lock": ""}, "--only main,test"),
        ({"pyproject.toml": POETRY}, "'pytest>=8.1,==8.*' 'mock>=0.4.2,==0.4.*' 'rich>=0.3.1,==0.3.*'"),
        ({"pyproject.toml": "[tool.pdm.dev-dependencies]\ntest = ['pytest']", "pdm.lock": ""}, "-r .venv/locked.txt"),
        ({"setup.py": "E = {'testing': ['pytest']}\nsetup(extras_require=E)"}, "-e '.[testing]'"),
        ({"setup.py": "", "setup.cfg": "[options.extras_require]\ntest =\n  pytest\n"}, "-e '.[test]'"),
        ({"requirements.txt": "", "requirements-dev.txt": "pytest"}, "-r requirements.txt -r requirements-dev.txt"),
        ({"Pipfile": "[packages]\nrich = '*'\n[dev-packages]\npytest = '==8.0'"}, "install rich pytest==8.0"),
        ({"pyproject.toml": PACKAGE + "[tool.pytest.ini_options]\naddopts = '--cov'"}, "-e . pytest pytest-cov"),
        ({"pyproject.toml": "\ufeff" + GROUPS.replace("\n", "\r\n")}, "uv pip install -e . --group tests"),
    ],
)
def test_the_first_plan_installs_what_the_tests_need(plans, files, install):
    assert plans(files)[0].setup[-1].endswith(install)


def test_an_extra_that_tests_import_is_installed_at_once(plans):
    first = plans({"pyproject.toml": EXTRAS, "test_a.py": "yaml = pytest.importorskip('yaml')"})[0]
    assert first.setup[-1] == "uv pip install -e '.[test,yaml]'"


def test_other_extras_are_kept_for_when_tests_skip_but_not_the_heavy_ones(plans):
    wider = {plan.setup[-1] for plan in plans({"pyproject.toml": EXTRAS}) if plan.installs_more}
    assert wider == {"uv pip install -e '.[test,yaml]'"}


def test_what_the_tests_import_is_tried_if_it_is_declared_elsewhere_or_well_known(plans):
    found = plans({"pyproject.toml": GROUPS, "test_a.py": "import mock\nfrom sphinx import x"})
    assert next(plan for plan in found if plan.installs_more).setup[-1].endswith("--group tests sphinx mock")


def test_a_module_that_the_project_declares_nowhere_is_never_installed(plans):
    found = plans({"pyproject.toml": PACKAGE, "test_a.py": "pytest.importorskip('inhouse')"})
    assert "inhouse" not in str(found)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_tox_gives_packages_variables_the_command_and_linters(plans, line_end):
    first = plans({"setup.py": "", "tox.ini": TOX.replace("\n", line_end), "needs.txt": "pytest"}, ci="tox")[0]
    assert first.setup[-1] == "uv pip install -e . -r needs.txt freezegun"
    assert first.test == "python -m pytest checks"
    assert first.env == {"TZ": "Asia/Tokyo"}
    assert first.checks == (Check("flake8 calc --extend-exclude=.venv", ("uv pip install flake8==7.0",)),)


@pytest.mark.parametrize(
    ("ci", "files", "test"),
    [
        ("uv run --group x pytest -x --cov calc --cov-report=xml src", {}, "python -m pytest src"),
        ("python3 -W error -m unittest discover -s t", {}, "python -m unittest discover -s t"),
        ("make ci", {"Makefile": "R = pytest\nci: unit\n\nunit:\n\t@$(R) unit $(ARGS)\n"}, "python -m pytest unit"),
        ("./check", {"check": '#!/bin/sh\ncoverage run ./manage.py test "$@"'}, "python manage.py test"),
        ("nox", {"noxfile.py": "@nox.session\ndef a(s):\n  s.run('pytest', 'a', *s.posargs)"}, "python -m pytest a"),
        ("pytest unit\npytest system", {}, "python -m pytest"),
        ("pytest ${{ matrix.part }}", {}, "python -m pytest"),
        ("", {"manage.py": ""}, "python manage.py test"),
        ("", {"tests/settings.py": ""}, "python -m django test --settings=tests.settings"),
        ("", {"test_a.py": "@pytest.mark.network"}, "python -m pytest -m 'not network'"),
    ],
)
def test_the_first_test_command(plans, ci, files, test):
    assert plans({"setup.py": ""} | files, ci)[0].test == test


def test_a_linter_comes_from_the_group_that_pins_it_and_changes_nothing(plans):
    first = plans({"pyproject.toml": GROUPS}, ci="ruff check --fix --output-format github .")[0]
    assert first.checks == (Check("ruff check . --no-fix", ("uv pip install --group lint",)),)


def test_black_is_kept_out_of_the_venv_when_its_defaults_are_replaced(plans):
    first = plans({"pyproject.toml": PACKAGE + "[tool.black]\nexclude = 'old'"}, ci="black .")[0]
    assert first.checks[0].command == r"black . --check '--extend-exclude=/\.venv/'"


def test_pre_commit_counts_only_if_ci_runs_it(plans):
    hooks = "repos:\n- repo: https://example.org/black\n  rev: abc1  # frozen: 24.1.0\n  hooks:\n  - id: black\n"
    files = {"setup.py": "", ".pre-commit-config.yaml": hooks}
    assert plans(files)[0].checks == ()
    assert plans(files, "pre-commit run -a")[0].checks == (Check("black . --check", ("uv pip install black==24.1.0",)),)


def test_what_ci_generates_before_its_tests_is_tried_when_they_skip(plans):
    files = {"setup.py": "", "bin/compile": "", "bin/lint": "", "bin/upload": ""}
    wider = [plan for plan in plans(files, ci="bin/lint\nbin/compile\npytest\nbin/upload") if plan.installs_more]
    assert wider[0].setup[-2:] == ("uv pip install -e . pytest", "bin/compile")


def test_without_uv_setup_fetches_it(plans, on_path):
    on_path.clear()
    assert "pip install uv" in plans({"setup.py": ""})[0].setup[0]


def test_a_python_that_only_pyenv_has_is_tried(plans, on_path, tmp_path, monkeypatch):
    on_path.add("pyenv")
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path))
    for version in ("3.8.1", "3.9.4", "3.13.0"):
        (tmp_path / "versions" / version).mkdir(parents=True)
    assert "pyenv prefix 3.9 " in str(plans({"pyproject.toml": PACKAGE + "requires-python = '>=3.8,<3.10'"}))
