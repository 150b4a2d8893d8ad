import operator
import re
from fractions import Fraction

BINARY = {
    "+": (1, operator.add),
    "-": (1, operator.sub),
    "*": (2, operator.mul),
    "/": (2, operator.truediv),
    "^": (4, operator.pow),
}


def evaluate(text):
    tokens = ["", *reversed(re.findall(r"\d+|\S", text))]

    def expression(weakest):
        token = tokens.pop()
        if token == "-":
            value = -expression(3)
        elif token == "(":
            value = expression(1)
            if tokens.pop() != ")":
                raise ValueError("expected )")
        else:
            value = Fraction(int(token))
        while tokens[-1] in BINARY and BINARY[tokens[-1]][0] >= weakest:
            strength, apply = BINARY[symbol := tokens.pop()]
            value = apply(value, expression(strength + (symbol != "^")))
        return value

    result = expression(1)
    if tokens != [""]:
        raise ValueError(f"unexpected {tokens[-1]}")
    return result
