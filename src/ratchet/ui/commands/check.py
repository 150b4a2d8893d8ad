import argparse
import sys
from pathlib import Path

from ratchet.check import examination
from ratchet.ui import output
from ratchet.ui.check import text


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--base", metavar="REF", default="", help="check everything since HEAD left this branch or commit")
    add("--test", metavar="COMMAND", default="", help="run the tests with this command")
    add("--json", action="store_true", help="print one JSON object a line")
    add("--no-sandbox", action="store_true", help="run the tests with all of your rights")
    add("--trust", action="store_true", help="trust the base's settings for this run")


def run(args: argparse.Namespace) -> int:
    options = examination.Options(base=args.base, test=args.test, sandboxed=not args.no_sandbox, trust=args.trust)
    if args.json:
        report = examination.run(Path.cwd(), options, output.print_json)
        output.print_json(report)
    else:
        with output.progress(sys.stderr) as emit:
            report = examination.run(Path.cwd(), options, emit)
        text.show(report)
    return 1 if report.outcome == "rejected" else 0
