"""Writes tests/support/github_api.json: the shapes of the GitHub calls that Ratchet makes.

Usage: python scripts/github_api.py api.github.com.deref.json
That file is GitHub's own description of its REST API (MIT licence), from the npm package @octokit/openapi.
"""

import json
import sys
from pathlib import Path

USED = (
    "issues/list-for-repo issues/list-events issues/create-comment issues/update "
    "pulls/list pulls/create repos/get-collaborator-permission-level"
)


def shape(schema):
    """Types, names and choices, without prose."""
    kept = {key: schema[key] for key in ("type", "enum", "required") if key in schema}
    return kept | (
        {"properties": {n: shape(s) for n, s in schema["properties"].items()}} if "properties" in schema else {}
    )


def fields(schema):
    alternatives = [schema.get("items", {}), *schema.get("anyOf", ())]
    return {*schema.get("properties", ()), *(name for one in alternatives if one for name in fields(one))}


def operations(description):
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            if operation["operationId"] in USED.split():
                status = min(operation["responses"])
                body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
                yield (
                    operation["operationId"],
                    {
                        "route": f"{method.upper()} {path}",
                        "query": [one["name"] for one in operation["parameters"] if one["in"] == "query"],
                        "body": shape(body),
                        "status": int(status),
                        "fields": sorted(
                            fields(operation["responses"][status]["content"]["application/json"]["schema"])
                        ),
                    },
                )


if __name__ == "__main__":
    found = operations(json.loads(Path(sys.argv[1]).read_text()))
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(operation)}" for name, operation in found)
    (Path(__file__).parent.parent / "tests/support/github_api.json").write_text(f"{{\n{lines}\n}}\n")
