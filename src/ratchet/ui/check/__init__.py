"""The report of `ratchet check`, for a person and for GitHub Actions."""
