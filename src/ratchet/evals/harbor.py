"""Runs Ratchet under Harbor: `--agent ratchet.evals.harbor:Ratchet --agent-kwarg source=WHEEL_OR_GIT_URL`."""

import json
import shlex
from pathlib import Path
from typing import Any

from harbor.agents.installed.base import BaseInstalledAgent
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext

from ratchet.providers.endpoints import KEY_VARIABLES

PROGRAM = '"$HOME/.local/bin/ratchet"'


class Ratchet(BaseInstalledAgent):  # type: ignore[misc,unused-ignore]
    def __init__(self, *args: Any, source: str, flags: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._source, self._flags = source, flags

    @staticmethod
    def name() -> str:
        return "ratchet"

    def get_version_command(self) -> str:
        return f"{PROGRAM} --version | cut -d' ' -f2"

    async def install(self, environment: BaseEnvironment) -> None:
        source = self._source
        if Path(source).is_file():
            await environment.upload_file(source, source := f"/tmp/{Path(source).name}")
        await self.ensure_system_dependencies(environment, ("curl", "git"))
        get_uv = "command -v uv || curl -LsSf https://astral.sh/uv/install.sh | sh"
        install = f'PATH="$HOME/.local/bin:$PATH" uv tool install --python ">=3.11" {shlex.quote(source)}'
        await self.exec_as_agent(environment, f"({get_uv}) && {install}")

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        """The task's container is the sandbox. A limit is a result to be graded; only an error fails the trial."""
        model = [f"--model={self.model_name.replace('/', ':', 1)}"] if self.model_name else []
        words = shlex.join([f"--print={instruction}", "--yolo", "--json", *model, *shlex.split(self._flags)])
        names = (*KEY_VARIABLES, "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL")
        done = await environment.exec(
            f"{PROGRAM} {words}", env={n: value for n in names if (value := self._get_env(n))}
        )
        (self.logs_dir / "ratchet.jsonl").write_text(done.stdout or "")
        results = [line for line in (done.stdout or "").split("\n") if line.startswith('{"type":"result"')]
        if not results:
            raise RuntimeError(f"Ratchet gave no result: {done.stderr or done.stdout}")
        result = json.loads(results[-1])
        usage = result["usage"]
        context.n_input_tokens, context.n_output_tokens = usage["input_tokens"], usage["output_tokens"]
        context.n_cache_tokens, context.cost_usd = usage["cache_read_tokens"], usage["cost"] or None
        if result["status"] == "error":
            raise RuntimeError(result["reason"])
