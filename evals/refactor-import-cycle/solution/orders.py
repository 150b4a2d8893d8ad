from customers import discount
from ledger import ORDERS, spent

__all__ = ["ORDERS", "place", "spent"]


def place(name, price):
    ORDERS.append((name, price - discount(name)))
