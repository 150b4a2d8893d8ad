"""Commands about conversations."""

import shutil
import time

from ratchet.context import conversations
from ratchet.core.errors import RatchetError
from ratchet.core.messages import Assistant, User
from ratchet.core.text import count, one_line
from ratchet.ui.repl.state import Repl


def new(repl: Repl, rest: str) -> None:
    """Start a new conversation; /resume finds the old one"""
    repl.session.open()
    repl.plan = ""
    repl.view.text("This is a new conversation.")


def clear(repl: Repl, rest: str) -> None:
    """Clear the screen, and start a new conversation"""
    repl.terminal.write("\x1b[2J\x1b[H\n")
    new(repl, rest)


def save(repl: Repl, name: str) -> None:
    """Keep a copy of this conversation as NAME"""
    log, target = repl.session.log, conversations.named(repl.session.root, name)
    if not log or not log.path.exists():
        raise RatchetError("There is nothing to save yet." if log else "With --no-session, nothing is saved.")
    if target.exists():
        raise RatchetError(f"A conversation named {name} exists already. Choose another name.")
    shutil.copy(log.path, target)
    log.path.touch()  # so that --continue still finds this one, not the copy
    repl.view.text(f"Saved. /load {name} brings it back.")


def load(repl: Repl, name: str) -> None:
    """Go on from a copy of the conversation NAME"""
    source, root = conversations.find(repl.session.root, name), repl.session.root
    if repl.session.log:
        shutil.copy2(source, source := conversations.fresh(root))  # its time tells which files changed since
    repl.session.open(source)
    _opened(repl, name)


def resume(repl: Repl, name: str) -> None:
    """List conversations, or go on with one by number or name"""
    current = repl.session.log.path if repl.session.log else None
    others = [path for path in conversations.saved(repl.session.root) if path != current][:20]
    if name:
        numbered = name.isdecimal() and 1 <= int(name) <= len(others)
        repl.session.open(path := others[int(name) - 1] if numbered else conversations.find(repl.session.root, name))
        _opened(repl, path.stem)
        return
    for number, path in enumerate(others, 1):
        when = time.strftime("%b %d %H:%M", time.localtime(path.stat().st_mtime))
        repl.view.text(f"{number:>2}  {when}  {path.stem}  {conversations.title(path)}")
    repl.view.text("Choose one with /resume NUMBER." if others else "There is no other conversation.", "dim")


def replay(repl: Repl, rest: str) -> None:
    """Show this conversation again, running nothing"""
    log = repl.session.log
    for entry in conversations.read(log.path) if log and log.path.exists() else repl.session.agent.history.messages:
        if isinstance(entry, User) and entry.author == "person":
            repl.echo(entry.text)
        elif isinstance(entry, Assistant):
            repl.view.markdown(entry.text)
            for call in entry.calls:
                repl.view.text(f"{call.name} {one_line(call.arguments, 100)}", "bold")


def _opened(repl: Repl, name: str) -> None:
    repl.plan = ""
    repl.view.text(
        f"Going on from {name}: {count(len(repl.session.agent.history.messages), 'message')}. /replay shows them."
    )
