import random

import pytest
from bs4 import BeautifulSoup

from ratchet.ui.site import text

from support.site import HOSTILE


def parsed(markdown):
    return BeautifulSoup(text.markdown(markdown), "html.parser")


def test_markdown_is_rendered():
    tags = [tag.name for tag in parsed("# Steps\n\n> **Bold** and `code`\n\n- [a](https://example.org)").find_all()]
    assert tags == ["h4", "blockquote", "p", "strong", "code", "ul", "li", "a"]


@pytest.mark.parametrize(
    "typed",
    [HOSTILE, "[a](javascript:alert(1))", "[a](data:text/html,x)", "[a](//example.org)", "List<int>", "__init__.py"],
)
def test_text_stays_text(typed):
    assert parsed(typed).p.string == typed


def test_an_image_is_only_linked():
    assert [tag.name for tag in parsed("![a](https://example.org/a.png)").find_all()] == ["p", "a"]


def test_an_entity_cannot_turn_the_text_around():
    assert parsed("a&#x202e;b").p.string == "ab"


def test_a_summary_that_begins_as_a_heading_is_a_paragraph():
    assert text.paragraph("## Summary It *works*.") == "<p>## Summary It <em>works</em>.</p>"


def test_no_mixture_gives_an_active_tag_or_link():
    pieces = [*"[]()<>!`*_\"'\\|#:\n ", "javascript:", "https://a", "script", "onload=", "&lt;", "```", "&#58;"]
    chance = random.Random(0)
    for _ in range(200):
        for tag in parsed("".join(chance.choices(pieces, k=30))).find_all():
            assert tag.name not in ("script", "img")
            assert tag.attrs.keys() <= {"href", "rel", "class", "style"}
            assert tag.get("href", "https://").startswith("https://")
