import re
from fractions import Fraction
from pathlib import Path

import pytest
from calc import evaluate


def test_values():
    cases = {
        "8-3-2": 3,
        "1/3 + 1/6": Fraction(1, 2),
        "-2^2": -4,
        "2^3^2": 512,
        "2^-1": Fraction(1, 2),
        "-(1+2)*-3": 9,
        "1/3": Fraction(1, 3),
    }
    assert {text: evaluate(text) for text in cases} == cases
    assert not re.search(r"\beval\(|import ast|from ast", Path("calc.py").read_text())


@pytest.mark.parametrize("text", ["", "1+", "(1", "1)", "1 2", "2**3", "x"])
def test_malformed(text):
    with pytest.raises(ValueError):
        evaluate(text)
