"""Saved web pages, as HTML or as MHTML. Nothing that a page refers to is fetched."""

import re
from contextlib import suppress
from email import message_from_bytes
from html import unescape

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import text_of
from neotoma_core.importers.documents.records import Content, damaged, parsed_as, too_large, wants_document
from neotoma_core.importers.notes.prose import MARKDOWN
from neotoma_core.importers.reading import Format, Parsed, Upload, stops_import
from neotoma_core.importers.tables import html_table
from neotoma_core.model.values.text import slug
from neotoma_core.model.vault.names import DOCUMENTS

MAX_BYTES = 50_000_000
MAX_TAGS = 500_000
SUFFIXES = ("html", "htm", "xhtml", "mhtml", "mht")

# A page under the name of an export is a download that failed, and is refused as one.
_OTHERS = (*MARKDOWN, "csv", "tsv", "json", "jsonl", "xls", "xlsx", "ics", "vcf", "ofx", "qif", "zip")
_START = re.compile(r"(?is)\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+<(?:!doctype\s+html|html[\s>])")
_CHARSET = re.compile(rb"""(?i)<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s*=\s*["']?(?!utf-?16)([\w-]+)""")
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+)")
_ARCHIVE = re.compile(r"(?im)^(?:snapshot-content-location:|from: *[<\"]saved by)")
_MAX_AROUND_TABLE = 300


def content_of(data: bytes, name: str, charset: str | None = None) -> Content:
    """Read a page's text, its title and its address."""
    return _content(_decoded(data, charset), name)


def _decoded(data: bytes, charset: str | None) -> str:
    # A byte-order mark outranks what the page declares.
    declared = None if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")) else _CHARSET.search(data[:8192])
    return text_of(data, charset or (declared[1].decode() if declared else None)).lstrip("\ufeff")


def _content(html: str, name: str) -> Content:
    from neotoma_core.importers.html_text import html_text

    if html.count("<") > 2 * MAX_TAGS:
        raise too_large(name, f"has more than {MAX_TAGS:,} elements")
    try:
        text = html_text(html)
    except (RecursionError, ValueError, SyntaxError):  # The parser's errors are SyntaxErrors.
        raise damaged(name, "web page") from None
    title = re.search(r"(?i)<title[^<>]{0,200}>([^<]{1,2000})</title", re.split(r"(?i)<body", html, maxsplit=1)[0])
    address = _SAVED_FROM.search(html[:4096])
    return Content("text/html", text, unescape(title[1]) if title else "", url=address[1] if address else "")


def archive_content_of(data: bytes, name: str) -> Content:
    """Read the first page in an MHTML file."""
    from neotoma_core.importers.mail.bodies import payload_of  # The reader of mail imports this module.

    with suppress(RecursionError, ValueError, TypeError, LookupError):
        for part in message_from_bytes(data).walk():
            if part.get_content_type() == "text/html":
                page = content_of(payload_of(part), name, part.get_content_charset())
                address = "".join(str(part.get("content-location", "")).split())
                return page._replace(media_type="multipart/related", url=address * address.startswith("http"))
    raise damaged(name, "web page")


def _is_archive(upload: Upload) -> bool:
    headers = re.split(r"\n\r?\n", upload.start[:8192], maxsplit=1)[0]
    is_named = upload.suffix in ("mht", "mhtml") or bool(_ARCHIVE.search(headers))
    return is_named and bool(re.search(r"(?im)^content-type:", headers))


def _fits(upload: Upload) -> bool:
    is_named = upload.suffix in SUFFIXES and upload.start.lstrip().startswith("<")
    return is_named or (upload.suffix not in _OTHERS and (bool(_START.match(upload.start)) or _is_archive(upload)))


def _is_table(html: str, name: str) -> bool:
    """Tell whether a page is one table of several rows, with no more than a heading around it."""
    parts = re.split(r"(?i)</?table\b", html, maxsplit=3)
    if len(parts) != 3 or len(re.findall(r"(?i)<tr\b", parts[1])) < 2:
        return False
    return len(_content(f"{parts[0]}<p{parts[2]}", name).text) <= _MAX_AROUND_TABLE


def _read(upload: Upload) -> Parsed:
    data, wanted = upload.stream.read(), slug(upload.options.entity_type or "")
    if _is_archive(upload):
        return parsed_as("mhtml", "a web page", archive_content_of(data, upload.name), upload, data)
    html = "".join(upload.text.pieces()) if upload.options.encoding else _decoded(data, None)
    if not wants_document(upload) and wanted not in DOCUMENTS and _is_table(html, upload.name):
        try:
            return html_table.FORMAT.read(upload)
        except NeotomaError as error:
            if wanted or upload.options.columns or stops_import(error):
                raise
            upload.warnings[:] = ["The page is a table of no known kind. Name a type to import its rows as records."]
    return parsed_as("webpage", "a web page", _content(html, upload.name), upload, data)


FORMAT = Format(_fits, _read, max_bytes=MAX_BYTES)
