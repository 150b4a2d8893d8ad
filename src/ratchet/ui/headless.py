"""`ratchet -p`: one task, with nobody to ask."""

import argparse
import sys

from ratchet.core.errors import RatchetError
from ratchet.ui import flags, output
from ratchet.ui.sessions import open_session

MAX_PROMPT = 4_000_000


def run(args: argparse.Namespace) -> int:
    task = args.print
    if task in (None, "-"):
        task = sys.stdin.buffer.read(MAX_PROMPT + 1).decode("utf-8-sig", errors="replace")
    if not task.strip() or len(task.encode(errors="replace")) > MAX_PROMPT:
        raise RatchetError(f"The prompt is over {MAX_PROMPT:,} bytes." if task.strip() else "The prompt is empty.")
    config = flags.configuration(args)
    with (
        output.listening(args, config.root, sys.stderr, quiet=True) as emit,
        open_session(args, config, emit) as session,
    ):
        result = session.run(task)
    if args.json:
        output.print_json(result)
    elif result.status == "done":
        output.show_markdown(result.text)
    else:
        output.warn(result.reason)
    return {"done": 0, "interrupted": 130}.get(result.status, 1)
