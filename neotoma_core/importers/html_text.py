"""Turns HTML, such as a mail's body, into plain text."""

import re

from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.html_engine import Inscriptis
from inscriptis.html_properties import Display
from inscriptis.model.config import ParserConfig
from inscriptis.model.html_element import HtmlElement
from inscriptis.model.tag import CustomHtmlTagHandlerMapping
from lxml.html import HTMLParser, document_fromstring

_PADDING = re.compile("[\u034f\u00ad\u200b\ufeff]|(?<=\\s)\u200c")
# Mails use tables for layout, so their cells are read one after another, and not set side by side.
# Lists get no bullets and quotes no quotation marks, since a mail's id covers its words.
_IN_SEQUENCE = dict.fromkeys(("table", "tr", "td", "th", "ul", "ol", "li"), lambda *_: None)
_CONFIG = ParserConfig(
    css=CSS_PROFILES["strict"]
    | dict.fromkeys(("td", "th"), HtmlElement(display=Display.inline, prefix=" ", suffix=" "))
    | dict.fromkeys(("tr", "dt", "dd"), HtmlElement(display=Display.block))
    | dict.fromkeys(("table", "blockquote", "hr"), HtmlElement(display=Display.block, margin_before=1, margin_after=1))
    | {"q": HtmlElement(display=Display.inline)}
    | dict.fromkeys(("xml", "template"), HtmlElement(display=Display.none)),
    custom_html_tag_handler_mapping=CustomHtmlTagHandlerMapping(_IN_SEQUENCE, _IN_SEQUENCE),
)
# A style could ask for a margin of a billion lines.
_CONFIG.attribute_handler.attribute_mapping = {}


def html_text(html: str) -> str:
    """Return the text of some HTML, with its line breaks and without indents or invisible padding.

    HTML that nests about a thousand levels deep raises RecursionError.
    """
    # The parser would stop at the end of the document, after which mailing lists add a footer.
    html = re.sub(r"(?i)</(?:body|html)\s*>", "<br>", html)
    # Unclosed tags nest, and by default the parser drops all that lies more than 255 levels deep without a word.
    tree = document_fromstring("<html>" + html, HTMLParser(huge_tree=True))
    text = _PADDING.sub("", Inscriptis(tree, _CONFIG).get_text())
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
