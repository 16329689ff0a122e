"""A Codex transcript (a rollout): one record a line, each wrapped with its time and kind, or bare in early versions."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.transcripts import lines
from neotoma_core.importers.chats.turns import Turn, first_text, list_in, moment_in, object_in, whole_in
from neotoma_core.importers.reading import Format, Place, Row, Unread, Upload
from neotoma_core.model.chats import captured
from neotoma_core.model.values.text import Json

# Codex sends its context in the user's role, each piece wrapped in a tag, of which every version has new ones.
_INJECTED = re.compile(
    r"(?s)<([a-z]+[_ ][a-z_]+|skill|heartbeat)\b.*</\1>|</?image\b[^<>]*>|# AGENTS\.md instructions.*"
    r"|(?:Another language model started to solve this problem|You were originally given instructions from a user"
    r"|Warning: (?:apply_patch was requested|The maximum number of unified exec)).*"
)
_EVENT_SPEAKERS = {"user_message": "user", "agent_message": "assistant"}
_WRAPPED = r'\A\s*\{[^{\n]{0,300}"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context)".{0,300}"payload"'
_SORTED = r'\A\s*\{[^{\n]{0,300}"payload"\s*:[^\n]*"type"\s*:\s*"session_meta"'
_BARE = (r'\A\s*\{(?=[^\n]*"id"\s*:)[^\n]*"timestamp"\s*:', r'"record_type"\s*:\s*"state"|"type"\s*:\s*"input_text"')
_WHOLE = (r'\A\s*\{\s*"session"\s*:\s*\{', r'"items"\s*:\s*\[', r'"type"\s*:\s*"input_text"')


def _records(upload: Upload) -> Iterator[tuple[Place, dict[str, Json]]]:
    """Yield the records of any layout in the newest one's form."""
    for number, (place, record) in enumerate(_whole(upload) if upload.has(*_WHOLE) else lines.records(upload.text)):
        if not record or "payload" in record:
            yield place, record
        elif number == 0 and "type" not in record:
            yield place, {"type": "session_meta", "timestamp": record.get("timestamp"), "payload": record}
        else:
            yield place, {"type": "response_item", "payload": record}


def _whole(upload: Upload) -> Iterator[tuple[Place, dict[str, Json]]]:
    for whole in map(object_in, items(upload.text)):
        yield Place("session", 0, 0), object_in(whole.get("session"))
        for number, item in enumerate(list_in(whole.get("items")), 1):
            yield Place(f"item {number}", 0, 0), object_in(item)


def _is_message(record: dict[str, Json]) -> bool:
    item = object_in(record.get("payload"))
    is_item = record.get("type") == "response_item" and item.get("type") in ("message", None)
    return is_item and item.get("role") in ("user", "assistant")


def _blocks(item: Json) -> list[str]:
    content = object_in(item).get("content")
    return [first_text(one, "text") for one in list_in(content)] or [first_text(item, "content", "message")]


class _Rollout:
    """One session. A first pass finds its id and title, what the person typed, and the turns that they took back."""

    def __init__(self, upload: Upload) -> None:
        self._upload = upload
        self._session: dict[str, Json] = {}
        self._title, self._has_items = "", False
        self._ended: datetime | None = None
        self._typed: set[str] = set()
        for _, record in _records(upload):
            item = object_in(record.get("payload"))
            self._ended = moment_in(record.get("timestamp")) or self._ended
            self._has_items |= _is_message(record)
            self._title = first_text(item, "thread_name") or self._title
            # A fork repeats its parent's header after its own.
            if record.get("type") == "session_meta":
                self._session = self._session or item
            elif item.get("type") == "user_message" or first_text(item.get("item"), "type") == "UserMessage":
                self._typed.update(turns.digest(text.strip()) for text in _blocks(item.get("item") or item))

    def rows(self) -> Iterator[Row | Unread]:
        """Yield the session as one conversation."""
        session = first_text(self._session, "id") or turns.digest(self._upload.name.rpartition("/")[2])
        key = f"codex:{session}"
        yield from turns.conversation_rows(key, self._title, self._ended, self._turns(key))

    def _spoken(self, record: dict[str, Json]) -> tuple[str, str]:
        """Return a record's speaker and text. Events repeat the messages, and count only if those are missing."""
        item = object_in(record.get("payload"))
        event = "" if self._has_items else first_text(item, "type")
        speaker = first_text(item, "role") if _is_message(record) else _EVENT_SPEAKERS.get(event, "")
        if speaker != "user":
            return speaker, turns.joined(_blocks(item)) if speaker else ""
        own = (text for text in _blocks(item) if not self._is_injected(text.strip()))
        return speaker, turns.joined(captured.typed(text) for text in own)

    def _is_injected(self, text: str) -> bool:
        return bool(_INJECTED.fullmatch(text)) and turns.digest(text) not in self._typed

    def _taken_back(self) -> set[int]:
        """Return the positions of the records that a rollback dropped."""
        prompts: list[int] = []
        dropped: set[int] = set()
        for position, (_, record) in enumerate(_records(self._upload)):
            item, (speaker, said) = object_in(record.get("payload")), self._spoken(record)
            count, blocks = whole_in(item.get("num_turns")) or 0, map(object_in, list_in(item.get("content")))
            if speaker == "user" and (said or any("image_url" in one for one in blocks)):
                prompts.append(position)
            elif item.get("type") == "thread_rolled_back" and count > 0 and prompts:
                dropped.update(range(prompts[-count:][0], position))
                del prompts[-count:]
        return dropped

    def _turns(self, key: str) -> Iterator[Turn | Unread]:
        at, seen, dropped = None, Counter[str](), self._taken_back()
        is_subagent = "subagent" in object_in(self._session.get("source"))
        for position, (place, record) in enumerate(_records(self._upload)):
            (speaker, said), at = self._spoken(record), moment_in(record.get("timestamp")) or at
            # Messages have no ids. Their text is left out of this one, so that masking a secret does not change it.
            name = turns.digest(at, speaker)
            seen[name] += 1
            if not record:
                yield Unread(place, lines.BROKEN)
            elif not said:
                item = object_in(record.get("payload"))
                yield turns.unsaid(place, first_text(item, "role") if item.get("type") == "message" else "")
            elif is_subagent:
                yield Unread(place, lines.SUBAGENT, is_meant=True)
            elif position in dropped:
                yield Unread(place, turns.ABANDONED, is_meant=True)
            else:
                yield Turn(f"{key}:{name}:{seen[name]}", place, speaker, said, at, session=key)


FORMAT = Format(
    lambda upload: upload.has(f"{_WRAPPED}|{_SORTED}") or upload.has(*_BARE) or upload.has(*_WHOLE),
    lambda upload: turns.parsed("codex", upload, _Rollout(upload).rows()),
    turns.MAX_EXPORT,
)
