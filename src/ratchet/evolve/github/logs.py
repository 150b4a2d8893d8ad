"""What a job of GitHub Actions printed before it failed. Its check alone says little more than an exit code."""

import re
from collections import deque
from collections.abc import Iterable
from itertools import islice

from ratchet.evolve.github.connection import Hosted

LAST_LINES = 40
MAX_LINES = 500_000
TIMEOUT = 30
_JOB = re.compile(r"/actions/runs/\d+/job/(\d+)")
_TIME = re.compile(r"^\ufeff?\d{4}-\S+Z ")
_FAILED_STEP = "##[error]Process completed"


def ending(hosted: Hosted, details_url: str) -> str:
    """Empty if the check is another service's, or its log has expired, or the token may not read it."""
    import httpx2
    from github import GithubException

    if not (job := _JOB.search(details_url)):
        return ""
    try:
        headers, _ = hosted.rest.requester.requestBlobAndCheck("GET", f"{hosted.rest.url}/actions/jobs/{job[1]}/logs")
        # The link is signed and leads to another host, so the token does not go along.
        with httpx2.stream("GET", headers["location"], timeout=TIMEOUT) as response:
            return _up_to_the_failure(response.raise_for_status().iter_lines())
    except (GithubException, httpx2.HTTPError):
        return ""


def _up_to_the_failure(lines: Iterable[str]) -> str:
    """After it comes only the runner's cleaning up."""
    last: deque[str] = deque(maxlen=LAST_LINES)
    for line in islice(lines, MAX_LINES):
        last.append(_TIME.sub("", line))
        if last[-1].startswith(_FAILED_STEP):
            break
    return "\n".join(last)
