"""Telegram Desktop's JSON export, of one chat or of a whole account."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, tzinfo
from itertools import groupby

from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import Path, values
from neotoma_core.importers.chats.turns import Turn, first_text, list_in, moment_in, object_in, text_in, whole_in
from neotoma_core.importers.reading import Format, Place, Row, Unread, Upload
from neotoma_core.model.values.text import Json, quoted

NOTICE = "it is a notice from Telegram."
_CHAT = (
    r'\A\s*\{[^\[]*"messages"\s*:\s*\[',
    r'"type"\s*:\s*"(?:message|service)"',
    r'"(?:from_id|actor_id|date_unixtime|text_entities)"\s*:',
    r'"date"\s*:\s*"\d{4}-|"date_unixtime"',
)
_ACCOUNT = (
    r"\A\s*\{",
    r'"(?:chats|contacts)"\s*:\s*\{\s*"(?:about|list)"\s*:',
    r'"about"\s*:\s*"[^"]{0,500}Telegram|"from_id"|"date_unixtime"|"personal_information"',
)


def _is_opened(path: Path) -> bool:
    """Tell whether a value is a chat, lies around chats or is a list of messages, any of which may be very large."""
    if path[:1] in (("chats",), ("left_chats",)):
        return path[1:2] in ((), ("list",)) and path[3:] in ((), ("messages",))
    return path in ((), ("messages",))


def _chat_of(path: Path) -> Path | None:
    """Return the path of the chat that a message is in, or None for any other value."""
    return path[:-2] if path[-2:-1] == ("messages",) else None


def rows(upload: Upload) -> Iterator[Row | Unread]:
    """Yield every chat, and an account's contacts. Keys have no order, so a first pass reads all but messages."""
    objects = defaultdict[Path, dict[str, Json]](dict)
    for path, value in values(upload.text, _is_opened):
        if path and _chat_of(path) is None:
            objects[path[:-1]][str(path[-1])] = value
    owner = _number(object_in(objects[()].get("personal_information")).get("user_id"))
    for chat, found in groupby(values(upload.text, _is_opened), lambda pair: _chat_of(pair[0])):
        if chat is not None:
            messages = (object_in(message) for _, message in found)
            yield from _Chat(objects[chat], owner, upload.options.zone).rows(messages)
    yield from _contacts(objects[()].get("contacts"))


class _Chat:
    def __init__(self, header: dict[str, Json], owner: str, zone: tzinfo) -> None:
        self._is_saved = header.get("type") == "saved_messages"
        self._name = first_text(header, "name") or ("Saved messages" if self._is_saved else "Deleted account")
        self._key = f"telegram:{_number(header.get('id')) or turns.digest(self._name)}"
        self._owner, self._zone, self._seen = owner, zone, Counter[str]()

    def rows(self, messages: Iterator[dict[str, Json]]) -> Iterator[Row | Unread]:
        label = quoted(self._name)
        found = (self._turn(Place(f"{label}, message {n}", 0, 0), one) for n, one in enumerate(messages, 1))
        return turns.conversation_rows(self._key, f"Telegram: {self._name}", None, found)

    def _turn(self, place: Place, message: dict[str, Json]) -> Turn | Unread:
        if message.get("type") == "service":
            return Unread(place, NOTICE, is_meant=True)
        if not (sent_at := self._moment(message, "date")):
            return Unread(place, "it has no time.")
        sender, revised_at = _number(message.get("from_id")), self._moment(message, "edited")
        speaker = turns.named(first_text(message, "from")) or f"Deleted account {sender}".strip()
        said = turns.joined((_text(message.get("text")) or first_text(message, "sticker_emoji"), *_shared(message)))
        if "forwarded_from" in message:
            said = forwarded(first_text(message, "forwarded_from"), said)
        # A file that was not downloaded has a sentence in brackets for its path.
        path = first_text(message, "file_name", "file", "photo")
        files = [] if re.fullmatch(r"\(.*\)|", path) else [path.rpartition("/")[2]]
        if (number := whole_in(message.get("id"))) is None:
            self._seen[digest := turns.digest(sent_at, said)] += 1
        key = f"{digest}:{self._seen[digest]}" if number is None else number
        turn = Turn(f"{self._key}:{key}", place, speaker, said, sent_at, files, revised_at)
        return turns.owners(turn) if self._is_saved or (sender and sender == self._owner) else turn

    def _moment(self, message: dict[str, Json], key: str) -> datetime | None:
        """Return a time. Older exports give only the clock of the computer, and 1970 for never."""
        moment = moment_in(message.get(f"{key}_unixtime")) or moment_in(first_text(message, key), self._zone)
        return moment if moment and moment.year > 1970 else None


def forwarded(author: str, text: str) -> str:
    """Return a forwarded text under its author's name, since these are not the sender's own words."""
    return f"Forwarded from {author or 'a deleted account'}:\n{text}" if text.strip() else ""


def _number(value: Json) -> str:
    return str(whole_in(value) or text_in(value).removeprefix("user"))


def _text(value: Json) -> str:
    """Return a text, which is a list of pieces if it has links or formatting."""
    pieces = list_in(value) or [value]
    return "".join(
        text_in(piece) or turns.linked(text_in(object_in(piece).get("text")), first_text(piece, "href"))
        for piece in pieces
    )


def _shared(message: dict[str, Json]) -> Iterator[str]:
    if poll := object_in(message.get("poll")):
        answers = (f"- {_text(object_in(one).get('text'))}" for one in list_in(poll.get("answers")))
        yield "\n".join((f"Poll: {_text(poll.get('question'))}", *answers))
    if person := object_in(message.get("contact_information")):
        yield f"Contact: {_words(person, 'first_name', 'last_name', 'phone_number')}"
    if spot := object_in(message.get("location_information")):
        name = _words(message, "place_name", "address")
        yield f"Location: {name or ', '.join(str(spot.get(key)) for key in ('latitude', 'longitude'))}"


def _words(item: Json, *keys: str) -> str:
    return " ".join(filter(None, (first_text(item, key).strip() for key in keys)))


def _contacts(contacts: Json) -> Iterator[Row]:
    for number, one in enumerate(list_in(object_in(contacts).get("list")), 1):
        name, phone = _words(one, "first_name", "last_name"), re.sub(r"\A00", "+", first_text(one, "phone_number"))
        if name and phone:
            record = {"entity_type": "contact", "external_id": f"telegram:contact:{turns.digest(phone)}"}
            yield Row(record | {"name": name, "phone": phone}, Place(f"contact {number}", 0, 0), {}, is_extra=True)


FORMAT = Format(
    lambda upload: upload.has(*_CHAT) or upload.has(*_ACCOUNT),
    lambda upload: turns.parsed("telegram", upload, rows(upload)),
    turns.MAX_EXPORT,
)
