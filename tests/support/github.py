"""A stand-in for GitHub. Routes, parameters and fields are held to GitHub's published description of its API."""

import json
import re
import time
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import jsonschema

from support.server import Server

OPERATIONS = json.loads(Path(__file__).with_name("github_api.json").read_text())
TOKEN, PAGE = "token-4821-of-the-job", 2


class GitHub(Server):
    def __init__(self):
        super().__init__()
        self.issues, self.labellers, self.pulls, self.comments = {}, {}, [], []
        self.limited_for = None  # seconds until the rate limit resets; the next request is refused

    def file(self, number, title, by="maintainer", kind="issues", body=""):
        place = {"url": f"{self.url}/repos/o/r/issues/{number}", "html_url": f"{self.url}/o/r/{kind}/{number}"}
        self.issues[number] = {"number": number, "title": title, "body": body, "state": "open", **place}
        self.labellers[number] = by

    def respond(self, http):
        address = urlsplit(http.path)
        if http.headers["Authorization"].split()[-1] != TOKEN:
            return http.answer({"message": "Bad credentials"}, 401)
        if self.limited_for is not None:
            reset, self.limited_for = int(time.time() + self.limited_for), None
            return http.answer(
                {"message": "API rate limit exceeded"}, 403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset}
            )
        for name, operation in OPERATIONS.items():
            pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", operation["route"])
            if match := re.fullmatch(pattern, f"{http.command} {address.path}"):
                return self._perform(http, name, match.groupdict(), dict(parse_qsl(address.query)))
        return http.answer({"message": "Not Found"}, 404)

    def _perform(self, http, name, where, query):
        operation, body, headers = OPERATIONS[name], json.loads(http.raw or "{}"), {}
        if query.keys() - operation["query"] or not jsonschema.Draft4Validator(operation["body"]).is_valid(body):
            return http.answer({"message": "Validation Failed"}, 422)
        if unquote(where.get("username", "")).endswith(("[bot]", "Copilot")):
            return http.answer({"message": f"{unquote(where['username'])} is not a user"}, 404)
        answer = self._answer(name, int(where.get("issue_number", 0)), where, query, body)
        assert all(one.keys() <= set(operation["fields"]) for one in (answer if isinstance(answer, list) else [answer]))
        if isinstance(answer, list):
            page = int(query.get("page", 1))
            if len(answer) > page * PAGE:
                following = f"{self.url}{urlsplit(http.path).path}?{urlencode(query | {'page': page + 1})}"
                headers["Link"] = f'<{following}>; rel="next"'
            answer = answer[(page - 1) * PAGE : page * PAGE]
        return http.answer(answer, operation["status"], headers)

    def _answer(self, name, number, where, query, body):
        match name:
            case "issues/list-for-repo":
                return [
                    one
                    for one in self.issues.values()
                    if one["state"] == query["state"] and query["labels"] == "ratchet"
                ]
            case "issues/list-events":
                return [{"event": "labeled", "label": {"name": "ratchet"}, "actor": {"login": self.labellers[number]}}]
            case "repos/get-collaborator-permission-level":
                return dict.fromkeys(
                    ["permission", "role_name"], "write" if where["username"] == "maintainer" else "read"
                )
            case "issues/create-comment":
                self.comments.append((number, body["body"]))
            case "issues/update":
                self.issues[number] |= body
            case "pulls/list":
                return [{"title": one["title"]} for one in self.pulls if f"o:{one['head']}" == query["head"]]
            case "pulls/create":
                self.pulls.append(body)
        return {"html_url": f"{self.url}/o/r/new"}
