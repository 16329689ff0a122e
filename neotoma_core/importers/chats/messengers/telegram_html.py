"""Telegram Desktop's HTML export: pages of a thousand messages, which name their chat but give no id for it."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from typing import Any

from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.messengers.telegram import NOTICE, forwarded
from neotoma_core.importers.chats.turns import Turn, moment_in
from neotoma_core.importers.one_type import fingerprint
from neotoma_core.importers.reading import Format, Place, Row, Unread, Upload

_TIME = re.compile(r"(\d\d)\.(\d\d)\.(\d{4}) (\d\d:\d\d:\d\d)(?: UTC([+-]\d\d:\d\d))?")
_SIGNS = (r"\A\s*<", r'<div class="message [^"]*" id="message-?\d+"', r'"pull_right date details"|\bchat_page"')


def _below(element: Any, *classes: str) -> Any:
    """Return the first child with a class, of that one the first with the next class, and so on, if there is one."""
    for name in classes:
        element = next(
            (one for one in (() if element is None else element) if name in one.get("class", "").split()), None
        )
    return element


def _text(element: Any) -> str:
    if element is None:
        return ""
    for line_end in element.iter("br"):
        line_end.text = "\n"
    for link in element.iter("a"):
        if (address := link.get("href", "")).startswith("http") and not link.text_content().startswith("@"):
            link.text, link[:] = turns.linked(link.text_content(), address), []
    return str(element.text_content()).strip()


def _name(body: Any) -> str:
    """Return a sender's name, without the date or the bot that may follow it."""
    element = _below(body, "from_name")
    return "" if element is None else " ".join((element.text or "").split())


def _turns(page: Any, key: str, zone: tzinfo) -> Iterator[Turn | Unread]:
    speaker = author = ""
    for number, message in enumerate(page.find_class("message"), 1):
        place, body = Place(f"message {number}", 0, 0), _below(message, "body")
        if "default" not in message.get("class").split():
            yield Unread(place, NOTICE, is_meant=True)
            continue
        # Messages in a row name their sender once.
        speaker, copied = _name(body) or speaker, _below(body, "forwarded")
        if not (sent_at := _moment(_below(body, "date"), zone)):
            yield Unread(place, "it has no time.")
            continue
        content, author = body if copied is None else copied, _name(copied) or author
        said, media = _text(_below(content, "text")), _below(content, "media_wrap")
        paths = [] if media is None else [one.get("href", "") for one in media.iter("a")]
        files = [path.rpartition("/")[2] for path in paths if path and ":" not in path]
        said = said if copied is None else forwarded(author, said)
        # With the time, two chats of one name keep their messages apart.
        name = f"{key}:{message.get('id')}:{sent_at:%Y%m%d%H%M%S}"
        yield Turn(name, place, turns.named(speaker), said, sent_at, files)


def _moment(element: Any, zone: tzinfo) -> datetime | None:
    found = None if element is None else _TIME.fullmatch(element.get("title", "").strip())
    return moment_in(found.expand(r"\3-\2-\1T\4\5"), zone) if found else None


def rows(upload: Upload) -> Iterator[Row | Unread]:
    """Yield a page's messages."""
    from lxml.html import HTMLParser, document_fromstring

    html = "".join(upload.text.pieces()).encode(errors="replace")
    page = document_fromstring(html, HTMLParser(encoding="utf-8", huge_tree=True))
    name = _text(next(iter(page.xpath('//*[@class="page_header"]//*[@class="text bold"]')), None))
    key = f"telegram:{fingerprint(name)}"
    yield from turns.conversation_rows(
        key, f"Telegram: {name}".rstrip(": "), None, _turns(page, key, upload.options.zone)
    )


FORMAT = Format(
    lambda upload: upload.has(*_SIGNS), lambda upload: turns.parsed("telegram", upload, rows(upload)), 50_000_000
)
