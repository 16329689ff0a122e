"""Messages, read as a chat."""

from contextlib import suppress
from functools import partial

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.values.text import fold
from neotoma_core.model.values.types import elements
from neotoma_core.recall.text.words import owner_speakers
from neotoma_core.results import Entity, Found
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.entity.travel import When
from neotoma_core.ui.markup import Content, Html, tag, text
from neotoma_core.ui.widgets import empty, heading, pager

_PAGE, _SCAN = 20, 200


def chat(memory: Memory, entity: Entity, when: When, display: Display) -> Content:
    """Return a page of a conversation, or the page of its conversation that holds a message."""
    thread = entity.id if entity.type == "conversation" else conversation_of(entity)
    if not thread or not _can_chat(display):
        return None
    offset = address.offset(_PAGE, "messages")
    if thread != entity.id and not address.get("messages"):
        offset = _position(memory, thread, entity) // _PAGE * _PAGE
    found = _messages_then(memory, thread, when, offset) if when.day else _messages(memory, thread, _PAGE, offset)
    name = "Messages" if thread == entity.id else ("In ", mention(thread, entity.names[thread]))
    said = bubbles(memory, found.items, entity.id, display) if found.total else empty("No messages yet")
    return heading(name, f"{found.total:,} in all"), said, pager(found, _PAGE, "messages")


def in_context(memory: Memory, message_id: str, display: Display) -> Content:
    """Return a message between its neighbours, with a link to it and to its conversation."""
    try:
        message = memory.get(message_id, include_deleted=True)
    except NeotomaError:
        return tag("div.muted", "Taken from a message that is no longer in memory.")
    if message.type != "message" or message.deleted:
        return tag("div", "Taken from ", mention(message.id, message.name), ", since deleted" * message.deleted)
    around, where = [message], None
    if (thread := conversation_of(message)) and _can_chat(display):
        around = _messages(memory, thread, 3, max(0, _position(memory, thread, message) - 1)).items
        where = (" in ", mention(thread, message.names[thread]))
    intro = tag("div", "Taken from ", mention(message.id, "this message"), where)
    return intro, bubbles(memory, around, message.id, display)


def _can_chat(display: Display) -> bool:
    return {"conversation", "sent_at"} <= set(display.fields("message"))


def _messages(memory: Memory, thread: str, limit: int, offset: int) -> Found:
    return memory.find("message", [f"conversation={thread}"], sort="sent_at", limit=limit, offset=offset)


def _messages_then(memory: Memory, thread: str, when: When, offset: int) -> Found:
    """Return a page of the messages that a conversation had, counting from the far end of its story."""
    read = partial(memory.story, thread, "message", at=when.observed, known_at=when.known)
    total = read(limit=0).total
    left = max(0, total - offset)
    newest_first = read(limit=min(left, _PAGE), offset=max(0, left - _PAGE)).items
    return Found(items=[one.entity for one in reversed(newest_first)], total=total, offset=offset)


def _position(memory: Memory, thread: str, message: Entity) -> int:
    """Count the messages that were sent earlier, and then look among those of the same time or of none."""
    sent, size = message.fields.get("sent_at"), 4
    offset = memory.find("message", [f"conversation={thread}", f"sent_at<{sent}"], limit=0).total if sent else 0
    while ids := [one.id for one in _messages(memory, thread, size, offset).items]:
        if message.id in ids:
            return offset + ids.index(message.id)
        offset, size = offset + size, max(_SCAN, 2 * size)
    return 0


def _own_names(memory: Memory) -> set[str]:
    if owner_id := memory.settings.get().owner_id:
        with suppress(NeotomaError):
            owner = memory.get(owner_id)
            return owner_speakers(owner.name, owner.fields)
    return owner_speakers()


def bubbles(memory: Memory, messages: list[Entity], marked: str, display: Display) -> Html:
    """Return messages as a chat, with the owner's on one side and one of them highlighted."""
    own, fields = _own_names(memory), display.fields("message")

    def bubble(one: Entity) -> Html:
        speaker, words = spoken(one, display)
        sent = display.words(one.fields["sent_at"], fields.get("sent_at"), {}) if "sent_at" in one.fields else ""
        sender = next((who for who in elements(one.fields.get("sent_by")) if who in one.names), None)
        name = mention(sender, speaker) if sender else text(speaker)
        byline = tag("div.small", tag("strong", name), " ", mention(one.id, sent or "Details"))
        style = "li.mine" if fold(speaker) in own else "li"
        return tag(style, byline, tag("div.words", text(words)), aria_current="true" if one.id == marked else None)

    return tag("ol.chat", map(bubble, messages))


def conversation_of(message: Entity) -> str | None:
    """Return the id of a message's conversation."""
    given = message.fields.get("conversation") if message.type == "message" else None
    return next((one for one in elements(given) if one in message.names), None)


def spoken(message: Entity, display: Display) -> tuple[str, str]:
    """Return who sent a message, and its words."""
    fields = display.fields("message")
    speaker, sender, words = (
        display.words(message.fields[name], fields.get(name), message.names) if name in message.fields else ""
        for name in ("speaker", "sent_by", "text")
    )
    return speaker or sender, words
