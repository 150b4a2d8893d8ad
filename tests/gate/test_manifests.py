import pytest

from ratchet.gate.manifests import only_describes

MANIFESTS = {
    "setup.py": 'setup(description="Old", install_requires=["a"], version=read())',
    "setup.cfg": "[metadata]\ndescription = Old\n[options]\ninstall_requires = a\n",
    "package.json": '{"description": "Old", "dependencies": {"a": "1"}}',
    "Cargo.toml": '[package]\ndescription = "Old"\n[dependencies]\n"a" = "1"\n',
}


@pytest.mark.parametrize("path", MANIFESTS)
def test_a_description_may_change_but_not_a_dependency(path):
    text = MANIFESTS[path]
    assert only_describes(path, text, text.replace("Old", "New"))
    assert not only_describes(path, text, text.replace('"a"', '"b"').replace("= a", "= b"))


def test_code_in_the_place_of_a_description_is_no_description():
    text = MANIFESTS["setup.py"]
    assert not only_describes("setup.py", text, text.replace('"Old"', "run()"))
