import argparse
import json
import os
import re
from importlib import metadata
from pathlib import Path

from ratchet.context import project
from ratchet.core import paths
from ratchet.core.errors import RatchetError
from ratchet.core.text import printable
from ratchet.evolve.repository import top_of
from ratchet.safety.git import Git
from ratchet.ui import output

TEMPLATES = paths.PACKAGE / "templates/init"
FILES = {
    "IDENTITY.md": "IDENTITY.md",
    "ROADMAP.md": "ROADMAP.md",
    "JOURNAL.md": "JOURNAL.md",
    "LEARNINGS.md": "LEARNINGS.md",
    "RUN_COUNT": "RUN_COUNT",
    "scripts/issues.md": "issues.md",
    "ratchet.toml": "settings.toml",
    ".github/workflows/evolve.yml": "evolve.yml",
    ".github/workflows/journal.yml": "journal.yml",
}
UNKNOWN_SOURCE = "git+https://github.com/OWNER/ratchet@COMMIT"


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "where the workflows install Ratchet from, as git+URL@COMMIT (default: where this one came from)"
    parser.add_argument("--source", metavar="URL", help=about)


def run(args: argparse.Namespace) -> int:
    root, source = top_of(Path.cwd()), args.source or installed_from()
    if not re.fullmatch(r"git\+[\w.:/@%~+-]+", source):
        raise RatchetError(f"--source must look like {UNKNOWN_SOURCE}.")
    found = project.detect(root)
    values = {
        "NAME": printable(root.name),
        "SOURCE": source,
        "SETUP": f"setup = {json.dumps(found.setup)}" if found.setup else '# setup = "..."',
        "TEST": f"test = {json.dumps(found.reporting_test)}" if found.reporting_test else '# test = "... {junit}"',
    }
    for name, template in FILES.items():
        if os.path.lexists(root / name):
            output.say(f"kept     {name}")
            continue
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        text = re.sub(r"%([A-Z]+)%", lambda slot: values[slot[1]], (TEMPLATES / template).read_text(encoding="utf-8"))
        (root / name).write_text(text, encoding="utf-8")
        output.say(f"created  {name}")
    steps = [
        "Check `setup` and `test` in ratchet.toml."
        if found.reporting_test
        else "Set `test` in ratchet.toml: none was detected.",
        "Say in IDENTITY.md what the project is for, and file work in scripts/issues.md.",
        "Commit these files, then try `ratchet doctor` and `ratchet evolve`.",
        "For the schedule, add your model key as an Actions secret, and let Actions create pull requests.",
    ]
    if source == UNKNOWN_SOURCE or source.startswith("git+file:"):
        steps.append(f"In both workflows, replace {source} with a git URL of Ratchet that GitHub can reach.")
    output.say("\nNext:\n" + "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)))
    return 0


def installed_from() -> str:
    """The git URL and commit of this installation, without any credentials in it."""
    origin = json.loads(metadata.distribution("ratchet-evolve").read_text("direct_url.json") or "{}")
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if not commit and (checkout := paths.PACKAGE.parent.parent).joinpath(".git").exists():
        url, commit = (
            Git(checkout).maybe(*ask) or "" for ask in (("remote", "get-url", "origin"), ("rev-parse", "HEAD"))
        )
    url = re.sub(r"^(?:ssh://)?git@([^:/]+)[:/]|^https://[^/@]*@([^/]+)/", lambda m: f"https://{m[1] or m[2]}/", url)
    return f"git+{url}@{commit}" if commit and "://" in url else UNKNOWN_SOURCE
