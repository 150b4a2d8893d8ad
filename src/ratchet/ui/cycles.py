"""Showing how a cycle ended."""

import os

from ratchet.evolve.outcome import CycleResult
from ratchet.notebook.markdown import prose
from ratchet.ui import output


def conclude(result: CycleResult, as_json: bool) -> int:
    """Print the result, also as a GitHub job's summary, and return the exit code."""
    ending = [f"{result.outcome.capitalize()}: {prose(result.reason)}"] * (
        result.outcome == "error" or not result.entry
    )
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8", errors="replace") as file:
            print(result.entry, *ending, sep="\n\n", file=file)
    if as_json:
        output.print_json(result)
        return int(result.outcome == "error")
    if result.entry:
        output.show_markdown(f"\n{result.entry}")
    if result.outcome == "error":
        output.warn(result.reason)
    elif not result.entry:
        output.say(f"{result.outcome.capitalize()}: {result.reason}")
    return int(result.outcome == "error")
