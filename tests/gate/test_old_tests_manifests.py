import os
import shutil

import pytest

from support.project import Project

PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
CRATE = {
    ".gitignore": "target\nCargo.lock\n",
    "ratchet.toml": "[evolve]\ntest = 'cargo test --tests'\n",
    "Cargo.toml": PACKAGE.format("outer"),
    "src/lib.rs": "pub fn one() -> u8 { 1 }\n",
    "tests/old.rs": "#[test]\nfn old() { assert_eq!(outer::one(), 1); }\n",
    "inner/Cargo.toml": PACKAGE.format("inner"),
    "inner/src/lib.rs": "pub const ONE: u8 = 1;\n",
}
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")]


@pytest.fixture
def crate(tmp_path, model):
    project = Project(tmp_path, model, CRATE)
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    return project


def test_old_tests_are_built_with_the_dependency_that_new_code_needs(crate):
    manifest = CRATE["Cargo.toml"] + '[dependencies]\ninner = { path = "inner" }\n'
    crate.put({"Cargo.toml": manifest, "src/lib.rs": "pub fn one() -> u8 { inner::ONE }\n"})
    assert crate.cli("check", "--json").outcome == "held"


def test_a_manifest_cannot_cover_for_a_break(crate):
    crate.put({"Cargo.toml": CRATE["Cargo.toml"] + "autotests = false\n"})
    crate.put({"src/lib.rs": "pub fn one() -> u8 { 2 }\n#[test]\nfn new() {}\n"})
    assert "tests that passed now fail" in crate.cli("check").out
