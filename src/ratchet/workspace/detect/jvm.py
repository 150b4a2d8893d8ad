"""Maven and Gradle. Both fetch a part of their test machinery only as tests run, so setup runs them."""

from collections.abc import Iterator

from ratchet.workspace.detect.kinds import gradle_program, maven_program
from ratchet.workspace.detect.plan import Check, Plan
from ratchet.workspace.detect.recipes import Recipes
from ratchet.workspace.detect.sources import Sources

MAVEN_LINTERS = ("checkstyle:check", "spotless:check", "pmd:check", "fmt:check")
GRADLE_LINTERS = ("spotlessCheck", "checkstyleMain", "ktlintCheck", "detekt")


def maven_plans(sources: Sources, recipes: Recipes) -> Iterator[Plan]:
    # Java finds the home folder by the user's id, and not by HOME.
    program = f"{maven_program(sources)} --batch-mode -Dmaven.repo.local=$HOME/.m2/repository"
    setup = (f"{program} --fail-never test",)
    yield Plan(setup, f"{program} --offline --fail-at-end test", checks=_checks(recipes, program, MAVEN_LINTERS))


def gradle_plans(sources: Sources, recipes: Recipes) -> Iterator[Plan]:
    program = f"GRADLE_USER_HOME=~/.gradle {gradle_program(sources)} --no-daemon"
    setup = (f"{program} --continue test || true",)
    test = f"{program} --offline --no-build-cache --continue cleanTest test"
    yield Plan(setup, test, checks=_checks(recipes, program, GRADLE_LINTERS))


def _checks(recipes: Recipes, program: str, goals: tuple[str, ...]) -> tuple[Check, ...]:
    run = {word for job in recipes.in_ci for command in job for word in command.words}
    return tuple(Check(f"{program} --offline {goal}", (f"{program} {goal} || true",)) for goal in goals if goal in run)
