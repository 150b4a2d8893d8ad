from prices import calc


def label(net):
    return f"calc: {calc(net)}"
