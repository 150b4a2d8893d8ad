"""The gate, one check to a file. `stages` says in which order they run."""
