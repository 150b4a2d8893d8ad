"""The second job. It believes as little of the first as it can, and runs none of the candidate's code."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ratchet.config import Config
from ratchet.core.errors import RatchetError
from ratchet.core.events import Emit, Notice
from ratchet.evolve import github, handover, outcome
from ratchet.evolve.gate.case import Diff
from ratchet.evolve.gate.stages import STATIC
from ratchet.evolve.landing import BY_PULL_REQUEST, Landing
from ratchet.evolve.outcome import CycleResult
from ratchet.evolve.proposal import Proposal, best
from ratchet.evolve.repository import Repository
from ratchet.notebook.records import Record
from ratchet.safety.secrets import Secrets
from ratchet.safety.store import Snapshot, Store


def publish(config: Config, folders: Sequence[Path], emit: Emit) -> CycleResult:
    repository, secrets = Repository(config.root), Secrets.of(config.root)
    if not (files := sorted(file for folder in folders for file in folder.rglob(handover.RECORD))):
        raise RatchetError(f"There is no {handover.RECORD} under {', '.join(map(str, folders))}: no cycle ended well.")
    with repository.session() as store:
        landing = Landing(repository, store, True, BY_PULL_REQUEST * (config.evolve.land == "pr"), disposable=True)
        repository.remote.fetch()
        proposals, unreadable = [], ""
        for file in files:
            try:
                if record := handover.read_record(file):
                    proposals.append(
                        _checked(record, file.parent, config, repository, store, secrets).redacted(secrets)
                    )
            except RatchetError as error:
                emit(Notice(unreadable := str(error)))
        landed = landing.land(best(proposals, config.evolve.metric) if proposals else None)
    announced = github.announce(config, repository, landed, emit)
    return outcome.after(landed, "The cycle had nothing to do.", announced, unreadable)


def _checked(
    record: Record, folder: Path, config: Config, repository: Repository, store: Store, secrets: Secrets
) -> Proposal:
    proposal = Proposal(replace(record, branch="", merged=False, reverted=""))
    try:
        if not repository.resolve(record.base):  # a shallow clone of a branch that has moved on
            repository.git("fetch", "-q", "--unshallow", repository.remote.name, repository.remote.ref)
        if not repository.resolve(record.base):
            raise RatchetError("its base is not in this repository")
        if record.outcome not in ("landed", "held"):
            return proposal
        diff = Diff(store, record.base, Snapshot(handover.read_tree(folder, store)), config.evolve, secrets)
        findings = [finding for check in STATIC for finding in check(diff)]
    except RatchetError as error:
        unbased = Proposal(replace(proposal.record, base=repository.tip()))
        return unbased.demoted("error", f"The change could not be taken over: {error}")
    return Proposal(replace(proposal.record, files=diff.files[:1000]), diff.tree).judged(findings)
