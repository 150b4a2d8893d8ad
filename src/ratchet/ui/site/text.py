"""What people and models wrote, as HTML that can run nothing, load nothing and pass for no part of the page."""

import re
from collections.abc import Sequence
from datetime import datetime

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup

from ratchet.core.text import printable

SECTION_LEVEL = 3  # the lowest of the site's own headings


class _Renderer(RendererHTML):
    def link_open(self, tokens: Sequence[Token], index: int, *context: object) -> str:
        return str(Markup('<a href="{}" rel="nofollow ugc noreferrer">').format(tokens[index].attrs["href"]))

    def heading_open(self, tokens: Sequence[Token], index: int, *context: object) -> str:
        return f"<h{SECTION_LEVEL + 1}>"

    def heading_close(self, tokens: Sequence[Token], index: int, *context: object) -> str:
        return f"</h{SECTION_LEVEL + 1}>"

    def strong_open(self, tokens: Sequence[Token], index: int, *context: object) -> str:
        return _unless_a_name(tokens[index], "<strong>")

    def strong_close(self, tokens: Sequence[Token], index: int, *context: object) -> str:
        return _unless_a_name(tokens[index], "</strong>")


def _unless_a_name(token: Token, tag: str) -> str:
    """Around code, two underscores are nearly always part of a name, as in __init__.py."""
    return token.markup if token.markup == "__" else tag


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


_MARKDOWN = _Parser("commonmark", {"html": False, "breaks": True}, renderer_cls=_Renderer)
_MARKDOWN.enable(["strikethrough", "table"]).disable("image")


def plain(text: str) -> str:
    """Control characters would break the feed's XML, and direction overrides could disguise text."""
    if text.isprintable():
        return text
    return printable(text).replace("\ufffe", "").replace("\uffff", "")


def markdown(text: str) -> Markup:
    return _cleaned(_MARKDOWN.render(plain(text)))


def paragraph(text: str) -> Markup:
    """Markdown that a record holds on one line. Were it to begin with `#`, all of it would be a heading."""
    return _cleaned(f"<p>{_MARKDOWN.renderInline(plain(text))}</p>")


def _cleaned(html: str) -> Markup:
    """Once more after rendering, because an entity can spell a direction override."""
    return Markup(plain(html))


def with_code(text: str) -> Markup:
    """For titles and the gate's reasons, where a star or a bracket means only itself."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(Markup.escape(plain(text)))))


def day(time: str) -> str:
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:  # a record that was edited by hand can say 31 February
        return time[:10]
    return f"{moment.day} {moment:%b %Y}"
