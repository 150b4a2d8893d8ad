"""The one place that wires an agent together. `Session` is the Python API."""

import math
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

import msgspec

from ratchet import config as configuration
from ratchet.config import Config
from ratchet.context import conversations, guides, project, prompt, skills, subagents
from ratchet.context.after_edits import tests_after_edits
from ratchet.context.compaction import Compaction
from ratchet.context.memory import Memory
from ratchet.context.mentions import Mentions
from ratchet.context.standing import Standing
from ratchet.core.advisors import budget_warnings
from ratchet.core.budget import Budget
from ratchet.core.errors import RatchetError
from ratchet.core.events import Emit, Event, Notice, Result, ignore
from ratchet.core.history import History
from ratchet.core.loop import Agent
from ratchet.core.protocols import Advisor, Approve, Compactor, Provider
from ratchet.core.tool import Tool, tool
from ratchet.core.toolbox import Guard, Toolbox
from ratchet.providers.fallback import connect
from ratchet.safety.backups import Backups
from ratchet.safety.discards import KeepDiscarded
from ratchet.safety.hooks import Hooks
from ratchet.safety.permissions import Permissions
from ratchet.safety.secrets import Secrets, redacting
from ratchet.safety.shell import Shell, user_environment
from ratchet.tools import mcp_servers
from ratchet.tools.commands import command_tools
from ratchet.tools.delegate import delegation_tool
from ratchet.tools.files import Files
from ratchet.tools.freshness import Freshness
from ratchet.tools.search import Search
from ratchet.tools.web import Web

DEFAULT_STEPS, SUBAGENT_STEPS = 200, 60


def assemble(
    provider: Provider,
    system: str,
    tools: Iterable[Tool],
    guards: Sequence[Guard],
    budget: Budget,
    secrets: Secrets,
    emit: Emit,
    advisors: Sequence[Advisor] = (),
    compactor: Compactor | None = None,
) -> Agent:
    """Every agent is this: the REPL's, a headless run's, a subagent, and the cycle's author and reviewer."""
    compactor = compactor or Compaction(provider, provider, emit)
    toolbox, history = Toolbox(tools, guards, emit), History(redact=secrets.redact)
    return Agent(provider, secrets.redact(system), toolbox, history, budget, compactor, emit, advisors)


def workspace_tools(
    shell: Shell,
    secrets: Secrets,
    budget: Budget,
    background: bool = False,
    keep: Callable[[Path], None] | None = None,
) -> list[Tool]:
    commands = command_tools(shell, lambda: budget.seconds_left, background)
    return [*Files(shell.cwd, secrets, keep).tools(), *Search(shell, secrets).tools(), *commands]


def speaking_as(name: str, emit: Emit) -> Emit:
    def forward(event: Event) -> None:
        emit(msgspec.structs.replace(event, agent=event.agent or name))

    return forward


