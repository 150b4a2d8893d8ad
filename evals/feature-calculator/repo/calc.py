import math


def evaluate(text):
    return sum(math.prod(map(int, term.split("*"))) for term in text.split("+"))
