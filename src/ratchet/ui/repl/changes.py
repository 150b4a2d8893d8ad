"""Commands about the files that the agent changed."""

from contextlib import closing

from ratchet.core.errors import RatchetError
from ratchet.core.text import one_line, some
from ratchet.safety import committable, key_shapes
from ratchet.safety.checkpoints import Touch
from ratchet.safety.git import Git
from ratchet.safety.shell import Shell, user_environment
from ratchet.tools import edit
from ratchet.ui.repl.state import Repl


def diff(repl: Repl, rest: str) -> None:
    """Show the agent's uncommitted changes"""
    files = repl.checkpoints.altogether().files
    for path, touch in sorted(files.items()):
        before, after = _texts(repl, touch)
        text = "" if "\0" in before + after else edit.diff(path, before, after)
        repl.view.diff(repl.session.secrets.redact(text or f"{path} changed, but not as text."))
    if not files:
        repl.view.text("The agent has no uncommitted changes.")


def undo(repl: Repl, rest: str) -> None:
    """Take back the file changes of the last turn that made any"""
    restored, left, kept = repl.checkpoints.undo()
    if restored:
        repl.view.text(f"Restored {some(restored, 20)}.")
        repl.view.text(f"What that replaced is in {kept}.", "dim")
        repl.tell_model(f"The user undid your last changes to {some(restored, 20)}.")
    if left:
        repl.view.text(f"Left as they are, because someone else changed them too: {some(left, 20)}.", "yellow")


def commit(repl: Repl, message: str) -> None:
    """Commit only the agent's files, with MESSAGE or your last request"""
    checkpoints, git = repl.checkpoints, Git(repl.session.root)
    if git.maybe("rev-parse", "--git-dir") is None:
        raise RatchetError("This folder is not a git repository.")
    touched = {path: touch for path, touch in checkpoints.altogether().files.items() if not path.startswith("../")}
    status = git.names("status", "--porcelain", "--no-renames", "-uall", "--", *touched) if touched else []
    prefix = git("rev-parse", "--show-prefix")
    states = {line[3:].removeprefix(prefix): line[:2] for line in status}
    own = [
        path
        for path, touch in touched.items()
        if path in states
        and not touch.shared
        and checkpoints.current(path) == touch.after
        and checkpoints.is_committed(path, touch.before)
    ]
    if mixed := sorted(states.keys() - own):
        repl.view.text(f"Left out, because they hold your work too: {some(mixed, 20)}.", "yellow")
    if ignored := committable.ignored(git, sorted(touched.keys() - states.keys())):
        repl.view.text(f"Left out, because git ignores them: {some(ignored, 20)}.", "yellow")
    if not own:
        raise RatchetError("The agent has nothing of its own to commit.")
    _check(repl, own)
    text = key_shapes.redact(message or repl.last_request.partition("\n")[0], repl.session.secrets)
    if not message:
        text = one_line(text, 72)  # only now, since half a key would pass for none
    if new := [path for path in own if states[path] == "??"]:
        git("add", "--intent-to-add", "--", *new)
    env = {**user_environment(), "GIT_LITERAL_PATHSPECS": "1", **git.identity()}
    with closing(Shell(repl.session.root, env)) as shell:  # the user's own filters, hooks and signing apply
        done = shell.run(["git", "commit", "--only", "-m", text, "--", *own], timeout=600)
    if not done.ok and new:
        git("rm", "-q", "--cached", "--", *new)
    repl.view.text(done.output.rstrip(), "" if done.ok else "red")


def _check(repl: Repl, paths: list[str]) -> None:
    root = repl.session.root
    repl.session.secrets.refresh()
    problems = committable.problems(root, paths, repl.session.secrets)
    if problems:
        raise RatchetError("\n".join([*problems, "Nothing was committed."]))


def _texts(repl: Repl, touch: Touch) -> list[str]:
    store = repl.checkpoints.store
    return [edit.decode(store.read(blob.id)) if blob.exists else "" for blob in (touch.before, touch.after)]
