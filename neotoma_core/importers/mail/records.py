"""The messages of a mail file, with the conversations and contacts that they need."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email.feedparser import BytesFeedParser
from email.message import Message
from tempfile import TemporaryFile
from typing import BinaryIO

from neotoma_core.importers.mail.attachments import Attachment, Documents, attachments_of
from neotoma_core.importers.mail.bodies import body_of
from neotoma_core.importers.mail.headers import Headers, Person
from neotoma_core.importers.mail.labels import discarded_as
from neotoma_core.importers.mail.splitting import places, read_at
from neotoma_core.importers.mail.threads import Threads
from neotoma_core.importers.one_type import fingerprint
from neotoma_core.importers.reading import Place, Row, Unread, Warnings
from neotoma_core.model.records import MAX_TEXT
from neotoma_core.model.values.text import Json, fold

MAX_MAIL = 50_000_000
"""How many bytes of one mail are read. Providers take no more, and a mail's text comes first."""

_MANY_NAMES = 4
_PREFIXES = re.compile(r"(?i)^(?:(?:re|fwd?|aw|wg|sv|vs|tr|rv|res|enc|antw|odp|回复|答复) ?(?:\[\d+\])? ?[:：] ?)+")
_QUOTED_FROM = re.compile(rb"\n>(>*From )")
_BLANK_LINE = re.compile(rb"\n\r*\n")


class Names:
    """The best display name for each address: one that its owner wrote before one that others did, then the newest."""

    def __init__(self) -> None:
        self._best: dict[str, tuple[bool, str, str, Place]] = {}
        self._signed: dict[str, tuple[str, ...]] = {}

    def hear(self, person: Person, is_sender: bool, sent_at: str, place: Place) -> None:
        """Take note of one mention of an address."""
        name, address = person
        if name and address and name.lower() != address:
            heard = (is_sender, sent_at, name, place)
            self._best[address] = max(heard, self._best.get(address, heard))
            if is_sender:
                self._signed[address] = tuple({fold(name), *self._signed.get(address, ())})[:_MANY_NAMES]

    def rows(self) -> Iterator[Row]:
        """Yield a contact for each named address, but for a service's that sends in the names of many people."""
        for address, (_, sent_at, name, place) in self._best.items():
            if len(self._signed.get(address, ())) < _MANY_NAMES:
                record = {"entity_type": "contact", "name": name, "email": address, "observed_at": sent_at or None}
                yield Row(record, place, {}, is_extra=True)


def rows(stream: BinaryIO, start: int, is_mailbox: bool, warnings: Warnings) -> Iterator[Row | Unread]:
    """Yield the records of a file's mails, and then those of their attachments."""
    with TemporaryFile() as spool:
        documents = Documents(spool, warnings)
        yield from _mails(stream, start, is_mailbox, warnings, documents)
        yield from documents.rows()


def files_at(stream: BinaryIO, place: Place, is_mailbox: bool) -> list[Attachment]:
    """Return the attachments of one mail."""
    first, end = place.span or (0, 0)
    with suppress(RecursionError, ValueError, TypeError, LookupError):
        return attachments_of(_parsed(stream, first, min(end, first + MAX_MAIL), is_mailbox))
    return []


