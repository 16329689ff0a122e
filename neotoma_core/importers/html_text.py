"""The words of an HTML body."""

import re
from html.parser import HTMLParser

_HIDDEN = {"script", "style", "title", "template", "xml"}
_LINES = {"div", "li", "tr", "dt", "dd", "section", "article", "header", "footer"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol", "hr"}
_PADDING = re.compile("[\u034f\u00ad\u200b\ufeff]|(?<=\\s)\u200c")


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden: str | None = None
        self._in_pre = False
        self._breaks = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden = None if tag == "body" else self._hidden or (tag if tag in _HIDDEN else None)
        self._in_pre |= tag == "pre"
        self._breaks += tag == "br"
        self._edge(tag)

    def handle_endtag(self, tag: str) -> None:
        self._hidden = None if tag == self._hidden else self._hidden
        self._in_pre &= tag != "pre"
        self._edge(tag)

    def _edge(self, tag: str) -> None:
        self._breaks = max(self._breaks, 2 if tag in _PARAGRAPHS else int(tag in _LINES))
        if tag in ("td", "th"):
            self.pieces.append(" ")

    def handle_data(self, data: str) -> None:
        if not self._hidden and (data.strip() or not self._breaks):
            self.pieces.append("\n" * self._breaks + (data if self._in_pre else data.replace("\n", " ")))
            self._breaks = 0


def html_text(html: str) -> str:
    """Return what a reader would see of some HTML, with its line breaks."""
    parser = _Words()
    # The parser raises at an unknown marked section, and a last tag makes it hand over the text before.
    parser.feed(html.replace("<![", "<!x") + "<br>")
    lines = (" ".join(line.split()) for line in _PADDING.sub("", "".join(parser.pieces)).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
