import prices


def total(nets):
    return sum(prices.calc(net - prices.calc_discount(net)) for net in nets)
