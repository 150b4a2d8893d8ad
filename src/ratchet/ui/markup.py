"""Markdown for a terminal."""

from markdown_it import MarkdownIt
from rich.markdown import Markdown

from ratchet.core.text import printable

# With HTML on, rich would silently drop text such as `List<int>`.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def rendered(text: str) -> Markdown:
    markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False)
    markdown.parsed = _PARSER.parse(printable(text))
    return markdown
