"""A plan as the text of ratchet.toml, and back."""

import math
from collections.abc import Iterable

import tomli_w

from ratchet.config import EvolveSettings, commands
from ratchet.evolve.adoption import templates
from ratchet.evolve.adoption.trial import Trial
from ratchet.workspace.detect.plan import Check, Plan

UNPROVED = "# These commands are not proved. Until you edit this file, `ratchet init` tries again and replaces it."
TIME_TO_SPARE = 3


def text(trial: Trial) -> str:
    return templates.filled("settings.toml", _slots(trial) | {"STATUS": "" if trial.passes else UNPROVED})


def commands_of(trial: Trial) -> str:
    return "\n".join(_slots(trial).values())


def _slots(trial: Trial) -> dict[str, str]:
    plan = trial.plan
    tests = ['# test = "..."']
    if plan.test:
        tests = [_assignment("test", plan.test)]
    if (seconds := trial.seconds * TIME_TO_SPARE) > EvolveSettings().test_timeout and trial.passes:
        tests.append(_assignment("test_timeout", math.ceil(seconds / 60) * 60))
    tests += [f"env.{_assignment(name, value)}" for name, value in plan.env.items()]
    return {
        "SETUP": _assignment("setup", list(plan.setup)),
        "TEST": "\n".join(tests),
        "CHECKS": _assignment("checks", [check.command for check in plan.checks]),
    }


def plan_of(settings: EvolveSettings) -> Plan:
    return Plan(commands(settings.setup), settings.test, settings.env, tuple(map(Check, commands(settings.checks))))


def is_an_untouched_guess(written: str, settings: EvolveSettings, guesses: Iterable[Plan]) -> bool:
    """Whether the file is just what `init` writes for a plan of its own that did not pass."""
    plan = plan_of(settings)
    if written != text(Trial(plan)):
        return False
    for guess in (Plan(), *guesses):
        checks = [check for check in guess.checks if Check(check.command) in plan.checks]
        if len(checks) == len(plan.checks) and guess.keeping(checks).runs_as(plan):
            return True
    return False


def _assignment(name: str, value: object) -> str:
    return tomli_w.dumps({name: value}).strip()
