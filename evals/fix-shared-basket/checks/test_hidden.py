from shop import Basket


def test_new_baskets_and_copies_are_separate():
    first = Basket()
    first.add("tea")
    second = first.copy()
    second.add("jam")
    assert (Basket().items, first.items, second.items) == ([], ["tea"], ["tea", "jam"])
