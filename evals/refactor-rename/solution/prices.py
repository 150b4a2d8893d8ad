def gross_price(net):
    return net * 120 // 100


def calc_discount(net):
    return net // 10