class Session:
    """An everyday agent in one project, with a conversation that goes on from one `run` to the next."""

    def __init__(
        self,
        project: Config | Path | str = ".",
        *,
        tools: Iterable[Callable[..., Any] | Tool] = (),
        on_event: Emit = ignore,
        approve: Approve | None = None,
        yolo: bool = False,
        plan: bool = False,
        system: str = "",
        mcp: Sequence[Path | str] = (),
        save: bool = True,
        provider: Provider | None = None,
        **settings: Any,
    ) -> None:
        """`settings` are the keys of [agent]. Plain functions in `tools` run unasked; a Tool states its own effect."""
        self.config = config = project if isinstance(project, Config) else configuration.load(Path(project), settings)
        self.root, options = config.root, config.agent
        self.secrets = Secrets.of(self.root)
        self.emit = redacting(on_event, self.secrets.redact)
        self.log: conversations.Log | None = None
        self._save, self._closing, self._warned = save, ExitStack(), set[str]()
        provider = provider or connect(config)
        if config.ignored:
            self.warn(f"ratchet.toml sets {', '.join(config.ignored)}, which is ignored until you run `ratchet trust`.")
        self.budget = Budget(
            options.max_steps or DEFAULT_STEPS,
            (options.max_minutes or math.inf) * 60,
            options.max_tokens or math.inf,
            options.max_cost or math.inf,
        )
        custom = [(one, False) if isinstance(one, Tool) else (tool(one), True) for one in tools]
        self.permissions = Permissions(self.root, options.allow, options.deny, yolo, plan, options.sandbox, approve)
        self.permissions.grant_tools(one.name for one, unasked in custom if unasked)
        self.shell = self._sandboxed_shell() if options.sandbox else Shell(self.root, user_environment())
        self._closing.callback(self.shell.close)
        self.skills = {n: s for n, s in skills.discover(self.root, self.warn).items() if n not in skills.FOR_CYCLES}
        self.subagents = subagents.discover(self.root, self.warn)
        self.mcp_tools, self.mcp_failures = self._connect_mcp(list(map(Path, mcp)))
        self._rules = guides.rules(self.root, self.warn)
        self._layers = prompt.everyday(self.root, self.skills, system, self.warn)
        if options.sandbox:
            self._layers.append(("sandbox", prompt.SANDBOXED))
        self._freshness = Freshness(self.root)
        backups = Backups(self.root, self._tell)
        self._tools = [
            *workspace_tools(self.shell, self.secrets, self.budget, background=True, keep=backups.keep),
            *Web().tools(),
            *Memory(config, self.secrets.redact, self.warn, lambda: self.log.path if self.log else None).tools(),
            skills.skill_tool(self.skills),
            *(one for offered in self.mcp_tools.values() for one in offered),
            *(one for one, _ in custom),
        ]
        self.hooks = Hooks(options.hooks, Shell(self.root, user_environment()))
        self._closing.callback(self.hooks.shell.close)
        self.guards: list[Guard] = [self.hooks, KeepDiscarded(self.root, self.warn)]  # subagents have these too
        self._summariser = connect(config, options.summary_model) if options.summary_model else None
        self.agent = self._main_agent(provider)
        self.open()

    def run(self, task: str) -> Result:
        """One turn. A limit, an error or Ctrl-C is reported in the result's `status`, not raised."""
        self.budget.begin_turn()
        self.secrets.refresh()
        # Freshness follows the hooks, so that what a formatter among them does counts as the model's own edit.
        self.agent.toolbox.guards = [self.permissions, *self.guards, self._freshness, self._standing]
        self.agent.advisors = [*self._advisors, budget_warnings(self.budget, "Finish what matters most, then answer.")]
        return self.agent.run(task)

    def with_mentions(self, text: str) -> str:
        """The text with the project's files that it names as @file, @file:1-5 or @folder/."""
        files = Files(self.root, self.secrets)
        return Mentions(files, self.shell, shown=self._freshness.was_shown, warn=self._tell).attach(text)

    def open(self, conversation: Path | None = None) -> None:
        """Go on with a saved conversation, or begin a new one."""
        past = conversations.read(conversation, self.warn) if conversation and conversation.exists() else []
        saved_at = conversation.stat().st_mtime if conversation and past else 0
        if not (self.log and self.log.path == conversation):
            log = (
                conversations.Log(conversation or conversations.fresh(self.root), self.secrets) if self._save else None
            )
            if self.log:
                self.log.close()
            self.log = log
        self.agent.history = History(past, self.secrets.redact, self.log.append if self.log else None)
        self._freshness.resume(self.agent.history.messages, saved_at)

    def use_model(self, name: str) -> None:
        self.agent.provider = self.compaction.provider = provider = connect(self.config, name)
        self.compaction.summariser = self._summariser or provider

    def cancel(self) -> None:
        """From another thread: end the running command, and the turn before its next step."""
        self.budget.cancelled = True
        self.shell.close()

    def warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._tell(text)

    def _tell(self, text: str) -> None:
        self.emit(Notice(text))

    def close(self) -> None:
        if self.log:
            self.log.close()
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _main_agent(self, provider: Provider) -> Agent:
        self._advisors: list[Advisor] = [self.hooks.at_stop]
        if self.config.agent.test_after_edits:
            from ratchet import runners

            own = runners.readable(self.config.evolve.test) if self.config.trusted else ""
            if not (command := own or project.detect(self.root).test):
                raise RatchetError("No test command was detected. Set `test` under [evolve], and run `ratchet trust`.")
            self._advisors.insert(0, tests_after_edits(self.shell, command, self.config.evolve.test_timeout, self.emit))
        delegate = delegation_tool({name: one.description for name, one in self.subagents.items()}, self._spawn)
        system = prompt.join([("", prompt.EVERYDAY), *self._layers])
        self.compaction = Compaction(provider, self._summariser or provider, self.emit)
        self._standing = Standing(self.compaction, self.root, self._rules, lambda: self.permissions.plan)
        tools = [*self._tools, delegate]
        return assemble(provider, system, tools, [], self.budget, self.secrets, self.emit, compactor=self._standing)

    def _spawn(self, name: str, task: str) -> Result:
        kind = self.subagents[name]
        permissions = replace(self.permissions, plan=self.permissions.plan or kind.read_only)
        tools = [one for one in self._tools if any(fnmatchcase(one.name, glob) for glob in kind.tools or ["*"])]
        budget = Budget(min(SUBAGENT_STEPS, max(1, self.budget.max_steps - self.budget.steps)), parent=self.budget)
        provider = connect(self.config, kind.model) if kind.model else self.agent.provider
        emit = speaking_as(name, self.emit)
        compaction = Compaction(provider, self._summariser or provider, emit)
        standing = Standing(compaction, self.root, self._rules, lambda: False)
        agent = assemble(
            provider,
            prompt.join([("", kind.prompt), *self._layers]),
            [one for one in tools if not (permissions.plan and one.effect in ("write", "external"))],
            [permissions, *self.guards, Freshness(self.root), standing],
            budget,
            self.secrets,
            emit,
            [budget_warnings(budget, "Finish up, and report.")],
            standing,
        )
        try:
            return agent.run(task)
        finally:
            self.budget.steps += budget.steps

    def _sandboxed_shell(self) -> Shell:
        from ratchet.safety.sandbox.project import project_shell

        temporary = Path(self._closing.enter_context(tempfile.TemporaryDirectory(prefix="ratchet-")))
        return project_shell(self.root, temporary, self.config.agent.sandbox_read, self.warn)

    def _connect_mcp(self, files: Sequence[Path]) -> tuple[dict[str, list[Tool]], dict[str, str]]:
        if not (servers := mcp_servers.configured(self.config, files, self.warn)):
            return {}, {}
        from ratchet.tools.mcp import Connections

        connections = Connections(servers, self.root, self.warn)
        self._closing.callback(connections.close)
        return connections.tools, connections.failures
