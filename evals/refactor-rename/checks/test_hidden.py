import invoice
import label
import prices


def test_renamed():
    assert prices.gross_price(100) == 120 and not hasattr(prices, "calc")
    assert (invoice.total([100]), label.label(100), prices.calc_discount(50)) == (108, "calc: 120", 5)
