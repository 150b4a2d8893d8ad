"""What was decided on GitHub, entered in the notebook. The job that writes it reads it, so no cycle is believed."""

import os

from ratchet.config import Config
from ratchet.core.errors import RatchetError
from ratchet.core.events import Emit, Notice
from ratchet.evolve.decisions import Decision
from ratchet.evolve.filing import Filing
from ratchet.evolve.github import answers, feedback
from ratchet.evolve.github.connection import Address, connect
from ratchet.evolve.github.people import CrowdError, Maintainers
from ratchet.evolve.landing import Landing, Reach
from ratchet.evolve.ledger import Ledger


def listen(config: Config, filing: Filing, reach: Reach, emit: Emit) -> bool:
    """Returns whether there was anything to enter."""
    if not (address := Address.of(config)):
        if os.environ.get("GITHUB_ACTIONS"):
            emit(Notice("Answers and reviews on GitHub are not read, because this step is given no GITHUB_TOKEN."))
        return False
    ledger = Ledger.at(filing.repository, filing.repository.tip())
    if not (found := decisions(address, config.evolve.github_label, ledger, emit)):
        return False
    landed = Landing(filing, config.evolve, reach).land(None, decisions=found)
    for problem in [*landed.problems, *landed.warnings]:
        emit(Notice(problem))
    return True


def decisions(address: Address, label: str, ledger: Ledger, emit: Emit) -> list[Decision]:
    """What cannot be read now stops no cycle, and is read by the next."""
    asking = [record for record in ledger.notebook.records if record.task.github and record.asks]
    found: list[Decision] = []
    try:
        with connect(address) as hosted:
            maintainers = Maintainers(hosted)
            if label and asking:
                found += answers.to(asking, label, maintainers)
            for record in feedback.watched(ledger):
                try:
                    found += feedback.on(record, ledger.notebook, maintainers, emit)
                except CrowdError as error:
                    emit(Notice(f"The pull request of run {record.run} is not read, because {error}."))
    except RatchetError as error:
        emit(Notice(f"Answers and reviews on GitHub could not be read. {error}"))
    return found
