"""Rejects a change that fails one of the project's own `checks`."""

from collections.abc import Iterator

from ratchet.config import commands
from ratchet.core.events import Phase
from ratchet.core.text import clip, printable
from ratchet.evolve.gate.case import Case, Finding


def check(case: Case) -> Iterator[Finding]:
    for command in commands(case.settings.checks) if case.changes else ():
        case.workshop.emit(Phase("check", command))
        done = case.workshop.run(case.workshop.bench("judge", case.tree), command)
        if not done.ok:
            mend = f"Make it pass. It printed:\n{clip(printable(done.output), 4000).strip() or '(nothing)'}"
            yield Finding("rejected", f"The check `{command}` {done.ending}.", mend)
