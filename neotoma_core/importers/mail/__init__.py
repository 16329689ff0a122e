"""Email, as one mail (eml) or a mailbox (mbox): messages in threads, with their senders and recipients."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import BinaryIO

from neotoma_core.importers.decoding import Text
from neotoma_core.importers.mail.splitting import known_headers, opens_mail, places
from neotoma_core.importers.one_type import type_among
from neotoma_core.importers.reading import Format, Options, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.documents import ATTACHMENTS
from neotoma_core.model.schema.lens import Catalog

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
    parsed = Parsed("mbox" if is_mailbox else "eml", upload.start_encoding, iter(()))
    parsed.rows, parsed.warnings = _rows(upload, parsed), upload.warnings
    if not is_mailbox:
        from neotoma_core.importers.mail.records import ancestors

        parsed.answers = ancestors(upload.stream, _lead(upload.head))
    return parsed


def _rows(upload: Upload, parsed: Parsed) -> Iterator[Row | Unread]:
    from neotoma_core.importers.mail.records import rows

    with _plain(upload) as (stream, start):
        for row in rows(stream, start, _has_several(upload), upload.warnings):
            if isinstance(row, Row) and row.is_document:
                parsed.choices[ATTACHMENTS] = "documents"
            yield row if stream is upload.stream else row._replace(place=row.place._replace(span=None))


def attachment(source: BinaryIO, name: str, span: tuple[int, int] | None, keys: Collection[str]) -> bytes | None:
    """Return the attachment that has one of some ids, from the mail that lies at `span` if that is known."""
    from neotoma_core.importers.documents.records import content_id
    from neotoma_core.importers.mail.records import files_at

    upload = Upload(source, name, 0, lambda _: None, Options(), Catalog(()))
    with _plain(upload) as (stream, start):
        is_mailbox = _has_several(upload)
        mails = [Place("", 0, 0, span)] if span else places(stream, start, is_mailbox)
        files = (file.data for place in mails for file in files_at(stream, place, is_mailbox))
        return next((data for data in files if content_id(data) in keys), None)


def _has_several(upload: Upload) -> bool:
    # An eml file may start with a separator too, but nothing in it is quoted and no second mail follows.
    return opens_mail(_start(upload)) and upload.suffix != "eml"


@contextmanager
def _plain(upload: Upload) -> Iterator[tuple[BinaryIO, int]]:
    """Yield the file as the parser can read it, and where its first mail starts."""
    if upload.start_encoding == "utf-8" and upload.head.count(b"\r") <= 3 * upload.head.count(b"\n"):
        yield upload.stream, _lead(upload.head)
        return
    # UTF-16, or lines that end in CR: a copy is read, whose lines are the file's, but not its bytes.
    is_wide = upload.start_encoding != "utf-8"
    with TemporaryFile() as copy:
        for piece in Text(upload.stream, upload.name, upload.start_encoding if is_wide else "latin-1").pieces():
            copy.write(piece.encode("utf-8" if is_wide else "latin-1"))
        copy.seek(0)
        yield copy, _lead(copy.read(65536))


def _lead(head: bytes) -> int:
    found = _LEAD.match(head)
    return found.end() if found else 0


FORMAT = Format(_fits, _read, max_bytes=50_000_000_000)
