"""A stand-in for GitHub. Routes, parameters and fields are held to GitHub's published descriptions of its APIs."""

import itertools
import json
import re
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import jsonschema

from support import github_graphql
from support.server import Server

OPERATIONS = json.loads(Path(__file__).with_name("github_api.json").read_text())
TOKEN = "token-4821-of-the-job"
WORKFLOW = "github-actions[bot]"
ROLES = {"maintainer": "write", "colleague": "triage"}


def actor(login):
    """GraphQL gives a bot's name without its suffix."""
    is_bot = login.endswith("[bot]") or login == "Copilot"
    return {"__typename": "Bot" if is_bot else "User", "login": login.removesuffix("[bot]")}


class GitHub(Server):
    def __init__(self):
        super().__init__()
        self.issues = {}
        self.pulls = []
        self.comments = []  # those that were posted with the token, as (number, text)
        self.requests = []
        self.viewer = WORKFLOW  # whose token it is
        self.limited_for = None  # seconds until the rate limit resets; the next request is refused
        self.may_read_checks = True
        self.logs = {}  # by job
        self._ids = itertools.count(1)
        self._clock = datetime.now(UTC)

    @property
    def env(self):
        return {"GITHUB_TOKEN": TOKEN, "GITHUB_API_URL": self.url, "GITHUB_REPOSITORY": "o/r"}

    def now(self):
        """No two things happen in the same second."""
        self._clock = max(self._clock, datetime.now(UTC)) + timedelta(seconds=1)
        return self._clock.strftime("%Y-%m-%dT%H:%M:%SZ")

    def __getitem__(self, number):
        return self.issues.get(number) or next(pull for pull in self.pulls if pull["number"] == number)

    # What people do.

    def file(self, number, title, by="maintainer", body="", filer="filer"):
        """`by` sets the label."""
        issue = self._thread("Issue", number) | {"title": title, "body": body, "author": actor(filer)}
        self.issues[number] = issue | {"editor": None, "lastEditedAt": None, "userContentEdits": []}
        self.label(number, by)

    def label(self, number, by="maintainer"):
        self._event(number, "LabeledEvent", by, label={"name": "ratchet"})

    def edit(self, number, body, by):
        edit = {"__typename": "UserContentEdit", "editedAt": self.now(), "editor": actor(by)}
        self[number]["userContentEdits"].insert(0, edit)
        self[number].update(body=body, lastEditedAt=edit["editedAt"], editor=edit["editor"])

    def rename(self, number, title, by):
        self[number]["title"] = title
        self._event(number, "RenamedTitleEvent", by)

    def comment(self, number, body, by="maintainer"):
        self[number]["comments"].append(comment := self._comment("IssueComment", body, by))
        return comment

    def review(self, number, body="", by="maintainer", state="COMMENTED", lines=()):
        """Each of `lines` is (path, line, text)."""
        comments = [
            self._comment("PullRequestReviewComment", text, by)
            | {"path": path, "line": line, "originalLine": line, "diffHunk": "@@ -1 +1 @@\n+    the line"}
            for path, line, text in lines
        ]
        review = self._comment("PullRequestReview", body, by) | {"state": state, "comments": comments}
        self[number]["all reviews"].append(review | {"submittedAt": self.now()})

    def check(self, number, name, conclusion="FAILURE", error="", log=None):
        job = next(self._ids)
        if log:
            self.logs[job] = log
        place = {"annotationLevel": "FAILURE", "path": "calc.py", "location": {"start": {"line": 2}}}
        annotations = [{"__typename": "CheckAnnotation", "message": error, **place}] if error else []
        run = {"name": name, "conclusion": conclusion, "title": None, "summary": None, "annotations": annotations}
        run |= {"detailsUrl": f"{self.url}/o/r/actions/runs/1/job/{job}"}
        run |= {"startedAt": self.now(), "completedAt": self.now()}
        self[number]["checks"].append({"__typename": "CheckRun", **run})

    def status(self, number, context, state, description=None):
        status = {"__typename": "StatusContext", "context": context, "state": state, "description": description}
        self[number]["checks"].append(status)

    def close(self, number, by="maintainer", merged=False):
        event = self._event(number, "ClosedEvent", by)
        self[number].update(state="closed", closed_at=event["createdAt"])
        if merged:
            self[number]["merged_at"] = event["createdAt"]

    def reopen(self, number, by="maintainer"):
        self._event(number, "ReopenedEvent", by)
        self[number].update(state="open", closed_at=None)

    def open_pull(self, **fields):
        number = 101 + len(self.pulls)
        pull = self._thread("PullRequest", number) | {"merged_at": None, "all reviews": [], "checks": []} | fields
        pull["reviews"] = lambda states, last: [one for one in pull["all reviews"] if one["state"] in states]
        pull["statusCheckRollup"] = lambda: self._rollup(pull["checks"])
        self.pulls.append(pull)
        return pull

    def _thread(self, kind, number):
        events = []

        def timeline(itemTypes, last):
            kinds = [name.title().replace("_", "") for name in itemTypes]
            return [event for event in events if event["__typename"] in kinds]

        state = {"__typename": kind, "number": number, "state": "open", "closed_at": None}
        return state | {"comments": [], "events": events, "timelineItems": timeline}

    def _event(self, number, kind, by, **fields):
        event = {"__typename": kind, "createdAt": self.now(), "actor": actor(by), **fields}
        self[number]["events"].append(event)
        return event

    def _comment(self, kind, body, by):
        return {
            "__typename": kind,
            "id": f"C_{next(self._ids)}",
            "body": body,
            "createdAt": self.now(),
            "lastEditedAt": None,
            "isMinimized": False,
            "viewerDidAuthor": lambda: by == self.viewer,
            "authorAssociation": "COLLABORATOR" if by in ("maintainer", "reader") else "NONE",
            "author": actor(by),
        }

    def _rollup(self, checks):
        if not self.may_read_checks:
            raise PermissionError("Resource not accessible by integration")
        return {"contexts": checks} if checks else None

    # The API.

    def respond(self, http):
        address = urlsplit(http.path)
        route = f"{http.command} {address.path}"
        self.requests.append(route)
        if signed := re.fullmatch(r"GET /signed/(\d+)", route):
            assert "Authorization" not in http.headers
            return http.answer(self.logs[int(signed[1])].encode(), kind="text/plain")
        if http.headers["Authorization"].split()[-1] != TOKEN:
            return http.answer({"message": "Bad credentials"}, 401)
        if self.limited_for is not None:
            headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time() + self.limited_for)}
            self.limited_for = None
            return http.answer({"message": "API rate limit exceeded"}, 403, headers)
        if route == "POST /graphql":
            return http.answer(self._graphql(**json.loads(http.raw)))
        for name, operation in OPERATIONS.items():
            if match := re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", operation["route"]), route):
                return self._perform(http, name, match.groupdict(), dict(parse_qsl(address.query)))
        return http.answer({"message": "Not Found"}, 404)

    def _graphql(self, query, variables):
        def issues(labels, states, **paging):
            return [one for one in self.issues.values() if one["state"].upper() == states and labels == ["ratchet"]]

        repository = {
            "issues": issues,
            "issue": lambda number: self[number],
            "pullRequest": lambda number: self[number],
        }
        try:
            return {"data": github_graphql.execute(query, variables, {"repository": lambda owner, name: repository})}
        except PermissionError as error:
            return {"data": None, "errors": [{"type": "FORBIDDEN", "message": str(error)}]}

    def _perform(self, http, name, where, query):
        operation = OPERATIONS[name]
        body = json.loads(http.raw or "{}")
        if query.keys() - operation["query"] or not jsonschema.Draft4Validator(operation["body"]).is_valid(body):
            return http.answer({"message": "Validation Failed"}, 422)
        if unquote(where.get("username", "")).endswith(("[bot]", "Copilot")):
            return http.answer({"message": f"{unquote(where['username'])} is not a user"}, 404)
        if name == "actions/download-job-logs-for-workflow-run":
            if int(where["job_id"]) not in self.logs:
                return http.answer({"message": "Gone"}, 410)
            return http.answer(b"", operation["status"], {"Location": f"{self.url}/signed/{where['job_id']}"})
        answer = self._answer(name, where, query, body)
        assert all(one.keys() <= set(operation["fields"]) for one in (answer if isinstance(answer, list) else [answer]))
        return http.answer(answer, operation["status"])

    def _answer(self, name, where, query, body):
        number = int(where.get("issue_number") or where.get("pull_number") or 0)
        match name:
            case "repos/get-collaborator-permission-level":
                role = ROLES.get(where["username"], "read")
                return {"permission": role.replace("triage", "read"), "role_name": role}
            case "issues/create-comment":
                self.comment(number, body["body"], by=self.viewer)
                self.comments.append((number, body["body"]))
            case "issues/update" | "pulls/update":
                self[number].update(body)
            case "pulls/list":
                of_branch = [one for one in reversed(self.pulls) if f"o:{one['head']}" == query["head"]]
                return [self._summary(one) for one in of_branch if query["state"] in ("all", one["state"])]
            case "pulls/create":
                return self._summary(self.open_pull(**body))
        return {}

    def _summary(self, pull):
        number = pull["number"]
        places = {"url": f"{self.url}/repos/o/r/pulls/{number}", "html_url": f"{self.url}/o/r/pull/{number}"}
        return places | {name: pull[name] for name in ("number", "state", "closed_at", "merged_at")}
