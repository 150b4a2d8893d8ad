from spelling import spell


def test_spell():
    assert spell(0) == "0s"
    assert spell(3600) == "60m"
