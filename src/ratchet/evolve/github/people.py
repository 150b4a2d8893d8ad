"""Who is a maintainer. Only the repository's permissions say so."""

from dataclasses import dataclass, field
from urllib.parse import quote

import msgspec

from ratchet.core.errors import RatchetError
from ratchet.evolve.github.connection import Data, Hosted

ACTOR = "{ __typename login }"
ROLES = ("admin", "maintain", "write", "triage")
MAX_PASSERS_BY = 100


class Actor(Data, frozen=True):
    kind: str = msgspec.field(name="__typename")
    login: str


class CrowdError(RatchetError):
    """So many have commented that reading on would take too many requests."""


@dataclass
class Maintainers:
    hosted: Hosted
    _known: dict[str, bool] = field(default_factory=dict)
    _passers_by: int = 0

    def include(self, actor: Actor | None, passer_by: bool = False) -> bool:
        """A bot never counts, even if a person has its name. `actor` is None for an account that is gone.

        Each account costs a request, so those that anyone could bring along are limited in number.
        """
        if not actor or actor.kind == "Bot":
            return False
        if actor.login not in self._known:
            if passer_by:
                self._count_passer_by()
            self._known[actor.login] = self._has_rights(actor.login)
        return self._known[actor.login]

    def _count_passer_by(self) -> None:
        self._passers_by += 1
        if self._passers_by > MAX_PASSERS_BY:
            raise CrowdError(f"the rights of only {MAX_PASSERS_BY} outside commenters are looked up in a cycle")

    def _has_rights(self, login: str) -> bool:
        from github import GithubException

        url = f"{self.hosted.rest.url}/collaborators/{quote(login)}/permission"
        try:
            _, answer = self.hosted.rest.requester.requestJsonAndCheck("GET", url)
        except GithubException as error:
            if error.status == 404:  # not a user
                return False
            raise
        return answer.get("role_name") in ROLES or answer.get("permission") in ROLES
