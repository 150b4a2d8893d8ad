ORDERS = []


def spent(name):
    return sum(price for who, price in ORDERS if who == name)
