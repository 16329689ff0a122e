"""Shared by the chat formats: a turn of a chat, its row, and lenient access to JSON values."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from neotoma_core.importers.decoding import without_surrogates
from neotoma_core.importers.reading import Parsed, Place, Row, Unread, Upload
from neotoma_core.model.chats.captured import stand_in_title
from neotoma_core.model.values.text import Json, quoted

MAX_EXPORT = 20_000_000_000
ABANDONED = "it is on a branch that was abandoned."
NOT_SAID = "it is tool use, thinking or a hidden prompt."
EMPTY = "it is empty."
_ROLES = ("user", "owner", "me", "i", "human", "you", "self", "myself", "assistant", "system", "tool")
_KNOWN_ROLES = ("user", "assistant", "system", "developer", "tool", "function", "info", "warning", "error")


class Turn(NamedTuple):
    """One thing that someone said. `revised_at` is when it got this text, if that is not when it was sent."""

    key: str
    place: Place
    speaker: str
    text: str
    sent_at: datetime | None
    attachments: Sequence[str] = ()
    revised_at: datetime | None = None
    session: str = ""


def owners(turn: Turn) -> Turn:
    """Return a turn as the owner's. It is dated just after, so that no file that only names them undoes that."""
    at = turn.revised_at or turn.sent_at
    return turn._replace(speaker="user", revised_at=at + timedelta(microseconds=1) if at and at.year < 9999 else at)


def named(speaker: str) -> str:
    """Return a name that someone chose, such that it cannot pass for the owner or an assistant."""
    return f"{speaker} (contact)" if speaker.strip().lower() in _ROLES else speaker


def unsaid(place: Place, role: str) -> Unread:
    """Return a row that is neither the person's nor the assistant's. An unknown role may hide one that is."""
    if not role or role in _KNOWN_ROLES:
        return Unread(place, NOT_SAID, is_meant=True)
    return Unread(place, f"its speaker, {quoted(role)}, is unknown.")


def linked(label: str, address: str) -> str:
    """Return a link's words with its address, unless they are that address."""
    is_address = address.rstrip("/") in (f"{scheme}{label.rstrip('/')}" for scheme in ("", "http://", "https://"))
    return f"{label} ({address})" if address and not is_address else label


def parsed(name: str, upload: Upload, rows: Iterator[Row | Unread]) -> Parsed:
    """Return the result for a file of a chat export, whose types no option can change."""
    if (given := upload.options.entity_type) not in (None, "message", "conversation"):
        upload.warnings.append(f"{upload.name} is part of a chat export, so the type {given} was not used.")
    return upload.parsed(name, rows)


def observed(moment: datetime | None) -> dict[str, Json]:
    """Return a record's `observed_at`, if it has one."""
    return {"observed_at": moment.isoformat()} if moment else {}


def conversation_rows(
    key: str, title: str, titled_at: datetime | None, turns: Iterable[Turn | Unread]
) -> Iterator[Row | Unread]:
    """Yield a chat's rows, with its conversation before the first message. Without a title, that message names it."""
    is_started = False
    for turn in turns:
        if isinstance(turn, Unread):
            yield turn
        elif not (turn.text.strip() or turn.attachments):
            yield Unread(turn.place, EMPTY, is_meant=True)
        else:
            if not is_started:
                is_started = True
                # A stand-in is dated at the chat's start, so that it never replaces a real title.
                name = title.strip() or stand_in_title(turn.text) or turn.attachments[0]
                record = {"entity_type": "conversation", "external_id": key, "title": name}
                at = titled_at if title.strip() and titled_at else turn.sent_at
                yield Row(record | observed(at), turn.place, {}, is_extra=True)
            yield _message(key, turn)


def _message(conversation: str, turn: Turn) -> Row:
    fields = {
        "speaker": turn.speaker,
        "text": turn.text if turn.text.strip() else None,
        "sent_at": turn.sent_at and turn.sent_at.isoformat(),
        "attachments": list(dict.fromkeys(turn.attachments)),
    }
    record = {"entity_type": "message", "external_id": turn.key, "conversation": conversation}
    said = {name: value for name, value in fields.items() if value}
    return Row(record | said | observed(turn.revised_at or turn.sent_at), turn.place, {}, session=turn.session)


def branch_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """Return the nodes from a tree's root to a leaf. A missing parent or a circle ends the way up."""
    found: dict[str, None] = {}
    while leaf in parents and leaf not in found:
        found[leaf] = None
        leaf = parents[leaf]
    return list(reversed(found))


def newest_leaf(parents: Mapping[str, str], times: Mapping[str, datetime | None]) -> str:
    """Return the end of the branch that was written last. Between equal times, the later in the file wins."""
    inner = set(parents.values())
    leaves = [node for node in parents if node not in inner] or list(parents)
    return max(reversed(leaves), key=lambda node: times[node] or datetime.min.replace(tzinfo=UTC), default="")


def digest(*parts: object) -> str:
    """Return a stable id for what has none."""
    return hashlib.sha256("\x1f".join(map(str, parts)).encode(errors="replace")).hexdigest()[:24]


def text_in(value: Json) -> str:
    """Return a value if it is text, with any half of a character replaced."""
    return without_surrogates(value) if type(value) is str else ""


def whole_in(value: Json) -> int | None:
    """Return a value if it is a whole number, also one that a program has rewritten as text or with a point."""
    found = re.fullmatch(r"(-?[0-9]{1,20})(?:\.0*)?", str(value)) if not isinstance(value, list | dict) else None
    return int(found[1]) if found else None


def object_in(value: Json) -> dict[str, Json]:
    """Return a value if it is an object."""
    return value if type(value) is dict else {}


def list_in(value: Json) -> list[Json]:
    """Return a value if it is a list."""
    return value if type(value) is list else []


def first_text(item: Json, *keys: str) -> str:
    """Return the first of an object's values under these keys that is not blank."""
    return next((text for key in keys if (text := text_in(object_in(item).get(key))).strip()), "")


def joined(texts: Iterable[str]) -> str:
    """Return the parts of a message as paragraphs."""
    return "\n\n".join(text for text in texts if text.strip())


def moment_in(value: Json, zone: tzinfo = UTC) -> datetime | None:
    """Return the instant for an ISO time, by default in `zone`, or for seconds or milliseconds since 1970."""
    try:
        if type(value) is str and not value.replace(".", "", 1).isdigit():
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
        seconds = float(value)
        return datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC) if seconds > 1 else None
    except (TypeError, ValueError, OverflowError, OSError):
        return None
