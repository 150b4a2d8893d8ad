"""What a comparison of tests finds."""

from dataclasses import dataclass, field

from ratchet.languages.difference import Loss
from ratchet.languages.language import Item, Role
from ratchet.languages.outline import Placed, Scope


@dataclass(frozen=True)
class Weakening:
    path: str
    line: int  # in the new file, or in the old one if the code is gone
    what: str  # a phrase that follows the file's name
    test: str = ""  # the one existing test that it bears on; "" if any that uses the file may be affected
    added_only: bool = False  # nothing old changed, but something new alters how old tests run


@dataclass(frozen=True)
class TestEdits:
    __test__ = False

    weakenings: list[Weakening] = field(default_factory=list)
    renames: dict[str, str] = field(default_factory=dict)  # of tests and suites, from the old last name to the new
    moved: bool = False  # some test is now in another file or suite


@dataclass
class Report:
    """Collects them."""

    weakenings: list[Weakening] = field(default_factory=list)
    renames: dict[str, str] = field(default_factory=dict)
    moved: bool = False

    def change(self, where: Placed, what: str, test: str = "") -> None:
        self.weakenings.append(Weakening(where.path, where.item.node.line, what, test))

    def addition(self, where: Placed, what: str, test: str = "") -> None:
        self.weakenings.append(Weakening(where.path, where.item.node.line, what, test, added_only=True))

    def loss(self, loss: Loss, item: Item | None, *, old: Scope, new: Scope) -> None:
        scope = old if loss.is_gone else new
        self.weakenings.append(Weakening(scope.outline.path, loss.node.line, loss.about(label(item)), test_name(item)))

    def edits(self) -> TestEdits:
        weakenings = sorted(dict.fromkeys(self.weakenings), key=lambda one: (one.path, one.line))
        return TestEdits(weakenings, self.renames, self.moved)


def label(item: Item | None) -> str:
    """What a message calls an item. None is a file's top level."""
    if item is None or (item.role is Role.SUITE and not item.name):
        return "its tests"
    if item.role is Role.STATEMENT:
        return "the code outside its tests"
    if not item.name:
        return "a test"
    return item.name if item.name.replace(".", "").isidentifier() else f'"{item.name}"'


def test_name(item: Item | None) -> str:
    return item.name if item and item.role is Role.TEST else ""
