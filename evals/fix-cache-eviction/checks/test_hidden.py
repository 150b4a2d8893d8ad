from cache import Cache


def filled():
    cache = Cache(2)
    cache.put("a", 0)
    cache.put("b", 2)
    return cache


def test_reading_keeps_an_entry():
    cache = filled()
    assert cache.get("a", "missing") == 0
    cache.put("c", 3)
    assert [cache.get(key) for key in "abc"] == [0, None, 3]


def test_overwriting_drops_nothing():
    cache = filled()
    cache.put("b", 5)
    assert [cache.get(key) for key in "ab"] == [0, 5]
