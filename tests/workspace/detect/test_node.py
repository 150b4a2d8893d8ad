import json

import pytest


def package(scripts=None, **more):
    return {"package.json": json.dumps({"scripts": scripts or {}, "devDependencies": {"x": "1"}} | more)}


@pytest.mark.parametrize(
    ("files", "fetched", "install"),
    [
        (package() | {"package-lock.json": ""}, "", "npm ci"),
        (package(), "", "npm install --no-package-lock"),
        (package() | {"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, "pnpm@8", "pnpm install --frozen-lockfile"),
        (package(packageManager="pnpm@9.1.0+sha512.ab"), "pnpm@9.1.0", "pnpm install"),
        (package() | {"yarn.lock": ""}, "yarn@1", "yarn install --frozen-lockfile"),
        (package(packageManager="yarn@4.5.0") | {"yarn.lock": ""}, "cli-dist@4.5.0", "yarn install --immutable"),
    ],
)
def test_the_lock_file_chooses_the_installer(plans, files, fetched, install):
    setup = plans(files)[0].setup
    assert setup[0].endswith(fetched)
    assert setup[-1].startswith(install)


@pytest.mark.parametrize(
    ("scripts", "test"),
    [
        ({"test": "jest"}, "npm test"),
        ({"test": "xo && ava && tsd"}, "ava --tap"),
        ({"pretest": "eslint .", "test": "npm run unit", "unit": "mocha"}, "npm run unit"),
        ({"test": "run-s test:*", "test:lint": "eslint .", "test:code": "jest"}, "npm run test:code"),
        ({"test": "c8 --100 npm run api", "api": "node test.js"}, "npm run api"),
        ({"test": "tape 'test/**/*.js' | tap-spec"}, "tape 'test/**/*.js'"),
        ({"test": "standard && rollup -c && A=1 mocha"}, "rollup -c && A=1 mocha"),
        ({"test": "jest --watch"}, "jest"),
        ({"test": 'echo "Error: no test specified" && exit 1'}, "node --test"),
        ({"test": "npm test"}, "node --test"),
    ],
)
def test_the_test_command_only_tests(plans, scripts, test):
    assert plans(package(scripts))[0].test == test


def test_under_plug_and_play_yarn_finds_the_programs(plans):
    assert plans(package({"test": "xo && ava"}, packageManager="yarn@4.5.0"))[0].test == "yarn exec 'ava --tap'"


def test_a_committed_build_is_made_again_before_the_tests(plans):
    files = package({"test": "mocha", "build": "tsc"}, main="dist/a.js") | {"dist/a.js": ""}
    assert plans(files)[0].test == "npm run build && npm test"


def test_linters_become_checks_unless_they_rewrite(plans):
    scripts = {"test": "xo && jest", "lint": "eslint .", "format": "prettier --write .", "unused": "knip"}
    first = plans(package(scripts), ci="npm test\nnpm run lint\nnpm run format")[0]
    assert [check.command for check in first.checks] == ["xo", "npm run lint"]
