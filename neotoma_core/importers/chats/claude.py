"""A Claude export: conversations with their messages, and what Claude remembers."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.turns import Turn, first_text, list_in, moment_in, object_in, text_in
from neotoma_core.importers.decoding import Text
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.values.text import Json, clip, quoted

_SPEAKERS = {"human": "user", "user": "user", "assistant": "assistant"}
_FILLER = re.compile(r"\n?(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?\n?")
_CHATS = (r"\A\s*[\[{]", r'"chat_messages"\s*:\s*\[', r'"sender"\s*:\s*"(?:human|assistant)"|"uuid"\s*:')
_MEMORIES = r'\A[\s\[]*\{[^{]{0,200}?"(?:conversations_memory|project_memories)"\s*:'


def rows(text: Text) -> Iterator[Row | Unread]:
    """Yield the rows of every conversation."""
    for number, item in enumerate(items(text, "conversations"), 1):
        fallback = f"conversation {number}"
        messages = object_in(item).get("chat_messages")
        if type(messages) is not list:
            is_empty = messages is None and bool(first_text(item, "uuid"))
            yield Unread(Place(fallback, 0, 0), "it has no list of messages.", is_meant=is_empty)
            continue
        title, started = first_text(item, "name"), moment_in(item.get("created_at"))
        opening = first_text(messages[0], "uuid", "text") if messages else ""
        key = "claude:" + (first_text(item, "uuid") or turns.digest(started, title, opening))
        found = _turns(item, key, quoted(title) if title else fallback, started)
        yield from turns.conversation_rows(key, title, moment_in(item.get("updated_at")), found)


def _branch(messages: list[dict[str, Json]], current: str) -> list[int]:
    """Return the positions of the chat's own messages. Older exports have no branches, and name no parents."""
    positions = {name: str(n) for n, one in enumerate(messages) if (name := first_text(one, "uuid"))}
    parents = {}
    for n, message in enumerate(messages):
        parent = first_text(message, "parent_message_uuid")
        # A parent that the export lost must not cut off what came before.
        parents[str(n)] = "" if parent.startswith("00000000-") else positions.get(parent, str(n - 1))
    if not any(first_text(one, "parent_message_uuid") in positions for one in messages):
        return list(range(len(messages)))
    times = {str(n): moment_in(one.get("created_at")) for n, one in enumerate(messages)}
    return list(map(int, turns.branch_to(positions.get(current) or turns.newest_leaf(parents, times), parents)))


def _turns(item: dict[str, Json], key: str, label: str, at: datetime | None) -> Iterator[Turn | Unread]:
    messages = list(map(object_in, item["chat_messages"]))
    branch = _branch(messages, first_text(item, "current_leaf_message_uuid"))
    shown = set(branch)
    for n in [*branch, *(n for n in range(len(messages)) if n not in shown)]:
        message, place = messages[n], Place(f"{label}, message {n + 1}", 0, 0)
        if not (sender := first_text(message, "sender").lower()):
            yield Unread(place, "it has no sender.")
        elif n not in shown or sender not in _SPEAKERS:
            yield Unread(place, turns.NOT_SAID if n in shown else turns.ABANDONED, is_meant=True)
        else:
            at = moment_in(message.get("created_at")) or at
            yield _turn(message, f"{key}:{first_text(message, 'uuid') or n}", place, _SPEAKERS[sender], at)


def _turn(message: dict[str, Json], key: str, place: Place, speaker: str, at: datetime | None) -> Turn:
    blocks = list_in(message.get("content"))
    said = turns.joined(first_text(one, "text") for one in blocks if first_text(one, "type") in ("text", "voice_note"))
    # Beside thinking, `text` may be a copy of it.
    if not said and not any(first_text(one, "type") == "thinking" for one in blocks):
        said = _FILLER.sub("", first_text(message, "text", "content"))
    files = [*list_in(message.get("attachments")), *list_in(message.get("files"))]
    turn = Turn(key, place, speaker, said, at, [name for one in files if (name := first_text(one, "file_name"))])
    if said.strip():
        return turn
    # A document stands in for a missing text. It is dated just before, so that it never replaces a text that an
    # earlier export still had.
    before = at - timedelta(microseconds=1) if at and at.year > 1 else None
    return turn._replace(text=turns.joined(first_text(one, "extracted_content") for one in files), revised_at=before)


def memory_rows(text: Text) -> Iterator[Row | Unread]:
    """Yield a note for what Claude remembers of the chats, and one for each project."""
    for item in map(object_in, items(text)):
        account = first_text(item, "account_uuid")
        memories = {"": item.get("conversations_memory")} | object_in(item.get("project_memories"))
        for number, (project, value) in enumerate(memories.items(), 1):
            if (memory := text_in(value)).strip():
                title = f"Claude's memory of a project: {clip(memory, 60)}" if project else "Claude's memory"
                record = {"entity_type": "note", "external_id": f"claude:memory:{account}:{project}"}
                yield Row(record | {"title": title, "text": memory}, Place(f"memory {number}", 0, 0), {})


def _read(upload: Upload) -> Parsed:
    return turns.parsed("claude", upload, (memory_rows if upload.has(_MEMORIES) else rows)(upload.text))


FORMAT = Format(lambda upload: upload.has(*_CHATS) or upload.has(_MEMORIES), _read, turns.MAX_EXPORT)
