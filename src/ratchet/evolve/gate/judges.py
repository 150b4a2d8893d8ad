"""Holds a change to what judges the code: existing tests, their settings, dependencies, and the paths in `hold`."""

import re
from collections.abc import Iterator

from ratchet.config import EvolveSettings, commands
from ratchet.core.paths import matches
from ratchet.core.text import some
from ratchet.evolve.gate import roles
from ratchet.evolve.gate.case import Diff, Finding

_EXAMPLE = re.compile(r"""^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>>|"{3}|'{3}|```))[ \t]*\S.*)*""", re.M)


def is_judge(path: str, settings: EvolveSettings) -> bool:
    run = [settings.test, *commands(settings.checks), *commands(settings.setup)]
    metric = settings.metric
    measures = bool(metric and (matches(path, metric.files) or path in roles.scripts([metric.command])))
    return roles.is_judge(path) or path in roles.scripts(run) or measures


def check(diff: Diff) -> Iterator[Finding]:
    for path, edits in diff.test_edits.items():
        mend = "Restore it, and add your own tests beside the existing ones."
        yield Finding("held", f"The existing test file {path} {some(edits.what, 3)}.", mend)
    paths = [change.path for change in diff.changes]
    if judges := [path for path in paths if is_judge(path, diff.settings)]:
        yield Finding("held", f"Settings, dependencies or measures changed: {some(judges)}.", "Do without that change.")
    if listed := [path for path in paths if matches(path, diff.settings.hold)]:
        yield Finding("held", f"A path in `hold` changed: {some(listed)}.", "Do without that change.")


def lost_doctests(diff: Diff, tested: set[str]) -> list[str]:
    """Files whose examples run as tests, and lost or changed one."""

    def examples(text: str) -> set[str]:
        return {" ".join(example.split()) for example in _EXAMPLE.findall(text)}

    changed = (change for change in diff.changes if change.path in tested and not diff.is_test(change.path))
    return [change.path for change in changed if examples(diff.text(change.old)) - examples(diff.text(change.new))]
