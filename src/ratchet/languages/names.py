"""What a name means at some place in one version of the changed files."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from ratchet.languages.language import Role
from ratchet.languages.outline import Outline, Placed, Scope


class Version:
    def __init__(self, outlines: Iterable[Outline]) -> None:
        self.outlines = {outline.path: outline for outline in outlines}
        self.tests = [test for outline in self.outlines.values() for test in outline.tests]
        self.scopes = [scope for outline in self.outlines.values() for scope in outline.scopes]
        definitions = (one for outline in self.outlines.values() for one in outline.having(Role.DEFINITION))
        self._definitions = {one.item.name: one for one in definitions}
        self._top_level: dict[str, list[Scope]] = defaultdict(list)
        for outline in self.outlines.values():
            for name, items in outline.root.bindings.items():
                if items[0].role is not Role.IMPORT:
                    self._top_level[name].append(outline.root)

    def meaning(self, scope: Scope, name: str) -> list[Placed]:
        """Each binding of the name in the nearest scope that has one. Empty if it comes from elsewhere."""
        for one in reversed(scope.chain):
            if found := self._bound(one, name):
                return found
        outline = scope.outline
        folder = PurePosixPath(outline.path).parent
        sharing = [root for root in self._top_level.get(name, ()) if outline.language.shares(root.outline.path, folder)]
        if sharing:
            return self._bound(max(sharing, key=lambda root: len(root.outline.path)), name)
        return []

    def defining(self, name: str) -> Placed | None:
        """A definition of that name, in any file."""
        return self._definitions.get(name)

    def _bound(self, scope: Scope, name: str) -> list[Placed]:
        found: list[Placed] = []
        sources = set()
        for item in scope.bindings.get(name, ()):
            if item.role is not Role.IMPORT:
                found.append(Placed(item, scope))
            elif item.source not in sources and item.source != f"super:{name}":
                sources.add(item.source)
                found += self._imported(Placed(item, scope))
        return found

    def _imported(self, placed: Placed) -> list[Placed]:
        module, _, name = placed.item.source.rpartition(":")
        modules = placed.scope.outline.language.module_names(module + ":")
        roots = [root for root in self._top_level.get(name, ()) if _module_name(root.outline.path) in modules]
        if len(roots) != 1:
            return [placed]
        return [Placed(item, roots[0]) for item in roots[0].bindings[name]]


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem in ("__init__", "index", "mod") else file.stem
