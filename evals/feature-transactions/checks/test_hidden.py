import pytest
from store import Store


def test_nesting():
    store = Store()
    store.set("a", 1)
    store.begin()
    store.set("b", 2)
    store.begin()
    store.delete("a")
    store.commit()
    assert (store.get("a"), store.get("b")) == (None, 2)
    store.rollback()
    assert (store.get("a"), store.get("b")) == (1, None)
    for action in (store.commit, store.rollback):
        with pytest.raises(RuntimeError):
            action()
