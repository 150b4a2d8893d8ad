"""What stands between the model and the machine: sandbox, permissions, secrets and hooks."""
