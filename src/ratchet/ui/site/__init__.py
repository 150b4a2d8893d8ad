"""The journal as a static site."""
