"""What part a file plays, by its path."""

import re
import shlex
from collections.abc import Iterable
from contextlib import suppress

_TEST = re.compile(
    r"(^|/)(tests?|__tests__|__mocks__|__snapshots__|spec|testdata)/|^testing/"
    r"|(^|/)(test[_-][^/]*|tests?|[^/]*[._-](test|spec))\.(py|[cm]?[jt]sx?|go|rs|rb|sh)$",
    re.I,
)
_JUDGE = re.compile(
    r"""(^|/)(
      conftest\.py | \.?pytest\.(ini|toml) | tox\.(ini|toml) | noxfile\.py | \.coveragerc | \.?ruff\.toml | \.?mypy\.ini
    | \.flake8 | \.?pylintrc | pyrightconfig\.json | \.importlinter | \.pre-commit-config\.ya?ml | \.golangci\.\w+
    | (jest|vitest|vite|playwright|eslint|babel|karma)\.(config|setup|conf)\.\w+ | \.(eslint|mocha|npm|yarn)rc[.\w]*
    | \.eslintignore | \.ignore | tsconfig[.\w]*\.json | biome\.jsonc? | (GNU)?makefile | justfile
    | pyproject\.toml | setup\.(py|cfg) | uv\.toml | pip\.conf | \.python-version | Pipfile | environment\.ya?ml
    | [\w-]*(requirements|constraints)[\w.-]*\.(txt|in) | requirements/.*\.(txt|in) | [^/]*\.lock | pylock[.\w]*\.toml
    | package(-lock)?\.json | npm-shrinkwrap\.json | pnpm-(lock|workspace)\.yaml | go\.(mod|sum|work) | Cargo\.toml
    | build\.rs | Gemfile | pom\.xml | build\.gradle(\.kts)? | composer\.json
    | \.gitattributes | \.gitmodules | \.mcp\.json | \.envrc | \.gitlab-ci\.yml
    | \.(husky|githooks|vscode|ci|circleci)/.*
    | \.claude/settings[.\w]*\.json | (site|user)customize(\.py|/.*) | [^/]*\.pth | [^/]*\.(dist|egg)-info/.*
    )$ | ^(src/)?(_?pytest|pluggy|unittest|ruff|mypy)(\.py$|/)""",
    re.I | re.X,
)
_DOCS = re.compile(
    r"\.(md|mdx|rst|txt|adoc|png|jpe?g|gif|svg|webp|pdf)$|^docs?/"
    r"|(^|/)(README|LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|CHANGES|COPYING|\.gitignore|mkdocs\.yml)$",
    re.I,
)
_RUNS_A_SCRIPT = re.compile(r"python[\d.]*|bash|sh|node|ruby|perl|run")


def is_test(path: str) -> bool:
    """A test, or a helper, fixture or data file beside tests."""
    return bool(_TEST.search(path))


def is_judge(path: str) -> bool:
    """Test and lint settings, dependency manifests, and what runs unasked or stands in for the test runner."""
    return bool(_JUDGE.search(path))


def is_docs(path: str) -> bool:
    return bool(_DOCS.search(path))


def is_prose(path: str) -> bool:
    return path.lower().endswith("readme.md")


def scripts(commands: Iterable[str]) -> set[str]:
    """The files that these commands execute, as opposed to those that they only look at."""
    found = set()
    for command in commands:
        with suppress(ValueError):
            words = shlex.split(re.sub(r"[;&|()]+", " ; ", command))
            executes = True
            for before, word in zip([";", *words], words, strict=False):
                if before == "-m":
                    module = word.replace(".", "/")
                    found |= {f"{top}{module}{end}" for top in ("", "src/") for end in (".py", "/__main__.py")}
                elif executes and not word.startswith("-"):
                    found.add(word.removeprefix("./"))
                interpreter = word == ";" or bool(_RUNS_A_SCRIPT.fullmatch(word.rpartition("/")[2]))
                executes = interpreter or (executes and (word.startswith("-") or "=" in word))
    return found
