"""Each run's diff, from one pass over the history."""

import re
import subprocess
from collections.abc import Iterator

from ratchet.evolve.commits import CHANGE_TRAILER, RUN_TRAILER
from ratchet.notebook import book
from ratchet.safety.git import OPTIONS, Git

MAX_DIFF = 100_000
_TRAILER = re.compile(rf"^(?:{RUN_TRAILER}|{CHANGE_TRAILER}): (\d+)\s*$".encode(), re.M)


def diffs(git: Git) -> Iterator[tuple[int, str]]:
    """Newest first. Held changes come from their branches."""
    choice = ["--no-merges", "--full-history", "-E", f"--grep=^({RUN_TRAILER}|{CHANGE_TRAILER}): [0-9]+$"]
    form = ["--format=%x00%B%x00", "-p", "--no-ext-diff", "--no-textconv", "--no-renames"]
    tips = ["HEAD", "--branches=ratchet/run-*", "--remotes=*/ratchet/run-*"]
    argv = ["git", *OPTIONS, "log", *choice, *form, *tips, "--", *(f":(exclude){path}" for path in book.PATHS)]
    env = git.environment() | {"GIT_LITERAL_PATHSPECS": "0"}
    with subprocess.Popen(argv, cwd=git.cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as log:
        run, diff, in_message = 0, bytearray(), False
        for line in log.stdout or ():
            if line.startswith(b"\0"):
                if in_message := not in_message:
                    yield from _finished(run, diff)
                    run, diff = 0, bytearray()
            elif in_message and (trailer := _TRAILER.match(line)):
                run = int(trailer[1])
            elif not in_message and len(diff) <= MAX_DIFF:
                diff += line
        yield from _finished(run, diff)


def _finished(run: int, diff: bytearray) -> Iterator[tuple[int, str]]:
    if run and diff.strip():
        yield (
            run,
            diff[:MAX_DIFF].decode(errors="replace").strip("\n") + "\n[The rest is in git.]" * (len(diff) > MAX_DIFF),
        )
