"""A Claude export: conversations with their messages, what Claude remembers, and the projects' documents."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.turns import Turn, first_text, list_in, moment_in, object_in, text_in
from neotoma_core.importers.decoding import Text
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.values.text import Json, clip, quoted

_SPEAKERS = {"human": "user", "user": "user", "assistant": "assistant"}
_FILLER = re.compile(r"\n?(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?\n?")
_CHATS = (r"\A\s*[\[{]", r'"chat_messages"\s*:\s*\[', r'"sender"\s*:\s*"(?:human|assistant)"|"uuid"\s*:')
_MEMORIES = r'\A[\s\[]*\{[^{]{0,200}?"(?:conversations_memory|project_memories|memory_files)"\s*:'
_PROJECTS = (
    r"\A[\s\[]*\{",
    r'"uuid"\s*:',
    r'"is_starter_project"\s*:|"prompt_template"\s*:',
)
_MANIFEST = (r"\A\s*\{", r'"data_files"\s*:\s*\[', r'"export_url"\s*:')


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
        elif n not in shown:
            yield Unread(place, turns.ABANDONED, is_meant=True)
        elif sender not in _SPEAKERS:
            yield turns.unsaid(place, sender)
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
    """Yield a note for what Claude remembers of the chats, one for each project, and one for each memory file."""
    for item in map(object_in, items(text)):
        account = first_text(item, "account_uuid")
        memories = {"": item.get("conversations_memory")} | object_in(item.get("project_memories"))
        for number, (project, value) in enumerate(memories.items(), 1):
            if (memory := text_in(value)).strip():
                title = f"Claude's memory of a project: {clip(memory, 60)}" if project else "Claude's memory"
                record = {"entity_type": "note", "external_id": f"claude:memory:{account}:{project}"}
                yield Row(record | {"title": title, "text": memory}, Place(f"memory {number}", 0, 0), {})
        for number, file in enumerate(map(object_in, list_in(item.get("memory_files"))), 1):
            path, place = first_text(file, "path"), Place(f"memory file {number}", 0, 0)
            title = f"Claude's memory: {path.strip('/').removesuffix('.md') or number}"
            key = f"claude:memory:{account}:file:{path or number}"
            yield _note(key, title, first_text(file, "content"), file.get("updated_at"), place)


def project_rows(text: Text) -> Iterator[Row | Unread]:
    """Yield a note for each project's instructions and for each of its documents, but for Claude's sample project."""
    for count, project in enumerate(map(object_in, items(text)), 1):
        name, key = first_text(project, "name") or f"Project {count}", f"claude:project:{first_text(project, 'uuid')}"
        if project.get("is_starter_project"):
            yield Unread(Place(quoted(name), 0, 0), "it is Claude's sample project.", is_meant=True)
            continue
        about = turns.joined(first_text(project, part) for part in ("description", "prompt_template"))
        if about:
            yield _note(key, f"Claude project: {name}", about, project.get("updated_at"), Place(quoted(name), 0, 0))
        for number, file in enumerate(map(object_in, list_in(project.get("docs"))), 1):
            title, place = first_text(file, "filename") or name, Place(f"{quoted(name)}, document {number}", 0, 0)
            own = f"{key}:{first_text(file, 'uuid') or title}"
            row = _note(own, title, first_text(file, "content"), file.get("created_at"), place)
            yield row._replace(record=row.record | {"tags": [name]}) if isinstance(row, Row) else row


def _note(key: str, title: str, text: str, revised: Json, place: Place) -> Row | Unread:
    record = {"entity_type": "note", "external_id": key, "title": title, "text": text}
    return Row(record | turns.observed(moment_in(revised)), place, {}) if text else Unread(place, turns.EMPTY, True)


def _read(upload: Upload) -> Parsed:
    if not upload.has(*_CHATS) and upload.has(*_MANIFEST):
        cause = f"{upload.name} only lists the zips of a Claude export."
        fix = "Download each of its export_url links in your browser into one folder, and import that folder."
        raise NeotomaError(cause, code="export_manifest", fix=fix, file=upload.name)
    read = memory_rows if upload.has(_MEMORIES) else rows if upload.has(*_CHATS) else project_rows
    return turns.parsed("claude", upload, read(upload.text))


def _fits(upload: Upload) -> bool:
    # With another type, a list of projects is meant to be read as a table.
    is_projects = upload.has(*_PROJECTS) and upload.options.entity_type in (None, "message", "conversation", "note")
    return is_projects or upload.has(*_CHATS) or upload.has(_MEMORIES) or upload.has(*_MANIFEST)


FORMAT = Format(_fits, _read, turns.MAX_EXPORT)
