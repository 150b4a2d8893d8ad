import words


def test_ordinals():
    numbers = (0, 1, 2, 3, 11, 12, 13, 21, 111, 1002)
    assert " ".join(map(words.ordinal, numbers)) == "0th 1st 2nd 3rd 11th 12th 13th 21st 111th 1002nd"
    assert words.plural(2, "cat") == "2 cats"
