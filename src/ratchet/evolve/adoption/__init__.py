"""What `ratchet init` does for a repository: find its commands, prove them in the sandbox, and write them down."""
