"""Child processes that can neither hang nor flood Ratchet."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

OUTPUT_LIMIT = 30_000
GRACE_SECONDS = 1.0
WATCH_SECONDS = 0.25
# Given a command's process id, says which limit it is over, if any.
Watch = Callable[[int], str]


@dataclass(frozen=True)
class Finished:
    code: int
    output: str
    timed_out: bool = False
    exceeded: str = ""  # the limit for which it was stopped, as a phrase

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out and not self.exceeded

    @property
    def ending(self) -> str:
        if self.exceeded:
            return self.exceeded
        return "timed out" if self.timed_out else f"exited with code {self.code}"


class Capture:
    """Keeps the start and the end of a stream, in bounded memory."""

    def __init__(self, limit: int) -> None:
        self._limit, self._data, self._dropped = limit, bytearray(), 0

    def add(self, chunk: bytes) -> None:
        self._data += chunk
        if (extra := len(self._data) - self._limit) > 0:
            del self._data[self._limit // 3 : self._limit // 3 + extra]
            self._dropped += extra

    def text(self) -> str:
        data = bytes(self._data)
        if self._dropped:
            head, tail = data[: self._limit // 3], data[self._limit // 3 :]
            # Cut between words, so that no part of a secret escapes redaction.
            head, tail = (head.rsplit(None, 1) or [b""])[0], (tail.split(None, 1) or [b""])[-1]
            gap = f"\n[{self._dropped:,} bytes left out. To see them, filter the output or send it to a file.]\n"
            data = head + gap.encode() + tail
        return data.decode(errors="replace")


class Process:
    """A command in a session of its own, with no terminal, and both output streams in one pipe."""

    def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], limit: int = OUTPUT_LIMIT) -> None:
        self._child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            bufsize=0,
        )
        self._limit, self._capture = limit, Capture(limit)

    def wait(self, timeout: float, watch: Watch | None = None) -> Finished:
        """Read until the command itself exits. A child that it left behind may hold the pipe open for ever."""
        assert self._child.stdout
        pipe, deadline, timed_out = self._child.stdout.fileno(), time.monotonic() + timeout, False
        exceeded = ""
        next_look = time.monotonic() + WATCH_SECONDS
        waiter = select.poll()
        waiter.register(pipe, select.POLLIN)
        exit_signal = _exit_descriptor(self._child.pid)
        if exit_signal is not None:
            waiter.register(exit_signal, select.POLLIN)
        try:
            while self._child.poll() is None and not (timed_out := time.monotonic() > deadline):
                if any(ready == pipe for ready, _ in waiter.poll(5 if exit_signal is None else 50)):
                    self._read(pipe, waiter)
                if watch and time.monotonic() > next_look:
                    if exceeded := watch(self._child.pid):
                        break
                    next_look = time.monotonic() + WATCH_SECONDS
            if timed_out or exceeded:
                self.stop()
            for _ in range(32):  # more than a pipe holds
                if not any(ready == pipe for ready, _ in waiter.poll(0)):
                    break
                self._read(pipe, waiter)
        except BaseException:
            self.stop()
            raise
        finally:
            self._child.stdout.close()
            if exit_signal is not None:
                os.close(exit_signal)
        if exceeded:
            self._capture.add(f"\n[Stopped: it {exceeded}.]\n".encode())
        return Finished(self._child.returncode, self.take_output(), timed_out, exceeded)

    def _read(self, pipe: int, waiter: "select.poll") -> None:
        if chunk := os.read(pipe, 65536):
            self._capture.add(chunk)
        else:
            waiter.unregister(pipe)

    def take_output(self) -> str:
        """What was printed since the last time."""
        capture, self._capture = self._capture, Capture(self._limit)
        return capture.text()

    def signal(self, number: int) -> bool:
        """Signal the whole group. False if nobody is left in it."""
        try:
            os.killpg(self._child.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True

    def stop(self, grace: float = GRACE_SECONDS) -> None:
        try:
            self.signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(grace)
        finally:
            self.signal(signal.SIGKILL)
            self._child.wait()


def _exit_descriptor(pid: int) -> int | None:
    """Linux can wake a poll when a process exits; elsewhere the poll is just short."""
    try:
        return os.pidfd_open(pid)
    except (AttributeError, OSError):
        return None
