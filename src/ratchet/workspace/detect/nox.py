"""nox's sessions, as far as they are written in literals."""

import ast
import shlex

from ratchet.workspace.detect import commands
from ratchet.workspace.detect.commands import UNKNOWN, Job
from ratchet.workspace.detect.sources import Sources

PREFIXES = {"install": ["pip", "install"], "run": [], "run_install": []}


def sessions(sources: Sources) -> dict[str, Job]:
    functions = (node for node in sources.python("noxfile.py").body if isinstance(node, ast.FunctionDef))
    return {function.name: _job(function) for function in functions if function.decorator_list}


def _job(function: ast.FunctionDef) -> Job:
    lines = []
    for call in ast.walk(function):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr in PREFIXES:
            words = [_word(argument) for argument in call.args if not isinstance(argument, ast.Starred)]
            lines.append(shlex.join([*PREFIXES[call.func.attr], *words]))
    return commands.parse("\n".join(lines))


def _word(argument: ast.expr) -> str:
    return str(argument.value) if isinstance(argument, ast.Constant) else UNKNOWN
