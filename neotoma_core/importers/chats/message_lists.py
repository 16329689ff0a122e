"""Lists of `{role, content}` messages, as programs save them: bare, or each chat's under `messages`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, tzinfo
from itertools import islice

import ijson  # type: ignore[import-untyped]

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.turns import Turn, first_text, object_in, text_in
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.chats import roles
from neotoma_core.model.schema.definition import RESERVED_KEYS
from neotoma_core.model.values.text import Json, as_text
from neotoma_core.model.values.times import from_micros, micros_of

_PLACES_OF_A_ROLE = ("role", "item.role", "messages.item.role", "item.messages.item.role", "item.item.role")
_CHAT_IDS = ("conversation_id", "session_id", "thread_id", "chat_id", "conversation")
_TIMES = ("sent_at", "timestamp", "created_at", "observed_at")
_NOT_COPIED = {*RESERVED_KEYS, *_CHAT_IDS, "external_id", "messages"}


def _fits(upload: Upload) -> bool:
    options = upload.options
    if options.columns or options.entity_type not in (None, "message", "conversation"):
        return False
    if not upload.has(r"\A\s*[\[{]", r'"role"\s*:', r'"content"\s*:') or upload.has(r'"entity_type"\s*:'):
        return False
    found = []
    with suppress(ijson.JSONError, ValueError, ArithmeticError):  # The start may end anywhere.
        for place, _, value in islice(ijson.parse(upload.start.encode(), multiple_values=True, use_float=True), 500):
            if place in _PLACES_OF_A_ROLE:
                found.append(text_in(value).lower() in roles.ROLES)
    return bool(found) and all(found)


def _chats(upload: Upload) -> Iterator[tuple[dict[str, Json], list[tuple[str, Json]]]]:
    """Yield what is said of each chat, and its messages with their places."""
    bare: dict[str, list[tuple[str, Json]]] = {}
    for number, item in enumerate(items(upload.text), 1):
        if type(listed := item if type(item) is list else object_in(item).get("messages")) is list:
            yield object_in(item), [(f"conversation {number}, message {n}", one) for n, one in enumerate(listed, 1)]
        else:
            bare.setdefault(_id_in(item, *_CHAT_IDS), []).append((f"message {number}", item))
    for chat_id, messages in bare.items():
        yield {"id": chat_id, "title": first_text(messages[0][1], "conversation")}, messages


def _id_in(item: Json, *keys: str) -> str:
    return next((as_text(value) for key in keys if (value := object_in(item).get(key)) not in (None, "")), "")


def _rows(upload: Upload) -> Iterator[Row | Unread]:
    seen: Counter[str] = Counter()

    def key_of(*parts: object) -> str:
        """Return a key that stays as the file grows, from some content and how often that came before."""
        seen[digest := turns.digest(*parts)] += 1
        return f"chat:{digest}:{seen[digest]}"

    for about, messages in _chats(upload):
        read = [_turn(Place(label, 0, 0), one, upload.options.zone) for label, one in messages]
        opening = next(((one.text, one.sent_at) for one, _ in read if isinstance(one, Turn)), None)
        chat_id = _id_in(about, *_CHAT_IDS, "id")
        key = key_of(chat_id or upload.name.rpartition("/")[2], opening)
        keyed = (one._replace(key=key_of(key, one.speaker, one.text)) if type(one) is Turn else one for one, _ in read)
        more = {one.place: others for one, others in read}
        of_chat = {name: value for name, value in about.items() if name not in ("id", "title")}
        for row in turns.conversation_rows(key, first_text(about, "title"), None, keyed):
            if isinstance(row, Row):
                others = of_chat if row.is_extra else more[row.place]
                kept = {name: value for name, value in others.items() if name not in _NOT_COPIED}
                row = row._replace(record=kept | row.record)
            yield row


def _turn(place: Place, item: Json, zone: tzinfo) -> tuple[Turn | Unread, dict[str, Json]]:
    """Return a message, still without its key, and its other values."""
    if not roles.has_role(item):
        return Unread(place, "it lacks a chat's role, such as user, or content."), {}
    others = dict(roles.as_message({name: value for name, value in item.items() if name not in RESERVED_KEYS[:2]}))
    speaker, text = text_in(others.pop("speaker", None)), others.pop("text", None)
    if item["role"].lower() not in roles.SPEAKERS or (text is None and "tool_calls" in item):
        return Unread(place, turns.NOT_SAID, is_meant=True), {}
    timed = next((name for name in _TIMES if name in others), "")
    if sent_at := _moment(others.get(timed), zone):
        del others[timed]
    return Turn("", place, speaker, "" if text is None else text_in(as_text(text)), sent_at), others


def _moment(value: Json, zone: tzinfo) -> datetime | None:
    """Return a message's time. One that names no zone is in the owner's."""
    if type(value) is str and "-" in value:
        with suppress(NeotomaError):
            return from_micros(micros_of(value, zone, "sent_at"))
    return turns.moment_in(value)


def _read(upload: Upload) -> Parsed:
    return turns.parsed("message-list", upload, _rows(upload))


FORMAT = Format(_fits, _read)
