"""One run of a job, in a process of its own, so that nothing it does or leaks outlives it."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ratchet.core import paths
from ratchet.core.errors import RatchetError
from ratchet.server.jobs import Job

KEPT_LOGS, GRACE_SECONDS, LONGEST_MINUTES = 100, 10, 24 * 60
PROMPT_LIMITS = {"max_cost": 1, "max_steps": 50, "max_minutes": 15}  # a cycle has its own, in ratchet.toml


class AlreadyRunning(RatchetError):
    pass


class Ending(msgspec.Struct):
    type: str = ""
    status: str = ""
    outcome: str = ""
    text: str = ""
    reason: str = ""
    entry: str = ""

    @property
    def failed(self) -> bool:
        return self.outcome == "error" or self.status not in ("", "done")

    @property
    def report(self) -> str:
        return (
            f"{self.entry}\n\nFailed: {self.reason}".strip() if self.failed else self.entry or self.text or self.reason
        )


def folder_of(name: str) -> Path:
    return paths.private_folder("runs", name)


def command(job: Job) -> list[str]:
    limits = {name: getattr(job, name) or (None if job.evolve else usual) for name, usual in PROMPT_LIMITS.items()}
    options = [
        f"--{name.replace('_', '-')}={value}" for name, value in (limits | {"profile": job.profile}).items() if value
    ]
    mode = ["evolve", *["--push"] * job.push] if job.evolve else ["-p", "-", "--sandbox", "--no-session"]
    return [sys.executable, "-P", "-m", "ratchet", *mode, "--json", *options]  # -P: not the workspace's own ratchet.py


class Run:
    def __init__(self, name: str, job: Job) -> None:
        self.name, self.job, self.began = name, job, datetime.now(UTC)
        folder = folder_of(name)
        with (folder / "lock").open("w") as lock, tempfile.TemporaryFile() as prompt:
            if not paths.try_lock(lock):  # the child inherits the lock, so it holds across a restart of the server too
                raise AlreadyRunning(f"The job {name} is running already.")
            for old in sorted(folder.glob("*.jsonl"))[: 1 - KEPT_LOGS]:
                old.unlink()
            self.log = folder / f"{self.began:%Y%m%d-%H%M%S-%f}.jsonl"
            prompt.write(job.prompt.encode())
            prompt.seek(0)
            with self.log.open("wb") as log:
                self._process = subprocess.Popen(
                    command(job),
                    cwd=Path(job.workspace).expanduser(),
                    stdin=prompt,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    pass_fds=[lock.fileno()],
                )
        minutes = job.max_minutes or (LONGEST_MINUTES if job.evolve else PROMPT_LIMITS["max_minutes"])
        self._deadline = time.monotonic() + (minutes + 15) * 60  # the run stops itself first, unless it hangs

    def ending(self) -> Ending | None:
        """None while it runs."""
        if self._process.poll() is None:
            if time.monotonic() < self._deadline:
                return None
            self.stop()
        with self.log.open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 1_000_000))
            lines = log.read().splitlines()
        for line in reversed(lines):
            with suppress(ValueError):
                if (found := msgspec.json.decode(line, type=Ending)).type == "result":
                    return found
        return Ending(status="error", reason=f"It ended with code {self._process.returncode}. See {self.log}.")

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def wait(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def stop(self, asked: bool = False) -> None:
        if not asked:
            self.ask_to_stop()
        self.wait(GRACE_SECONDS)
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
