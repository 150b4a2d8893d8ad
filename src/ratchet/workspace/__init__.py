"""Scratch copies of a tree that behave as a fresh clone would, and how a project is set up."""
