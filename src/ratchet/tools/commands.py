"""Running shell commands, in the foreground or the background."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from ratchet.core.errors import RatchetError
from ratchet.core.text import printable
from ratchet.core.tool import Output, Tool, tool
from ratchet.safety.process import Finished, Process
from ratchet.safety.shell import Shell

DEFAULT_TIMEOUT, MAX_TIMEOUT = 120, 3600


def describe(done: Finished) -> Output:
    text = printable(done.output.replace("\r\n", "\n").replace("\r", "\n"))
    if done.output.count("\0") + done.output.count("\ufffd") > max(100, len(done.output) // 5):
        text = f"[Binary output. It ends:]\n{text[-200:]}"
    if done.ok:
        return Output(text)
    ending = (
        "Timed out and was stopped. Raise timeout if it needs longer." if done.timed_out else f"Exit code {done.code}"
    )
    return Output(f"{text.rstrip()}\n[{ending}]".lstrip("\n"), failed=True)


def execute(shell: Shell, command: str, timeout: float, seconds_left: float) -> Output:
    """Run a model's command, for as long as it asks and may."""
    if timeout <= 0:
        timeout = DEFAULT_TIMEOUT
    return describe(shell.run(command, min(timeout, MAX_TIMEOUT, seconds_left)))


@dataclass
class _Job:
    process: Process
    ended: threading.Event = field(default_factory=threading.Event)
    result: Finished | None = None

    def watch(self) -> None:
        self.result = self.process.wait(math.inf)
        self.ended.set()


def command_tools(shell: Shell, seconds_left: Callable[[], float], background: bool) -> list[Tool]:
    jobs: list[_Job] = []

    def execute_command(command: str, timeout: float = DEFAULT_TIMEOUT) -> Output:
        """Run a bash command in the project folder, in a fresh shell without stdin. timeout is in seconds."""
        return execute(shell, command, timeout, seconds_left())

    def start_command(command: str) -> str:
        """Start a server or a long command in the background."""
        jobs.append(job := _Job(shell.start(command)))
        threading.Thread(target=job.watch, daemon=True).start()
        return f"Started as job {len(jobs)}. It ends with this session at the latest."

    def check_command(job: int, wait: float = 0, stop: bool = False) -> Output:
        """Get a background job's new output, after waiting up to wait seconds for its end."""
        if not 1 <= job <= len(jobs):
            raise RatchetError(f"There is no job {job}.")
        one = jobs[job - 1]
        if stop and not one.ended.is_set():
            one.process.stop()
        if not one.ended.wait(5 if stop else max(0, min(wait, MAX_TIMEOUT, seconds_left()))) or not one.result:
            return Output(f"{describe(Finished(0, one.process.take_output())).text}[Still running]")
        result, one.result = one.result, Finished(one.result.code, "")
        return Output(f"{describe(Finished(0, result.output)).text}[Ended with exit code {result.code}]")

    extra = [tool(start_command, "command"), tool(check_command, "internal")] if background else []
    return [tool(execute_command, "command"), *extra]
