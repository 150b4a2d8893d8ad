from versions import newest


def test_order():
    assert newest(["1.9", "1.10"]) == "1.10"
    assert newest(["v1.2.3", "2.0"]) == "2.0"
    assert newest(["v10.0.1", "10.0", "9"]) == "v10.0.1"
