"""Python: what a project declares, how that is installed, and how it is tested and linted."""

from ratchet.workspace.detect.python.plans import plans

__all__ = ["plans"]
