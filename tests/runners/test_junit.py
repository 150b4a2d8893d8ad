import pytest

from ratchet.runners import junit

from support.runs import parsed, states


def test_suites_classes_and_repeats_make_the_id():
    document = b"""<testsuites><testsuite name="all"><testsuite name="inner">
      <testcase classname="C" name="a"/><testcase classname="C" name="a"><error message="boom"/></testcase>
      <testcase name="b"><skipped/></testcase></testsuite></testsuite></testsuites>"""
    assert states(parsed(junit.read, document)) == {
        "all::inner::C::a": "passed",
        "all::inner::C::a[#2]": "failed",
        "all::inner::b": "skipped",
    }


def test_pytest_ids_name_the_file_that_collected_an_inherited_test():
    case = b'<testcase file="t/base.py" classname="t.test_a.TestA" name="test_x[1]"/>'
    [(test, result)] = parsed(junit.read, b'<testsuite name="pytest">%s</testsuite>' % case).results.items()
    assert str(test) == "t/test_a.py::TestA::test_x[1]"
    assert result.defined_in == "t/base.py"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_encoding_changes_nothing(encoding):
    document = '<testsuite name="s">\r\n<testcase name="é"/></testsuite>\r\n'.encode(encoding)
    assert states(parsed(junit.read, document)) == {"s::é": "passed"}


@pytest.mark.parametrize("document", [b"", b"<html/>", b"<testsuite>", b'<!DOCTYPE t [<!ENTITY a "b">]><testsuite/>'])
def test_other_documents_are_not_reports(document):
    assert parsed(junit.read, document).runners == []