def _mails(
    stream: BinaryIO, start: int, is_mailbox: bool, warnings: Warnings, documents: Documents
) -> Iterator[Row | Unread]:
    """Yield messages, conversations and contacts. A first pass over the headers finds the threads."""
    threads, names = Threads(), Names()
    discarded: dict[int, str] = {}
    for place in places(stream, start, is_mailbox):
        threads.learn(headers := Headers(_headers_at(stream, place)))
        if is_mailbox and (kind := discarded_as(headers)):
            discarded[place.line] = kind
    titled: dict[str, bool] = {}
    for place in places(stream, start, is_mailbox):
        if place.line in discarded:
            yield Unread.discarded(place, discarded[place.line])
            continue
        first, end = place.span or (0, 0)
        if end - first > MAX_MAIL:
            warnings.append(f"Of {place.label}, only the first {MAX_MAIL // 10**6} MB were read for text and files.")
        attachments: list[str] = []
        files: list[Attachment] = []
        try:
            message = _parsed(stream, first, min(end, first + MAX_MAIL), is_mailbox)
            # Of a mail that was cut off, the last file is not whole.
            files = attachments_of(message)[: -1 if end - first > MAX_MAIL else None]
            text = body_of(message, attachments)[:MAX_TEXT]
        except (RecursionError, ValueError, TypeError, LookupError):
            message, text = _headers_at(stream, place), ""
            warnings.append(f"The body of {place.label} is too damaged to read, and stays in the source.")
        headers = Headers(message)
        sender = (headers.people("from", "sender") or [Person("", "")])[0]
        recipients = [person for person in headers.people("to", "cc", "bcc") if person.address]
        record = {
            # Anyone can call themselves "user", which in a chat is the owner.
            "speaker": sender.address if sender.name.lower() in ("", "user", "assistant") else sender.name,
            "subject": headers.text("subject"),
            "text": text,
            "attachments": attachments,
            "sent_by": sender.address,
            "recipients": list(dict.fromkeys(person.address for person in recipients)),
        }
        if not any(record.values()):
            yield Unread(place, "it has no sender, subject or text.")
            continue
        found = _identified(record, headers, threads)
        # A thread is titled by the mail that opens it, and by a reply only until that one is met.
        thread, opens = found["conversation"], not (headers.ids("references") or headers.ids("in-reply-to"))
        if thread not in titled or (opens and not titled[thread]):
            titled[thread] = opens
            yield Row(_conversation(found), place, {}, is_extra=True)
        yield Row(found, place, {})
        documents.add(files, found, place)
        for index, person in enumerate((sender, *recipients)):
            names.hear(person, index == 0, found.get("observed_at", ""), place)
    yield from names.rows()


def ancestors(stream: BinaryIO, start: int) -> list[str]:
    """Return how the ids of a single mail's parent and of its thread's first mail start."""
    headers = Headers(_headers_at(stream, next(places(stream, start, False))))
    chain = headers.ids("references") or headers.ids("in-reply-to")[:1]
    return [f"mail:{one}#" for one in dict.fromkeys((*chain[-1:], *chain[:1]))]


def _identified(record: dict[str, Json], headers: Headers, threads: Threads) -> dict[str, Json]:
    """Add a mail's id, thread and time. The id covers its content, since Message-IDs are missing and repeated."""
    own = next(iter(headers.ids("message-id")), "")
    written = (given := headers.written_at()) or threads.date_of_copy(own)
    sent_at = given or headers.received_at() or written or headers.filed_at()
    content = fingerprint(
        written or (not own and sent_at) or "",
        record["sent_by"] or record["speaker"],
        record["subject"],
        # Mailboxes differ in how they quote such a line.
        re.sub(r"(?m)^>+From ", "From ", record["text"]),
        *sorted(person.address for person in headers.people("to", "cc")),
        *record["attachments"],
    )
    record = record | {
        "entity_type": "message",
        "external_id": f"mail:{own}#{content}",
        "conversation": threads.key(headers, content),
        "sent_at": sent_at,
        "observed_at": sent_at,
    }
    return {key: value for key, value in record.items() if value}


def _conversation(message: dict[str, Json]) -> dict[str, Json]:
    title = _PREFIXES.sub("", message.get("subject", "")) or "(no subject)"
    record = {"entity_type": "conversation", "external_id": message["conversation"], "title": title}
    return record | {"observed_at": message.get("observed_at")}


def _headers_at(stream: BinaryIO, place: Place) -> Message:
    first, end = place.span or (0, 0)
    blank = _BLANK_LINE.search(read_at(stream, first, min(end - first, 1 << 18)))
    parser = BytesFeedParser()
    block = read_at(stream, first, blank.start() + 1 if blank else min(end - first, 1 << 18))
    # Without its type, a mail has no parts that could fail to be read.
    parser.feed(re.sub(rb"(?im)^content-type", b"x-type", block).replace(b"\r", b""))
    return parser.close()


def _parsed(stream: BinaryIO, first: int, end: int, is_mailbox: bool) -> Message:
    parser, data = BytesFeedParser(), read_at(stream, first, end - first).replace(b"\r\r\n", b"\n")
    if is_mailbox:
        data = _QUOTED_FROM.sub(rb"\n\1", data)
    for at in range(0, len(data), 1 << 16):
        parser.feed(data[at : at + (1 << 16)])
    return parser.close()
