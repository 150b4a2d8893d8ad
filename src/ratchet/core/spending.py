"""Money, written down under the user's home as it is spent, so that no way of ending can lose count of it."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from ratchet.core import paths
from ratchet.core.errors import LimitReached, Stop

Dollars = Annotated[float, Meta(ge=0)]
FILE_SIZE = 256


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def this_month() -> str:
    return _now()[:7]


class Charge(Struct, frozen=True, kw_only=True):
    """What one cycle, job or message has spent, or has reserved."""

    id: Annotated[str, Meta(pattern=r"^[0-9a-f]{12}\Z")] = msgspec.field(default_factory=lambda: os.urandom(6).hex())
    time: Annotated[str, Meta(pattern=r"^\d{4}-\d\d-", max_length=40)] = msgspec.field(default_factory=_now)
    spend: Dollars = 0
    final: bool = False
    reserved: Dollars = 0  # its share of a reservation that another job made

    @property
    def month(self) -> str:
        return self.time[:7]

    def settled(self, spend: float) -> "Charge":
        return replace(self, spend=spend, final=True)


def latest(charges: Iterable[Charge]) -> dict[str, Charge]:
    """One charge for each id: its final figure, or else the highest."""
    return {charge.id: charge for charge in sorted(charges, key=lambda charge: (charge.final, charge.spend))}


def parse(lines: Iterable[bytes]) -> list[Charge]:
    charges = []
    for line in lines:
        with suppress(ValueError):
            charges.append(msgspec.json.decode(line, type=Charge))
    return charges


def write(file: Path, charge: Charge) -> None:
    """In place and at one size, so that every write after the first succeeds on a full disk too."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as opened:
            opened.write(msgspec.json.encode(charge).ljust(FILE_SIZE))
    except OSError as error:
        raise Stop(f"Nothing more is spent, because it cannot be counted in {file.parent}: {error.strerror}.") from None


@dataclass(frozen=True)
class Account:
    """The charges that count against one monthly cap. Accounts that share a name share their charges."""

    names: Sequence[str]

    def charges(self) -> list[Charge]:
        """This month's."""
        folders = [paths.home() / "spend" / name / this_month() for name in self.names]
        return list(latest(parse(file.read_bytes() for folder in folders for file in folder.glob("*.json"))).values())

    def write(self, charge: Charge) -> None:
        for name in self.names:
            file = paths.home() / "spend" / name / charge.month / f"{charge.id}.json"
            if not file.parent.exists():  # a new month: keep only the last
                for old in sorted(paths.private_folder("spend", name).iterdir())[:-1]:
                    if old.name < this_month():
                        shutil.rmtree(old, ignore_errors=True)
            write(file, charge)


@dataclass
class Tab:
    """A budget's meter: it keeps one charge up to date, and stops the spending at the monthly cap."""

    account: Account
    cap: float
    spent_by_others: Callable[[], float]  # asked before each request, since they may be running now
    charge: Charge = field(default_factory=Charge)
    copy: Path | None = None

    def record(self, spend: float) -> None:
        self.charge = replace(self.charge, spend=max(0, spend))
        self._write()

    def check(self) -> None:
        if self.spent_by_others() + self.charge.spend >= self.cap:
            raise LimitReached(f"The monthly cap of ${self.cap:.2f} was reached.")

    def close(self) -> None:
        self.charge = self.charge.settled(self.charge.spend)
        self._write()

    def _write(self) -> None:
        self.account.write(self.charge)
        if self.copy:
            write(self.copy, self.charge)
