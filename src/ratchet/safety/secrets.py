"""The secrets that Ratchet knows of, and keeping them out of everything that it shows or stores."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ratchet.core import paths
from ratchet.core.errors import RatchetError
from ratchet.core.events import Emit, Event, Replied, Retrying, TextDelta
from ratchet.providers.endpoints import read_dotenv

REDACTED = "[REDACTED]"
SHORTEST = 8
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASS|PWD|CREDENTIALS?|DSN)(_|$)", re.I).search
# Settings rather than secrets: words, numbers, paths, hosts, and addresses with no password or token in them.
_SETTING = re.compile(
    r"[A-Za-z][a-z]*([ _.-][A-Za-z][a-z]*)*|[\d.:,]+|[~.]*/[\w./-]*|\w+://[\w.:-]*(/[\w.-]{0,15})*"
).fullmatch
_SETTING_NAME = re.compile(r"(MODEL|HOST|REGION|ENV|LEVEL|VERSION|NAME|PROVIDER)$").search
_UNFINISHED_WORD = re.compile(r"[!-~]{0,300}")
Redact = Callable[[str], str]


def is_dotenv(name: str) -> bool:
    named = name == ".env" or name.startswith(".env.")
    return named and not name.endswith((".example", ".sample", ".template", ".dist"))


def _is_secret_variable(name: str) -> bool:
    return bool(_SECRET_NAME(name)) and name not in ("PWD", "OLDPWD") and not name.startswith("GIT_CONFIG_KEY")


class Secrets:
    def __init__(self, values: Iterable[str] = (), assignments: Iterable[tuple[str, str]] = ()) -> None:
        self._values = sorted(set(values), key=len, reverse=True)
        self._assignments = set(assignments)

    @classmethod
    def of(cls, root: Path) -> "Secrets":
        """Secret-looking variables of the environment, and what the project's and the user's .env files hold."""
        found = cls()
        found._learn({name: value for name, value in os.environ.items() if _is_secret_variable(name)})
        for file in [paths.home() / ".env", *root.glob(".env*")]:
            found.learn_file(file)
        return found

    def learn_file(self, file: Path) -> None:
        if is_dotenv(file.name):
            with suppress(RatchetError):
                self._learn(read_dotenv(file))

    def _learn(self, variables: Mapping[str, str]) -> None:
        values = set(self._values)
        for name, value in variables.items():
            value, named = value.strip(), bool(_SECRET_NAME(name))
            if value.startswith("/") and os.path.exists(value):
                continue
            passphrase = named and not value.isalpha() and not value.startswith(("/", "~", "."))
            if len(value) >= SHORTEST and (passphrase or not (_SETTING(value) or _SETTING_NAME(name))):
                values |= {value, *(line for line in value.splitlines() if len(line) >= 4 * SHORTEST)}
            elif named and value and "/" not in value:  # "postgres" is a secret only beside its name
                self._assignments.add((name, value))
        self._values = sorted(values, key=len, reverse=True)

    def found_in(self, text: str) -> list[str]:
        return [value for value in self._values if value in text]

    def redact(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, REDACTED)
        for name, value in tuple(self._assignments):
            if name in text:
                text = re.sub(rf"""({re.escape(name)} *= *["']?){re.escape(value)}\b""", rf"\1{REDACTED}", text)
        return text


def redacting(emit: Emit, redact: Redact) -> Emit:
    """Redact every event. Streamed text is passed on in whole words, since a secret may arrive in pieces."""
    pending: dict[str, str] = {}

    def forward(event: Event) -> None:
        if isinstance(event, TextDelta):
            text = pending.get(event.agent, "") + event.text
            unfinished = _UNFINISHED_WORD.match(text[::-1])
            cut = len(text) - (unfinished.end() if unfinished else 0)
            event, pending[event.agent] = replace(event, text=text[:cut]), text[cut:]
        elif isinstance(event, Replied | Retrying) and (rest := pending.pop(event.agent, "")):
            emit(TextDelta(redact(rest), agent=event.agent))
        texts = {name: value for name in event.__struct_fields__ if isinstance(value := getattr(event, name), str)}
        emit(replace(event, **{name: redact(value) for name, value in texts.items()}))

    return forward
