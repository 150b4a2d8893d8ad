"""The files that people and cycles share, parsed as people type them and edited in place."""
