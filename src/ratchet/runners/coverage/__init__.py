"""Which lines of the followed Go and JavaScript files ran. A file in doubt is left out, which means "unknown"."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ratchet.runners import untrusted
from ratchet.runners.coverage import go_profiles, v8
from ratchet.runners.request import Request
from ratchet.runners.tally import Tally


def followed(request: Request) -> list[str]:
    """In the order in which `probes/shell/watch` numbers its copies of them."""
    return sorted(path for path in request.follow if path.endswith((".go", *v8.SUFFIXES)) and path.isprintable())


def prepare(scratch: Path, env: Mapping[str, str], request: Request) -> dict[str, str]:
    """Returns the variables to set for the command."""
    (scratch / "coverage").mkdir()
    if "NODE_V8_COVERAGE" in env or not any(path.endswith(v8.SUFFIXES) for path in followed(request)):
        return {}
    (scratch / "coverage/v8").mkdir()
    return {"NODE_V8_COVERAGE": str(scratch / "coverage/v8")}


def read(request: Request, tally: Tally, *, written: Path, began: float) -> None:
    """`written` holds the files that the run created, and `began` is its start by the file system's clock."""
    folder = tally.scratch / "coverage"
    if tally.interruption or not tally.runners or folder.is_symlink():
        return
    copies = {path: untrusted.read_bytes(folder / f"{number}.source") for number, path in enumerate(followed(request))}
    is_rewritten = partial(_is_rewritten, written=written, began=began)
    sources = {path: source for path, source in copies.items() if source and not is_rewritten(path)}
    # The tests of any other runner may have run the same code unseen.
    if sources and tally.runners == ["go test"]:
        tally.coverage.update(go_profiles.read(folder, sources, tally))
    elif sources and set(tally.runners) <= v8.RUNNERS:
        tally.coverage.update(v8.read(folder, sources, tally, is_rewritten))


def _is_rewritten(path: str, *, written: Path, began: float) -> bool:
    try:
        return (written / path).lstat().st_mtime > began
    except (OSError, ValueError):
        return False
