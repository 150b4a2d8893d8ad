"""`ratchet check` inside a conversation."""

from ratchet.core.text import clip
from ratchet.ui.repl.state import Repl

MAX_REPORT = 20_000
TASK = (
    "Act on this report of `ratchet check`. Mend what is broken, and add tests that pin the unpinned lines. "
    "Weaken no test. If a finding is intended, or a line is not worth a test, say so and leave it."
)


def check(repl: Repl, base: str) -> None:
    """Run `ratchet check`, since REF if given, and hand the findings to the model"""
    from ratchet.check import examination
    from ratchet.ui.check import text

    options = examination.Options(base=base, trust=repl.session.config.trusted)
    report = examination.run(repl.session.root, options, repl.view)
    for line, style in text.lines(report):
        repl.view.text(line, style)
    material = f"\n\n<report>\n{clip(text.plain(report), MAX_REPORT)}\n</report>"
    if report.findings or text.unpinned(report):
        repl.turn(TASK, material)
    else:
        repl.tell_model(f"The user ran `ratchet check`.{material}")
