"""Runs a project's own test command and says what each test did. Nothing outside this package knows any runner."""

from ratchet.runners.command import readable, run
from ratchet.runners.exit_code import start_failure
from ratchet.runners.reach import can_test
from ratchet.runners.request import Request
from ratchet.runners.results import Report, Result, State, TestId

__all__ = ["Report", "Request", "Result", "State", "TestId", "can_test", "readable", "run", "start_failure"]
