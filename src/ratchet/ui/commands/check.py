import argparse
import sys
from dataclasses import replace
from pathlib import Path

from ratchet.check import examination
from ratchet.check.examination import Options
from ratchet.check.report import Report
from ratchet.core.errors import RatchetError
from ratchet.ui import output
from ratchet.ui.check import actions, text


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--base", metavar="REF", default="", help="check everything since HEAD left this branch or commit")
    add("--test", metavar="COMMAND", default="", help="run the tests with this command")
    add("--json", action="store_true", help="print one JSON object a line")
    add("--no-sandbox", action="store_true", help="run the tests with all of your rights")
    add("--trust", action="store_true", help="trust the base's settings for this run")


def run(args: argparse.Namespace) -> int:
    options = Options(base=args.base, test=args.test, sandboxed=not args.no_sandbox, trust=args.trust)
    if actions.is_running():
        report = _under_actions(options, args.json)
    elif args.json:
        report = examination.run(Path.cwd(), options, output.print_json)
        output.print_json(report)
    else:
        with output.progress(sys.stderr) as emit:
            report = examination.run(Path.cwd(), options, emit)
        text.show(report)
    return 1 if report.outcome == "rejected" else 0


def _under_actions(options: Options, as_json: bool) -> Report:
    options = replace(options, base=options.base or actions.pull_request_base())
    try:
        report = examination.run(Path.cwd(), options, actions.print_json if as_json else actions.show_progress)
    except RatchetError as error:  # it may quote a test's output
        raise RatchetError(actions.inert(str(error))) from None
    actions.publish(report)
    if as_json:
        actions.print_json(report)
    else:
        output.say(actions.inert(text.plain(report)))
    return report
