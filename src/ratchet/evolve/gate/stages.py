"""The order of the checks: cheap ones first, and none after a stage that rejects."""

from collections.abc import Callable, Iterator

from ratchet.evolve.gate import checks, judges, kind, leaks, metric, proof, protected, regressions, reviewer, strays
from ratchet.evolve.gate.case import Case, Finding

Check = Callable[[Case], Iterator[Finding]]

# These run no candidate code, so the publishing job repeats them.
STATIC = (protected.check, strays.check, leaks.check, judges.check)
MEASURING: tuple[tuple[Check, ...], ...] = (
    (*STATIC, kind.check),
    (checks.check,),
    (regressions.check,),
    (proof.check,),
    (metric.check,),
)
REVIEW: tuple[Check, ...] = (reviewer.check,)


def judge(case: Case, review: bool = True) -> Case:
    for stage in (*MEASURING, REVIEW) if review else MEASURING:
        for check in stage:
            case.findings += check(case)
        if case.verdict == "rejected":
            break
    return case
