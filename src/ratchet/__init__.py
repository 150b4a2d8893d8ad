"""Ratchet: the model proposes; the harness decides. The Python API is `ratchet.app`."""

__version__ = "0.1.0"
