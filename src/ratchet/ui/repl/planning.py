"""Plan mode, and handing a plan over to PLAN.md and TODO.md."""

from ratchet.context.standing import PLAN, TODO
from ratchet.core.errors import RatchetError
from ratchet.core.paths import write_atomically
from ratchet.core.text import printable, read_text
from ratchet.notebook import roadmap
from ratchet.safety.permissions import expand
from ratchet.ui.repl.state import Repl

NEXT = "Reply to change the plan, or use /plan to save it and leave plan mode."


def plan(repl: Repl, task: str) -> None:
    """Plan a TASK read-only; alone, enter plan mode, or save the plan and leave"""
    permissions = repl.session.permissions
    if task:
        permissions.plan = True
        if repl.turn(task).status == "done":
            repl.view.text(NEXT, "dim")
    elif permissions.plan:
        _hand_over(repl)
    else:
        permissions.plan = True
        repl.view.text("Plan mode is on: the agent can only read.")


def spec(repl: Repl, name: str) -> None:
    """Turn the specification in FILE into PLAN.md and TODO.md"""
    if not name:
        raise RatchetError("Name the specification: /spec FILE.")
    text = read_text(repl.session.root / expand(name.removeprefix("@").strip('"')))
    repl.session.permissions.plan = True
    task = f"Plan the work that {name} specifies. Cover every requirement, and say what it leaves open."
    if repl.turn(f"{task}\n\n<specification>\n{text}\n</specification>").status == "done":
        _hand_over(repl)


def _hand_over(repl: Repl) -> None:
    root, text = repl.session.root, printable(repl.plan)
    steps = "".join(f"- [ ] {item.title}\n" for item in roadmap.parse(text)) or f"- [ ] Carry out {PLAN}\n"
    existing = " and ".join(name for name in (PLAN, TODO) if (root / name).exists())
    answers = {"y": "y", "yes": "y", "n": "", "no": ""}
    if text and (not existing or repl.terminal.ask(f"Replace {existing}? [y/n]", answers)):
        if any((root / name).is_symlink() for name in (PLAN, TODO)):
            raise RatchetError(f"{PLAN} or {TODO} is a link, so the plan was not saved.")
        write_atomically(root / PLAN, f"{text.strip()}\n".encode())
        write_atomically(root / TODO, f"# To do\n\n{steps}".encode())
        repl.view.text(f"Wrote {PLAN} and {TODO}. You can edit them at any time. Tell the agent to start.")
    repl.session.permissions.plan, repl.plan = False, ""
    repl.view.text("Plan mode is off.")
