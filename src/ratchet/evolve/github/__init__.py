"""GitHub: labelled issues as tasks, pull requests for what waits, and what maintainers say under both."""

from ratchet.evolve.github.announcing import announce
from ratchet.evolve.github.issue_tasks import tasks
from ratchet.evolve.github.listening import listen

__all__ = ["announce", "listen", "tasks"]
