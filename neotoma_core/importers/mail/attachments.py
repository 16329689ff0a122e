"""The files that are attached to mails, as documents. Their bytes stay in the mailbox's source, and nowhere else."""

import io
import marshal
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import MessageError
from email.message import Message
from typing import BinaryIO, NamedTuple, cast

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import text_of
from neotoma_core.importers.documents import photos, web_pages, word
from neotoma_core.importers.documents.records import Content, content_id, record_of
from neotoma_core.importers.mail.bodies import SIGNATURES, body_of, file_name, parameter, payload_of
from neotoma_core.importers.mail.headers import Headers, raw_text
from neotoma_core.importers.notes import pdf
from neotoma_core.importers.reading import Place, Row, Warnings
from neotoma_core.model.documents import ATTACHED_TO
from neotoma_core.model.values.text import Json, quoted

MAX_LOGO = 100_000
"""A picture in a mail's text is a logo unless it has more bytes than this, or a camera dated it."""
_FAULTS = (RecursionError, ValueError, TypeError, LookupError, AttributeError, MessageError)


class Attachment(NamedTuple):
    """An attached file. `is_embedded` if it is a picture that the mail's text shows."""

    name: str
    data: bytes
    part: Message
    is_embedded: bool


def attachments_of(message: Message) -> list[Attachment]:
    """Return a mail's files, and those of the mails in it, without cryptographic signatures and empty files."""
    named, shown, found = list[Message](), set[str](), []
    with suppress(*_FAULTS):
        named = [one for one in message.walk() if one.get_content_maintype() != "multipart" and _is_file(one)]
        pages = (payload_of(one) for one in message.walk() if one.get_content_type() == "text/html")
        for page in pages if any("content-id" in one for one in named) else ():
            shown.update(re.findall(r"""cid:([^\s"'<>)]+)""", page.decode("latin-1")))
    for part in named:
        with suppress(*_FAULTS):
            name, cid = file_name(part), str(part.get("content-id", "")).strip("<> ")
            if part.get_content_type() == "message/rfc822" and part.is_multipart():
                inner = cast(list[Message], part.get_payload())[0]
                name = name or f"{Headers(inner).text('subject') or 'message'}.eml".replace("/", "-")
                data = inner.as_bytes(policy=inner.policy.clone(max_line_length=0))
            else:
                data = payload_of(part)
            is_inline = bool(cid) and (part.get_content_disposition() != "attachment" or cid in shown)
            is_picture = part.get_content_maintype() == "image" or bool(photos.kind_of(data))
            if data.strip():
                found.append(Attachment(name or "unnamed", data, part, is_inline and is_picture))
    return found


def _is_file(part: Message) -> bool:
    kind, is_attached = part.get_content_type(), part.get_content_disposition() == "attachment"
    if kind == "message/rfc822":  # One that is not attached is read as a part of the text.
        return is_attached
    return kind not in SIGNATURES and (is_attached or kind.startswith("image/") or bool(file_name(part)))


def _content(file: Attachment) -> Content:
    """Read a file by its bytes, since mail programs call nearly anything application/octet-stream."""
    name, data, part, _ = file
    kind, suffix = raw_text(part.get_content_type()), name.lower().rpartition(".")[2]
    if pdf.is_pdf(data[:1024], suffix):
        return pdf.content_of(data, name)
    if photos.kind_of(data):
        return photos.content_of(data, name)
    if data.startswith(b"PK\x03\x04") and word.is_word(io.BytesIO(data)):
        return word.content_of(data, name)
    if kind == "message/rfc822" and part.is_multipart():
        return Content(kind, body_of(cast(list[Message], part.get_payload())[0], []))
    if kind == "text/html" or suffix in ("html", "htm"):
        return web_pages.content_of(data, name, parameter(part, "charset"))
    # A part that declares no type counts as plain text, whatever it holds.
    if (kind in ("text/plain", "text/csv", "text/markdown") or suffix in ("txt", "md", "csv")) and b"\0" not in data:
        return Content(kind, re.sub(r"\r\n?", "\n", text_of(data, parameter(part, "charset"))).lstrip("\ufeff"))
    return Content(kind)


class Documents:
    """The documents of one mailbox. Their texts wait in a file until it is known which mails each came with."""

    def __init__(self, spool: BinaryIO, warnings: Warnings) -> None:
        self._spool, self._warnings = spool, warnings
        self._found: dict[str, tuple[Place, dict[str, None]]] = {}

    def add(self, files: list[Attachment], message: dict[str, Json], place: Place) -> None:
        """Take the files of one mail. One that cannot be read is kept without its text."""
        for file in files:
            if (key := content_id(file.data)) not in self._found:
                try:
                    content, fault = _content(file), ""
                except (NeotomaError, *_FAULTS) as error:
                    content = Content(raw_text(file.part.get_content_type()))
                    fault = error.cause if isinstance(error, NeotomaError) else f"{quoted(file.name)} is damaged."
                if file.is_embedded and len(file.data) <= MAX_LOGO and not content.taken_at:
                    continue
                if fault:
                    self._warnings.append(f"An attachment of {place.label} is kept, but was not read: {fault}")
                record = record_of(content, file.name.replace("\\", "/"), file.data)
                marshal.dump(record | {"observed_at": message.get("observed_at")}, self._spool)
                self._found[key] = place, {}
            self._found[key][1][message["external_id"]] = None

    def rows(self) -> Iterator[Row]:
        """Yield a document for each distinct file."""
        self._spool.seek(0)
        for place, messages in self._found.values():
            record = marshal.load(self._spool) | {ATTACHED_TO: list(messages)}
            yield Row(record, place, {}, is_extra=True, is_document=True)
