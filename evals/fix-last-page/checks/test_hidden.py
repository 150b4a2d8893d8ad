from paging import page_count


def test_counts():
    assert [page_count(n, 10) for n in (0, 1, 10, 11, 10**20 + 1)] == [0, 1, 1, 2, 10**19 + 1]
