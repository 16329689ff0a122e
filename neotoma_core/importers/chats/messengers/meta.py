"""A chat of Messenger or Instagram, in files of 10,000 messages, or one of Messenger's encrypted chats."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.turns import Turn, first_text, list_in, moment_in, object_in, text_in
from neotoma_core.importers.decoding import decode
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.values.text import Json

_SIGNS = (r"\A\s*\{", r'"messages"\s*:\s*\[')
_PLAIN = (*_SIGNS, r'"sender_name"\s*:', r'"timestamp_ms"\s*:')
_ENCRYPTED = (*_SIGNS, r'"senderName"\s*:', r'"threadName"\s*:|"isUnsent"\s*:')
_PAGE = re.compile(r"(?:\A|/)message_\d+\.html\Z")
_PROFILES = (
    "../../autofill_information.json",
    "../../../../personal_information/profile_information/profile_information.json",
    "../../../../personal_information/personal_information/personal_information.json",
    "../../../profile_information/profile_information.json",
    "../../../personal_information/personal_information.json",
)
_MEDIA = ("photos", "videos", "audio_files", "files", "gifs", "media")
_NOTICE = re.compile(
    r"(?:.{1,100} )?(?:[Rr]eacted \S+ to your message|[Ll]iked a message) ?"
    r"|You (?:are now connected on Messenger|can now (?:message and call|call) each other).*"
)
_STAND_IN = re.compile(r".{1,100} sent an attachment\.")


def _mended(text: str) -> str:
    """Return a text as it was typed. Meta escapes each byte of its UTF-8 as if it were a character."""
    with suppress(UnicodeError):
        return unicodedata.normalize("NFC", text).encode("latin-1").decode()
    return text


def _field(item: Json, *keys: str) -> str:
    return _mended(first_text(item, *keys))


@lru_cache(maxsize=len(_PROFILES))
def _own_names(data: bytes) -> set[str]:
    """Return what may be the owner's name in a profile, parsed once for all the chats."""
    names: list[Json] = []
    with suppress(NeotomaError):
        for whole in items(decode(io.BytesIO(data), "", None)[0]):
            for profile in object_in(whole).values():
                names += [object_in(object_in(profile).get("name")).get("full_name")]
                names += list_in(object_in(profile).get("FULL_NAME"))[:1]
                # Instagram's keys are in the account's language.
                cells = (object_in(object_in(one).get("string_map_data")).values() for one in list_in(profile))
                names += [first_text(cell, "value") for some in cells for cell in some]
    return {_mended(name) for name in map(text_in, names) if name}


def _owner(upload: Upload, people: list[str]) -> str:
    """Return the owner's name in a chat, if the export gives it and nobody else there has it."""
    for path in _PROFILES:
        names = _own_names(data) if (data := upload.beside(path)) else set()
        if len(own := [name for name in people if name in names]) == 1:
            return own[0]
    return ""


def rows(upload: Upload) -> Iterator[Row | Unread]:
    """Yield a file's messages in the order in which they were sent."""
    for chat in map(object_in, items(upload.text)):
        people = [_field(one, "name") or _mended(text_in(one)) for one in list_in(chat.get("participants"))]
        title = _field(chat, "title") or re.sub(r"_\d+\Z", "", _field(chat, "threadName")) or ", ".join(people)
        # A thread's path changes when it is archived or renamed, but for the id at its end.
        thread = first_text(chat, "thread_path").rpartition("/")[2].rpartition("_")[2]
        key = f"meta:{thread or turns.digest(title, *sorted(people))}"
        yield from turns.conversation_rows(key, title, None, _turns(chat, key, _owner(upload, people)))


def _turns(chat: dict[str, Json], key: str, owner: str) -> Iterator[Turn | Unread]:
    listed = enumerate(list_in(chat.get("messages")), 1)
    found = [_turn(Place(f"message {number}", 0, 0), object_in(one), owner) for number, one in listed]
    yield from (one for one in found if isinstance(one, Unread))
    said = [one for one in (found if "threadName" in chat else reversed(found)) if isinstance(one, Turn)]
    seen = Counter[str]()
    for turn in sorted(said, key=lambda one: one.sent_at.timestamp() if one.sent_at else 0):
        seen[turn.key] += 1
        yield turn._replace(key=f"{key}:{turn.key}:{seen[turn.key]}")


def _turn(place: Place, message: dict[str, Json], owner: str) -> Turn | Unread:
    sent_at = moment_in(message.get("timestamp_ms") or message.get("timestamp"))
    if not sent_at:
        return Unread(place, "it has no time.")
    text, speaker = _field(message, "content", "text"), _field(message, "sender_name", "senderName")
    is_event = "call_duration" in message or message.get("type") in ("Call", "Subscribe", "Unsubscribe", "placeholder")
    if is_event or message.get("is_unsent") or message.get("isUnsent") or _NOTICE.fullmatch(text):
        return Unread(place, "it is a notice, or was unsent.", is_meant=True)
    # Messages have no ids. People change their names, and files get new ones in each export.
    name = turns.digest(sent_at, text)
    files = [first_text(one, "uri") for kind in _MEDIA for one in list_in(message.get(kind))]
    files = [path.partition("?")[0].rpartition("/")[2] for path in files if "/" in path]
    link = _field(message.get("share"), "link")
    text = "" if (link or files) and _STAND_IN.fullmatch(text) else text
    turn = Turn(name, place, turns.named(speaker), turns.joined((text, "" if link in text else link)), sent_at, files)
    return turns.owners(turn) if owner and speaker == owner else turn


def _is_page(upload: Upload) -> bool:
    return bool(_PAGE.search(upload.name)) and upload.has(r"\A\s*<", r"\b_a6-g\b|\b_3-95\b")


def _read(upload: Upload) -> Parsed:
    if _is_page(upload):
        cause = f"{upload.name} is a chat of Messenger or Instagram as a web page, whose times have no zone."
        fix = "Download your information again, and choose the format JSON."
        raise NeotomaError(cause, code="unknown_format", fix=fix, file=upload.name)
    return turns.parsed("instagram" if "instagram" in upload.name.lower() else "messenger", upload, rows(upload))


FORMAT = Format(lambda upload: upload.has(*_PLAIN) or upload.has(*_ENCRYPTED) or _is_page(upload), _read, 200_000_000)
