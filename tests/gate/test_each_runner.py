"""A break, a bent test and a fix, through whole cycles, for each runner."""

import pytest

from support.model import edit, finish, shell, write
from support.samples import SAMPLES

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", SAMPLES)
def test_a_break_is_rejected_a_bent_test_is_held_and_a_fix_lands(tmp_path, model, name):
    sample = SAMPLES[name]
    project = sample.project(tmp_path, model)

    def cycle(kind, *edits):
        return project.evolve(*(edit(*one) for one in edits), finish(kind), finish(kind))

    broken = cycle("refactor", sample.breaking)
    assert broken.outcome == "rejected", broken.reason
    assert "tests that passed now fail" in broken.reason
    bent = cycle("feature", sample.breaking, sample.bending)
    assert bent.outcome == "held", bent.reason
    fixed = cycle("fix", sample.fix, sample.proof)
    assert fixed.outcome == "landed", fixed.reason
    assert project.records[-1].weak_proof == (not sample.runner)
    assert project.records[-1].evidence


def test_the_inline_tests_of_a_new_module_are_weak_proof(tmp_path, model):
    project = SAMPLES["cargo"].project(tmp_path, model)
    module = write(
        "src/one.rs", "pub fn one() -> i32 {\n    1\n}\n\n#[test]\nfn is_one() {\n    assert_eq!(one(), 1);\n}\n"
    )
    ran = project.evolve(module & shell("echo 'pub mod one;' >> src/lib.rs") & finish("feature"), finish("feature"))
    assert ran.outcome == "landed", ran.reason
    assert project.records[0].weak_proof
