import argparse
import os

from ratchet.evolve import handover
from ratchet.evolve.publishing import reserve
from ratchet.ui import flags, output


def arguments(parser: argparse.ArgumentParser) -> None:
    flags.project(parser)


def run(args: argparse.Namespace) -> int:
    ticket = handover.ticket(reserve(flags.configuration(args, in_repository=True)))
    output.say(ticket)
    if outputs := os.environ.get("GITHUB_OUTPUT"):
        with open(outputs, "a", encoding="utf-8") as file:
            print(f"reservation={ticket}", file=file)
    return 0
