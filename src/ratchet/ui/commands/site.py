import argparse
from pathlib import Path

from ratchet.core.text import count
from ratchet.evolve.filing import on_disk
from ratchet.evolve.ledger import Ledger
from ratchet.evolve.repository import Repository
from ratchet.ui import flags, output
from ratchet.ui.site.build import build


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder, or an earlier site")
    parser.add_argument("--url", default="", help="where it will be served, for absolute links in the feed")
    flags.project(parser)


def run(args: argparse.Namespace) -> int:
    root = flags.configuration(args, in_repository=True).root
    repository = Repository(root, to_land=False)
    notebook = on_disk(repository)
    for warning in notebook.warnings():
        output.warn(warning)
    runs = build(root, Ledger.at(repository, repository.tip(), notebook), args.folder, args.url)
    output.say(f"Wrote {args.folder / 'index.html'}, with {count(runs, 'run')}.")
    return 0
