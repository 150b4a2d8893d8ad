"""Enough GraphQL for the stand-in: it gives the fields that a query names, and only those that GitHub's schema has."""

import json
import re
from collections import deque
from pathlib import Path

FIELDS = json.loads(Path(__file__).with_name("github_graphql.json").read_text())
PAGE = 2  # whatever was asked for, so that a few comments need paging


def execute(query, variables, root):
    declared = set(re.findall(r"\$(\w+):", query))
    assert declared == set(re.findall(r": \[?\$(\w+)", query)), "GitHub refuses unused and undeclared variables"
    tokens = deque(re.findall(r"\([^)]*\)|\.\.\. on \w+|\w+|[{}]", query[query.index("{") :]))
    return _select(root, _selection(tokens, variables))


def _selection(tokens, variables):
    """A list of (name, arguments, selection)."""
    fields = []
    tokens.popleft()
    while (name := tokens.popleft()) != "}":
        arguments = _arguments(tokens.popleft(), variables) if tokens[0].startswith("(") else {}
        fields.append((name, arguments, _selection(tokens, variables) if tokens[0] == "{" else None))
    return fields


def _arguments(text, variables):
    def value(word):
        if word.startswith("["):
            return [value(inner) for inner in word[1:-1].split(", ")]
        return variables[word[1:]] if word.startswith("$") else word

    return {name: value(word) for name, word in re.findall(r"(\w+): (\[.*?\]|\{.*?\}|\$?\w+)", text)}


def _select(node, selection):
    if node is None or selection is None:
        return node
    if isinstance(node, list):
        return [_select(one, selection) for one in node]
    answer = {}
    kind = node.get("__typename")
    for name, arguments, inner in selection:
        if name.startswith("... on "):
            answer |= _select(node, inner) if name == f"... on {kind}" else {}
            continue
        assert name == "__typename" or name in FIELDS.get(kind, node), f"{kind} has no field {name}"
        value = node[name](**arguments) if callable(node[name]) else node[name]
        if isinstance(value, list) and name != "nodes":
            value = _connection(value, arguments, paged=any(field[0] == "pageInfo" for field in inner))
        answer[name] = _select(value, inner)
    return answer


def _connection(nodes, arguments, paged):
    size = int(arguments.get("first") or arguments["last"])
    assert size <= 100
    if "last" in arguments:
        return {"nodes": nodes[-size:]}
    start = int(arguments.get("after") or 0)
    end = start + (PAGE if paged else size)
    return {"nodes": nodes[start:end], "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": str(end)}}
