"""Waits with the tests collected, and runs each order in a fork, so that nothing is imported twice."""

# mypy: ignore-errors
import gc
import json
import os
import select
import shutil
import signal
import sys
import time
from contextlib import contextmanager, suppress

import _ratchet_follow as follow
import _ratchet_log as log
import _ratchet_swap as swap

EXIT_CODES = {"done": 71, "declined": 72}
follower = None


def begin():
    """Before the project is imported."""
    global follower
    follower = follow.Follower()
    log.standby = sys.modules[__name__]


class Run:
    """The tests of one order, inside its fork. The runner says what becomes of each."""

    def __init__(self, tests, order):
        self.numbers = {id(test): number for number, test in enumerate(tests)}
        self.tests = [tests[number] for number, _ in order["tests"]]
        self.busy_seconds = dict(order["tests"])
        self.until_failure = "path" in order
        self.recording = True
        self.must_stop = False
        self.number = follow.SHARED

    def begins(self, test):
        self.number = self.numbers.get(id(test), follow.SHARED)
        # Time on the processor, so that a loaded machine is not taken for an endless loop.
        signal.setitimer(signal.ITIMER_PROF, self.busy_seconds.get(self.number, 0))
        follower.turn_to(self.number)

    def ends(self, state, seconds):
        signal.setitimer(signal.ITIMER_PROF, 0)
        follower.turn_to(follow.SHARED)
        if self.recording:
            follow.note(state, self.number, seconds)
        self.number = follow.SHARED
        if state == "failed" and self.until_failure:
            self.must_stop = True


@contextmanager
def shared_work():
    """What happens now serves many tests."""
    test = follower.turn_to(follow.SHARED)
    try:
        yield
    finally:
        follower.turn_to(test)


def serve(tests, descriptions, run_tests):
    """`run_tests(tests, run)` runs some of them. Never returns."""
    follower.stop()
    modules = {}
    for path, _ in follow.wanted_lines():
        with suppress(swap.Unswappable, OSError):
            modules[path] = swap.Module(path)
    gc.freeze()  # or each fork would copy the memory that its collector looks at
    for description in descriptions:
        follow.note("test", description)
    signal.signal(signal.SIGTERM, lambda *arguments: sys.exit(1))
    try:
        with open(_pipe("orders"), "rb") as orders, open(_pipe("answers"), "wb", buffering=0) as answers:
            answers.write(b"ready\n")
            for line in orders:
                order = json.loads(line)
                answers.write(_obey(order, modules, Run(tests, order), run_tests).encode() + b"\n")
    finally:
        os._exit(1)


def _pipe(name):
    return os.path.join(log.SCRATCH, name)


def _obey(order, modules, run, run_tests):
    open(os.path.join(log.SCRATCH, "notes"), "w").close()
    if "path" not in order:
        return _forked(order, lambda: _followed(run, run_tests))
    if order["path"] not in modules:
        return "declined"
    module = modules[order["path"]]
    source = order["source"].encode("utf-8", "surrogateescape")

    def work():
        module.swap(source)
        run_tests(run.tests, run)

    _write(module.path, source)  # for the processes that tests start
    try:
        return _forked(order, work)
    finally:
        _write(module.path, module.source)


def _write(path, source):
    """Bytecode is reused if the file's size and second are the same, so each version gets a second of its own."""
    moment = max(time.time(), os.stat(path).st_mtime + 1)
    with open(path, "wb") as file:
        file.write(source)
    os.utime(path, (moment, moment))


def _followed(run, run_tests):
    """A line that ran for one test alone, and does not when that test runs again, filled a cache for all."""
    follower.tests_at.clear()
    follower.pass_on()
    follower.start()
    run_tests(run.tests, run)
    lonely = {place: min(tests) for place, tests in follower.tests_at.items() if len(tests) == 1}
    lonely = {place: test for place, test in lonely.items() if test != follow.SHARED and place[1] != follow.LOADED}
    follower.tests_at.clear()
    run.recording = False
    run_tests([test for test in run.tests if run.numbers[id(test)] in lonely.values()], run)
    for file, line in lonely:
        if not follower.tests_at[file, line]:
            follow.note("ran", follow.SHARED, file, line)


def _forked(order, work):
    alive, held = os.pipe()
    child = os.fork()
    if not child:
        _as_child(work)
    os.close(held)
    try:
        status = _wait(child, alive, time.monotonic() + order["seconds"])
    finally:
        os.close(alive)
        with suppress(OSError):
            os.killpg(child, signal.SIGKILL)
    _remove_what_was_made()
    if status is None or (os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF):
        return "endless"
    code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else None
    return next((ending for ending, its_code in EXIT_CODES.items() if its_code == code), "crashed")


def _wait(child, alive, deadline):
    """Its status, or None if it did not end. The pipe closes when it ends, unless a fork of its own still holds it."""
    while time.monotonic() < deadline:
        if select.select([alive], [], [], 0.05)[0]:
            time.sleep(0.002)
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            return status
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return None


def _as_child(work):
    code = 1
    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        sys.addaudithook(_note_new_files)
        work()
        code = EXIT_CODES["done"]
    except swap.Unswappable:
        code = EXIT_CODES["declined"]
    finally:
        os._exit(code)


def _note_new_files(event, arguments):
    creates = event == "os.mkdir" or (event == "open" and (arguments[2] or 0) & os.O_CREAT)
    if creates and isinstance(arguments[0], (str, os.PathLike)):
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if "__pycache__" not in path and not path.startswith(log.SCRATCH) and not os.path.lexists(path):
            follow.note("made", path)


def _remove_what_was_made():
    """A result that one run leaves on disk must not answer for the next."""
    with open(os.path.join(log.SCRATCH, "notes"), encoding="utf-8") as notes:
        made = [json.loads(line)[1] for line in notes if line.startswith('["made"')]
    for path in made:
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            os.unlink(path)
