"""Python imports this at start-up. It starts the probe, then gives way to any sitecustomize that it hides."""

# mypy: ignore-errors
import os
import sys


def _start():  # pragma: no cover
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    is_runner = os.environ.get("RATCHET_PROBE") == os.path.dirname(here)
    if sys.version_info[0] > 2 and (is_runner or "RATCHET_FOLLOW" in os.environ):
        with open(os.path.join(here, "loader.py"), "rb") as file:
            loader = {"__name__": "ratchet_probe"}
            exec(compile(file.read(), "<ratchet loader>", "exec"), loader)
        loader["start" if is_runner else "follow"](here)

    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        sys.modules["sitecustomize"] = own
        if "sitecustomize" not in str(error):
            raise


_start()  # pragma: no cover
