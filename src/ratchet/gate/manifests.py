"""Telling an edit of a package's description from one that installs or judges something."""

import ast
import configparser
import json
import posixpath
import tomllib
from collections.abc import Callable
from typing import Any

_DESCRIBING = (
    "version description readme license license-files license-file licenses authors author author_email maintainers"
    " maintainer maintainer_email contributors keywords categories classifiers urls url project_urls homepage"
    " repository documentation bugs funding long_description long_description_content_type license_files"
)
_LITERAL = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Load)


def _ini(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}


def _setup_script(text: str) -> dict[str, Any]:
    """What it says of the package in plain literals, apart from the rest of its code."""
    module = ast.parse(text)
    described: dict[str | None, str] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"):
            literal = [one for one in node.keywords if all(isinstance(part, _LITERAL) for part in ast.walk(one.value))]
            described |= {one.arg: ast.dump(one.value) for one in literal}
            node.keywords = [one for one in node.keywords if one not in literal]
    return {"metadata": described, "code": ast.dump(module)}


# How each manifest is read, and the tables in it that describe the package.
_FORMATS: dict[str, tuple[Callable[[str], Any], list[tuple[str, ...]]]] = {
    "pyproject.toml": (tomllib.loads, [("project",), ("tool", "poetry")]),
    "Cargo.toml": (tomllib.loads, [("package",), ("workspace", "package")]),
    "package.json": (json.loads, [()]),
    "setup.cfg": (_ini, [("metadata",)]),
    "setup.py": (_setup_script, [("metadata",)]),
}


def only_describes(path: str, old: str, new: str) -> bool:
    """Whether no more than metadata, comments or layout differ."""
    if not (known := _FORMATS.get(posixpath.basename(path))) or not old or not new:
        return False
    parse, tables = known
    try:
        return bool(_without_description(parse(old), tables) == _without_description(parse(new), tables))
    except (ValueError, SyntaxError, configparser.Error, RecursionError):
        return False


def _without_description(manifest: Any, tables: list[tuple[str, ...]]) -> Any:
    for keys in tables:
        table = manifest
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        if isinstance(table, dict):
            for name in _DESCRIBING.split():
                table.pop(name, None)
    return manifest
