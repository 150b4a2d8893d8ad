"""Judges a change against its base. Each check returns what it found, and `stages` says in which order they run."""
