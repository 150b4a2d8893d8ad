from customers import discount

ORDERS = []


def spent(name):
    return sum(price for who, price in ORDERS if who == name)


def place(name, price):
    ORDERS.append((name, price - discount(name)))
