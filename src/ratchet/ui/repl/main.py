"""Shows the prompt first, and loads everything else while the person types."""

import argparse

from ratchet.ui.repl.terminal import Terminal


def run(args: argparse.Namespace) -> int:
    with Terminal() as terminal:
        from ratchet.ui.repl.conversation import converse

        converse(args, terminal)
    return 0
