"""Rejects a claim that does not fit the change."""

import ast
from collections.abc import Iterator

from ratchet.core.text import some
from ratchet.evolve.gate import edits, roles
from ratchet.evolve.gate.case import Case, Finding
from ratchet.safety.store import Change


def check(case: Case) -> Iterator[Finding]:
    kind, resolution, paths = case.claim.kind, case.claim.resolution, [change.path for change in case.changes]
    if paths and (kind == "none" or resolution in ("wontfix", "already") or case.task.name.source == "research"):
        mend = "Undo them, or finish with the kind and resolution that fit. Research changes no files."
        yield Finding("rejected", f"Nothing was to change, but these did: {some(paths)}.", mend)
    elif not paths and kind != "none":
        mend = "Make the change (files that git ignores do not count), or finish with kind `none`."
        yield Finding("rejected", f"The kind is {kind}, but no file changed.", mend)
    elif kind in ("docs", "test") and (source := [one.path for one in case.changes if _alters_code(case, one)]):
        mend = "Undo that, or finish as a `fix` or `feature` with a test that proves it, or as a `refactor`."
        yield Finding("rejected", f"A {kind} change alters source code: {some(source)}.", mend)
    elif kind == "optimize" and not case.settings.metric:
        yield Finding("rejected", "The kind is optimize, but the project has no metric.", "Finish as a `refactor`.")
    elif resolution == "split" and not case.claim.follow_ups:
        mend = "Give its steps as `follow_ups`. They must be new, and the roadmap must have room for them."
        yield Finding("rejected", "The task is split, but into no new roadmap items.", mend)
    elif case.task.tests and not paths and resolution in ("wontfix", "already"):
        yield Finding(
            "rejected", "Failing tests cannot be closed without a change.", "Fix them, or leave out `resolution`."
        )


def _alters_code(case: Case, change: Change) -> bool:
    if case.is_test(change.path) or roles.is_judge(change.path) or roles.is_docs(change.path):
        return False
    if not change.path.endswith(".py") or change.old.mode != change.new.mode:
        return True
    old, new = edits.parse(case.text(change.old)), edits.parse(case.text(change.new))
    return not (old and new and ast.dump(old) == ast.dump(new))  # comments and docstrings are docs
