"""The reviewer's tools, and the copies behind them: one to read, and one each to run the new code and the old."""

from typing import Literal

from ratchet.core.text import printable
from ratchet.core.tool import Arguments, Output, Tool, tool
from ratchet.core.toolbox import Guard
from ratchet.gate.diff import Diff
from ratchet.tools import commands
from ratchet.tools.files import Files
from ratchet.tools.search import Search
from ratchet.workspace.workspaces import Copy, SetupFailed, Workspaces

Version = Literal["new", "old"]


class Copies(Guard):
    """Copies take turns at one path. As the first guard, this puts the proposed files there before each read."""

    def __init__(self, workspaces: Workspaces, diff: Diff) -> None:
        self._workspaces = workspaces
        self._secrets = diff.secrets
        self._trees = {"new": diff.tree, "old": diff.base}
        self._proposed = workspaces.for_reading(diff.tree)
        self._built: dict[Version, Copy | SetupFailed] = {}

    def tools(self) -> list[Tool]:
        shell = self._proposed.shell
        return [
            tool(Files(shell.cwd, self._secrets).read_file, "read"),
            *Search(shell, self._secrets).tools(),
            tool(self.execute_command, "command"),
        ]

    def before(self, tool: Tool, arguments: Arguments) -> None:
        if tool.effect == "read":
            self._proposed.show()

    def execute_command(
        self, command: str, timeout: float = commands.DEFAULT_TIMEOUT, code: Literal["new", "old", "both"] = "new"
    ) -> Output:
        """Run a bash command, without network or stdin, in a built copy of the project that is thrown away. code
        picks the copy: with the change (new), without it and its tests (old), or each in turn. What you write stays
        in that copy, and only commands see it. timeout is in seconds."""
        if code != "both":
            return self._run(code, command, timeout)
        old = self._run("old", command, timeout)
        new = self._run("new", command, timeout)
        return Output(f"{_headed('Old code', old)}\n\n{_headed('New code', new)}", failed=new.failed)

    def _run(self, version: Version, command: str, timeout: float) -> Output:
        copy = self._copy(version)
        if isinstance(copy, SetupFailed):
            printed = printable(copy.done.output)[-2500:].strip()
            problem = f"Not run: the {version} code cannot be built here, so judge it by reading. {copy}"
            return Output(f"{problem}\n{printed}", failed=True)
        copy.show()
        try:
            # A command that hangs must leave time for the verdict.
            return commands.execute(copy.shell, command, timeout, self._workspaces.budget.seconds_left / 2)
        finally:
            copy.shell.close()  # what it left running would find another copy at this path

    def _copy(self, version: Version) -> Copy | SetupFailed:
        """Built when first needed, and only once."""
        if version not in self._built:
            try:
                self._built[version] = self._workspaces.copy(self._trees[version], f"review-{version}")
            except SetupFailed as failure:
                self._built[version] = failure
        return self._built[version]


def _headed(heading: str, output: Output) -> str:
    return f"[{heading}]\n{output.text.rstrip() or '(no output)'}"
