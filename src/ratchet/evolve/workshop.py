"""The scratch folders where a cycle's commands and tests run, and their sandboxes."""

import os
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ratchet.config import Config, commands
from ratchet.core import paths
from ratchet.core.budget import Budget
from ratchet.core.errors import LimitReached, RatchetError
from ratchet.core.events import Emit, Phase, TestsRan
from ratchet.core.text import printable
from ratchet.evolve import junit
from ratchet.evolve.junit import Report
from ratchet.safety import python
from ratchet.safety.git import Git
from ratchet.safety.process import Finished
from ratchet.safety.sandbox import Sandbox
from ratchet.safety.sandbox.policy import Policy, environment, toolchains
from ratchet.safety.shell import Shell
from ratchet.safety.store import ENVIRONMENTS, Folder, Store, remove

SETUP_SECONDS = 1200
PYTEST_OPTIONS = "--rootdir={} --junitxml={} -o junit_family=xunit1 --continue-on-collection-errors --maxfail=0"


@dataclass
class Bench:
    """A folder that holds one tree, and a shell that can write only there and to a temporary folder."""

    folder: Folder
    temporary: Path
    shell: Shell


class Workshop:
    """Everything is made from one base commit. `setup` sees only that; what it builds is lent to every bench."""

    def __init__(self, config: Config, store: Store, base: str, sandbox: Sandbox, budget: Budget, emit: Emit) -> None:
        self.config, self.store, self.base, self.budget, self.emit = config, store, base, budget, emit
        self._sandbox, self._benches = sandbox, dict[str, Bench]()
        self._home = Path(tempfile.mkdtemp(prefix="", dir=store.folder.parent))
        self._read = [*toolchains(), *store.borrowed, *(Path(one).expanduser() for one in config.agent.sandbox_read)]
        self._tags = Git(config.root)("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        self._lent = {name: config.root / name for name in ENVIRONMENTS if (config.root / name).is_dir()}
        origin = self._set_up() if commands(config.evolve.setup) else config.root
        self._python = python.find(origin if (origin / ".venv").is_dir() else config.root)
        self._read += [*self._python.needs, *self._lent.values()]
        self.test_command = config.evolve.test or f"{shlex.quote(self._python.executable)} -m pytest"

    def bench(self, name: str, tree: str) -> Bench:
        """The bench of this name, reset to hold exactly `tree`."""
        if name not in self._benches:
            folder, temporary = self._places(name)
            policy = Policy(self._read, [folder.path, temporary], [self.config.root, self.store.folder.parent])
            shell = Shell(folder.path, self._environment(folder.path, temporary), self._sandbox.prefix(policy))
            self._benches[name] = Bench(folder, temporary, shell)
        bench = self._benches[name]
        bench.shell.close()
        remove(bench.temporary)
        bench.temporary.mkdir()
        self._fill(bench.folder, tree)
        return bench

    def close(self) -> None:
        for bench in self._benches.values():
            bench.shell.close()

    def run(self, bench: Bench, command: str, env: dict[str, str] | None = None) -> Finished:
        allowed = self.config.evolve.test_timeout
        done = bench.shell.run(command, min(allowed, self.budget.seconds_left), env)
        if done.timed_out and self.budget.seconds_left <= 0:
            raise LimitReached("The cycle's time ran out while the gate was running.")
        return done

    def test(self, label: str, tree: str, expected: Collection[str] = ()) -> Report:
        """If tests fail, beyond those `expected` to, the whole suite runs once more. Those that then pass are flaky."""
        bench = self.bench("judge", tree)
        report = self.test_once(label, bench)
        if failed := [test for test in report.having("failed") if test not in expected]:
            again = self.test_once(f"{label}, again", bench)
            report.flaky = [test for test in failed if again.states.get(test) == "passed"]
            report.states |= dict.fromkeys(report.flaky, "passed")
        return report

    def baseline(self) -> Report:
        report = self.test("baseline", self.base)
        if report.trouble:
            raise RatchetError(
                f"The test command, `{self.test_command}`, {report.trouble}. Check `setup`, `test` and `test_timeout` "
                f"in ratchet.toml; a runner other than pytest must write JUnit XML to {{junit}}.\n{report.tail}".strip()
            )
        return report

    def test_once(self, label: str, bench: Bench, skip_files: Sequence[str] = ()) -> Report:
        began, path = time.monotonic(), bench.temporary / f"report-{os.urandom(4).hex()}.xml"
        options = PYTEST_OPTIONS.format(shlex.quote(str(bench.folder.path)), shlex.quote(str(path)))
        skipping = "".join(f" --ignore={shlex.quote(name)}" for name in skip_files[:1000])
        command = self.test_command.replace("{junit}", shlex.quote(str(path)))
        report = junit.read(path, self.run(bench, command, {"PYTEST_ADDOPTS": options + skipping}), bench.folder.path)
        self.emit(TestsRan(label, report.trouble or str(report.counts), time.monotonic() - began))
        return report

    def _places(self, name: str) -> tuple[Folder, Path]:
        path, temporary = self._home / name, self._home / f"{name}.tmp"
        path.mkdir()
        temporary.mkdir()
        return Folder(self.store, path), temporary

    def _environment(self, folder: Path, temporary: Path) -> dict[str, str]:
        """The bench's own code comes first on the import path, ahead of any editable install."""
        env = environment(temporary) | {"UV_NO_SYNC": "1", "UV_OFFLINE": "1"}
        programs = [str(Path(self._python.executable).parent), str(folder / "node_modules/.bin")]
        env["PATH"] = os.pathsep.join([*programs, env.get("PATH", os.defpath)])
        env["PYTHONUSERBASE"] = str(Path.home() / ".local")
        if self._python.sources:
            env["PYTHONPATH"] = os.pathsep.join(str(folder / source) for source in self._python.sources)
        return env

    def _fill(self, folder: Folder, tree: str) -> None:
        folder.check_out(tree)
        self._give_git(folder)
        for name, source in self._lent.items():
            target = folder.path / name
            if target.parent.is_dir() and target.parent.resolve() == target.parent and not os.path.lexists(target):
                if source.is_dir():
                    target.symlink_to(source)
                else:
                    shutil.copy(source, target)

    def _give_git(self, folder: Folder) -> None:
        """A .git with the history and no remote, for the model and the tests. Ratchet itself never reads it."""
        git, store = folder.path / ".git", self.store.folder
        for name in ("objects/info", "refs", "info"):
            (git / name).mkdir(parents=True)
        for name in ("objects/info/alternates", "info/exclude", "shallow"):
            if (store / name).exists():
                shutil.copy(store / name, git / name)
        shutil.copy2(folder.index, git / "index")
        (git / "config").write_text((store / "config").read_text().replace("bare = true", "bare = false"))
        (git / "HEAD").write_text("ref: refs/heads/main\n")
        (git / "packed-refs").write_bytes(os.fsencode(f"{self.base} refs/heads/main\n{self._tags}".strip() + "\n"))

    def _set_up(self) -> Path:
        self.emit(Phase("setup"))
        self._lent = {}
        folder, temporary = self._places("setup")
        self._fill(folder, self.base)
        cache = paths.private_folder("cache", "setup", paths.project_key(self.config.root))
        env = environment(temporary, network=True) | {"UV_COMPILE_BYTECODE": "1", "UV_LINK_MODE": "copy"}
        env |= {name: str(cache / name) for name in ("UV_CACHE_DIR", "PIP_CACHE_DIR", "npm_config_cache")}
        env.setdefault("UV_PYTHON_INSTALL_DIR", str(cache / "python"))
        env["PATH"] = os.pathsep.join([str(folder.path / ".venv/bin"), env.get("PATH", os.defpath)])
        env.pop("UV_PROJECT_ENVIRONMENT", None)
        hidden = [self.config.root, self.store.folder.parent]
        shell = Shell(
            folder.path, env, self._sandbox.prefix(Policy(self._read, [folder.path, temporary, cache], hidden, True))
        )
        for command in commands(self.config.evolve.setup):
            if not (done := shell.run(command, min(SETUP_SECONDS, self.budget.seconds_left))).ok:
                raise RatchetError(
                    f"The setup command, `{command}`, {done.ending}.\n{printable(done.output)[-2000:]}".strip()
                )
        built = [name.rstrip("/") for name in folder.git.names("ls-files", "--others", "--directory")]
        own = (name for name in built if "__pycache__" not in name and not (folder.path / name).is_symlink())
        self._lent = {name: folder.path / name for name in own}
        self.store.ignore("/" + re.sub(r"([\\*?\[ ])", r"\\\1", name) for name in self._lent)
        for name in ENVIRONMENTS:
            if name not in self._lent and (self.config.root / name).is_dir():
                self._lent[name] = self.config.root / name
        return folder.path
