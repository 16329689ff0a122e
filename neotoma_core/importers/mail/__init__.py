"""Email, as one mail (eml) or a mailbox (mbox): messages in threads, with their senders and recipients."""

import re
from collections.abc import Iterator
from tempfile import TemporaryFile

from neotoma_core.importers.decoding import Text
from neotoma_core.importers.mail.splitting import known_headers, opens_mail
from neotoma_core.importers.one_type import type_among
from neotoma_core.importers.reading import Format, Parsed, Row, Unread, Upload

_LEAD = re.compile(rb"(?:\xef\xbb\xbf)?\s*")


def _start(upload: Upload) -> bytes:
    return re.sub(r"\r{1,2}\n|\r", "\n", upload.start[:65536].lstrip()).encode()


def _fits(upload: Upload) -> bool:
    start = _start(upload)
    if opens_mail(start):
        return True
    known = known_headers(start)
    if upload.suffix == "eml":
        return bool(known)
    # A memo has From, To and Subject too, but no address.
    has_address = re.search(rb"(?im)^(?:from|message-id):.*(?:\n[ \t].*)?@", start.partition(b"\n\n")[0])
    return len(known) >= 2 and bool(has_address) and upload.suffix not in ("md", "markdown", "mht", "mhtml")


def _read(upload: Upload) -> Parsed:
    is_mailbox = opens_mail(_start(upload))
    type_among(("message",), "an mbox mailbox" if is_mailbox else "an email message", upload)
    parsed = Parsed("mbox" if is_mailbox else "eml", upload.start_encoding, _rows(upload, is_mailbox))
    parsed.warnings = upload.warnings
    if not is_mailbox:
        from neotoma_core.importers.mail.records import ancestors

        parsed.answers = ancestors(upload.stream, _lead(upload.head))
    return parsed


def _rows(upload: Upload, is_mailbox: bool) -> Iterator[Row | Unread]:
    from neotoma_core.importers.mail.records import rows

    # An eml file may start with a separator too, but nothing in it is quoted and no second mail follows.
    is_mailbox = is_mailbox and upload.suffix != "eml"
    if upload.start_encoding == "utf-8" and upload.head.count(b"\r") <= 3 * upload.head.count(b"\n"):
        yield from rows(upload.stream, _lead(upload.head), is_mailbox, upload.warnings)
        return
    # UTF-16, or lines that end in CR: a copy is read, whose lines are the file's, but not its bytes.
    is_wide = upload.start_encoding != "utf-8"
    with TemporaryFile() as copy:
        for piece in Text(upload.stream, upload.name, upload.start_encoding if is_wide else "latin-1").pieces():
            copy.write(piece.encode("utf-8" if is_wide else "latin-1"))
        copy.seek(0)
        for row in rows(copy, _lead(copy.read(65536)), is_mailbox, upload.warnings):
            yield row._replace(place=row.place._replace(span=None))


def _lead(head: bytes) -> int:
    found = _LEAD.match(head)
    return found.end() if found else 0


FORMAT = Format(_fits, _read, max_bytes=50_000_000_000)
