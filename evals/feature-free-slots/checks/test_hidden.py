import agenda


def test_gaps():
    busy = [(50, 60), (-5, 10), (20, 45), (25, 30), (200, 300)]
    assert agenda.free(busy, 0, 100, 10) == [(10, 20), (60, 100)]
    assert busy[0] == (50, 60)
    assert agenda.free([], 0, 5, 5) == [(0, 5)] and agenda.free([(0, 9)], 0, 5, 1) == []
