"""The plans worth trying for a project, by ecosystem."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ratchet.workspace.detect import go, jvm, node, python, rust
from ratchet.workspace.detect.kinds import Kind, recognise
from ratchet.workspace.detect.plan import Plan
from ratchet.workspace.detect.recipes import Recipes
from ratchet.workspace.detect.sources import Sources


@dataclass(frozen=True)
class Ecosystem:
    plans: Callable[[Sources, Recipes], Iterable[Plan]]
    source: str  # a pattern for the ending of its source files


ECOSYSTEMS = {
    "python": Ecosystem(python.plans, r"\.py"),
    "node": Ecosystem(node.plans, r"\.[cm]?[jt]sx?"),
    "go": Ecosystem(go.plans, r"\.go"),
    "rust": Ecosystem(rust.plans, r"\.rs"),
    "maven": Ecosystem(jvm.maven_plans, r"\.(java|kt|scala|groovy)"),
    "gradle": Ecosystem(jvm.gradle_plans, r"\.(java|kt|scala|groovy)"),
}


@dataclass(frozen=True)
class Part:
    """The share of a project that belongs to one ecosystem."""

    kind: Kind
    plans: list[Plan]  # the likeliest first
    has_tests: bool


def survey(sources: Sources) -> list[Part]:
    """The main part first. Another is listed only if it has tests of its own."""
    recipes = Recipes(sources)
    parts = []
    for kind in recognise(sources):
        plans: list[Plan] = []
        for plan in ECOSYSTEMS[kind.ecosystem].plans(sources, recipes):
            if not any(plan.runs_as(other) for other in plans):
                plans.append(plan)
        parts.append(Part(kind, plans, _has_tests(sources, kind)))
    return [part for part in parts if part.has_tests] or parts[:1]


def _has_tests(sources: Sources, kind: Kind) -> bool:
    own = [name for name in sources.names if re.search(f"{ECOSYSTEMS[kind.ecosystem].source}$", name)]
    if kind.ecosystem == "rust":
        return any("test]" in sources.text(name) or "```" in sources.text(name) for name in own)
    return any(re.search(r"(?i)(?<![a-z])(tests?|specs?|testing)(?![a-z])", name) for name in own)
