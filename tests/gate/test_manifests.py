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


SCRIPT = 'VERSION = "1"\nNEEDS = ["a"]\nsetup(version=VERSION, install_requires=NEEDS)\n'


@pytest.mark.parametrize(
    ("text", "old", "describes"),
    [(SCRIPT, '"1"', True), (SCRIPT, '"a"', False), (SCRIPT + 'if VERSION > "1":\n    run()\n', '= "1"', False)],
)
def test_a_constant_of_setup_py_is_what_it_is_used_as(text, old, describes):
    assert only_describes("setup.py", text, text.replace(old, old[:-1] + '2"')) == describes


LOCKS = {
    "uv.lock": 'package = [{version = "1", source = {editable = "."}}, {version = "5", source = {registry = "r"}}]',
    "Cargo.lock": '[[package]]\nversion = "1"\n[[package]]\nversion = "5"\nsource = "r"\n',
    "package-lock.json": '{"version": "1", "packages": {"": {"version": "1"}, "node_modules/a": {"version": "5"}}}',
}


@pytest.mark.parametrize("path", LOCKS)
def test_a_lock_file_may_follow_only_the_projects_own_version(path):
    text = LOCKS[path]
    assert only_describes(path, text, text.replace("1", "2"))
    assert not only_describes(path, text, text.replace("5", "6"))
