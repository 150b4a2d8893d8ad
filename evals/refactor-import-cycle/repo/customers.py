def discount(name):
    from orders import spent

    return 5 if spent(name) >= 100 else 0
