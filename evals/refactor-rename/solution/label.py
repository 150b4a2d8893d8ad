from prices import gross_price


def label(net):
    return f"calc: {gross_price(net)}"
