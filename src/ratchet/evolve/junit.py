"""A test run's results, per test, from JUnit XML."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from ratchet.core.text import clip, printable, some
from ratchet.notebook.records import Counts
from ratchet.safety.process import Finished

MAX_REPORT = 200_000_000
State = Literal["passed", "failed", "skipped"]


@dataclass
class Report:
    process: Finished
    written: bool = False
    states: dict[str, State] = field(default_factory=dict)  # by id: path::Class::name[case] for pytest
    errors: dict[str, str] = field(default_factory=dict)
    flaky: list[str] = field(default_factory=list)

    def having(self, state: State) -> list[str]:
        return [test for test, its in self.states.items() if its == state]

    @property
    def counts(self) -> Counts:
        return Counts(**Counter[str](self.states.values()))

    @property
    def trouble(self) -> str | None:
        """Why the run says nothing about single tests."""
        if self.process.timed_out:
            return "did not end within the time limit"
        return None if self.written else f"exited with code {self.process.code} and wrote no report"

    @property
    def tail(self) -> str:
        return printable(self.process.output)[-2500:].strip()

    def explain(self, tests: list[str]) -> str:
        def detail(test: str) -> str:
            return self.errors.get(test) or self.errors.get(file_of(test)) or self.states.get(test, "never reported")

        shown = [f"{test}\n{clip(detail(test), 1500)}" for test in tests[:4]]
        return "\n\n".join(shown + [f"Also: {some(tests[4:], 20)}"] * (len(tests) > 4))


def file_of(test: str) -> str:
    return test.partition("::")[0]


def read(path: Path, process: Finished, folder: Path) -> Report:
    report = Report(process)
    if process.timed_out or path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_REPORT:
        return report
    try:
        cases = list(_cases(ElementTree.parse(path).getroot(), ()))
    except (ElementTree.ParseError, RecursionError):
        return report
    report.written = True
    for suites, case in cases:
        test = _identify(case, suites).replace(f"{folder}/", "")
        problems = [child for child in case if child.tag in ("failure", "error")]
        if problems:
            report.states[test] = "failed"
            report.errors[test] = printable(problems[0].text or problems[0].get("message", "")).strip()
        elif report.states.get(test, "passed") == "passed":  # of two results under one name, the worse counts
            report.states[test] = "passed" if case.find("skipped") is None else "skipped"
    return report


def _cases(node: ElementTree.Element, suites: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], ElementTree.Element]]:
    inner = (*suites, node.get("name", "")) if node.tag == "testsuite" else suites
    for child in node:
        yield from [(inner, child)] if child.tag == "testcase" else _cases(child, inner)


def _identify(case: ElementTree.Element, suites: tuple[str, ...]) -> str:
    file, owner, name = case.get("file", ""), case.get("classname", ""), case.get("name", "")
    if suites[:1] != ("pytest",) and not file.endswith(".py"):
        return "::".join(dict.fromkeys(filter(None, (file, *suites, owner if owner != "test" else "", name))))
    if not owner:  # a file that could not be collected
        return file or name
    module = file.removesuffix(".py").replace("/", ".")
    if not f"{owner}.".startswith(f"{module}."):  # inherited or wrapped, so `file` is where it was defined
        parts = owner.split(".")
        module = ".".join(parts[: next((n for n, part in enumerate(parts) if n and part[:1].isupper()), len(parts))])
        file = module.replace(".", "/") + ".py"
    return "::".join([file, *filter(None, owner[len(module) :].split(".")), name])
