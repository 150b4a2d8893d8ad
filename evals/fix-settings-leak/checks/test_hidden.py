from conf import settings_for


def test_tenants_are_apart():
    first = settings_for("a", {"mail": {"retry": {"times": 9}}})
    assert first == {"mail": {"host": "localhost", "retry": {"times": 9, "wait": 1}}, "tags": ["a"]}
    assert settings_for("b", {}) == {"mail": {"host": "localhost", "retry": {"times": 3, "wait": 1}}, "tags": ["b"]}


def test_a_shared_override_is_not_changed():
    override = {"tags": ["paid"]}
    settings_for("a", override)
    assert settings_for("b", override)["tags"] == ["paid", "b"]
