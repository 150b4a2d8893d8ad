"""Which new test each old one has become."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from ratchet.languages.difference import Difference
from ratchet.languages.moves import Moves
from ratchet.languages.outline import Placed

_TRIES = 8  # for each test that was both renamed and edited


def pair_tests(old: list[Placed], new: list[Placed], moves: Moves) -> dict[Placed, Placed]:
    def keeps(was: Placed, now: Placed) -> bool:
        return Difference(was.scope.outline, moves).of_items(was.item, now.item) is None

    pairs: dict[Placed, Placed] = {}
    _pair(pairs, old, new, lambda test: (test.scope.address, test.item.name, _content(test)))
    _pair(pairs, old, new, lambda test: (test.scope.address, test.item.name), keeps)
    _pair(pairs, old, new, lambda test: (test.scope.address[1:], test.item.name, _content(test)))
    _pair(pairs, old, new, lambda test: (test.item.name, _content(test)))
    _pair(pairs, old, new, lambda test: (test.scope.address, _content(test)))
    _pair(pairs, old, new, _content)
    _pair(pairs, old, new, lambda test: test.item.name, keeps)
    _pair(pairs, old, new, lambda test: (test.scope.address, test.item.name))
    _pair(pairs, old, new, lambda test: test.item.body.at(0).key, keeps)
    _pair(pairs, old, new, lambda test: test.scope.address, keeps)
    _pair(pairs, old, new, lambda test: (test.path, test.item.name))
    return pairs


def _pair(
    pairs: dict[Placed, Placed],
    old: list[Placed],
    new: list[Placed],
    key: Callable[[Placed], Hashable],
    fits: Callable[[Placed, Placed], bool] | None = None,
) -> None:
    taken = set(pairs.values())
    waiting: dict[Hashable, deque[Placed]] = defaultdict(deque)
    for test in new:
        if test not in taken:
            waiting[key(test)].append(test)
    for test in old:
        if test in pairs:
            continue
        queue = waiting[key(test)]
        for index in range(min(len(queue), _TRIES)):
            if fits is None or fits(test, queue[index]):
                pairs[test] = queue[index]
                del queue[index]
                break


def _content(test: Placed) -> Hashable:
    item = test.item
    return tuple(node.key for node in (*item.marks, *item.parameters, item.body))
