import re
from pathlib import Path

import customers
import orders


def test_same_behaviour():
    orders.place("a", 100)
    orders.place("a", 20)
    assert (orders.spent("a"), customers.discount("a"), customers.discount("b")) == (115, 5, 0)
    orders.ORDERS.clear()
    assert customers.discount("a") == 0


def test_no_cycle():
    texts = {path.stem: path.read_text() for path in Path().glob("*.py")}
    assert not any(
        re.search(r"^[ \t]+(import \w|from \S+ import)|importlib|__import__", text, re.M) for text in texts.values()
    )
    pairs = (("orders", "customers"), ("customers", "orders"))
    assert not all(re.search(rf"^(import|from) {other}\b", texts[one], re.M) for one, other in pairs)
