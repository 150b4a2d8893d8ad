from ledger import spent


def discount(name):
    return 5 if spent(name) >= 100 else 0
