import prices


def total(nets):
    return sum(prices.gross_price(net - prices.calc_discount(net)) for net in nets)
