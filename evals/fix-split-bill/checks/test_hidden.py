from bill import split


def test_shares():
    assert split(100, [1, 1, 1]) == [34, 33, 33]
    assert split(5, [1, 0, 1]) == [3, 0, 2]
    assert split(10, [1, 2, 4]) == [1, 3, 6]
    assert sum(split(10**18 + 1, [3, 7, 11])) == 10**18 + 1
