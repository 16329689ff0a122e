"""A story's items as one list across channels, with a filter by kind."""

from datetime import datetime
from functools import partial
from itertools import groupby

import streamlit as st

from neotoma_core import wording
from neotoma_core.model.values.text import clip
from neotoma_core.model.values.types import elements
from neotoma_core.results import Entity, Story, StoryItem
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.entity import chat, notes
from neotoma_core.ui.entity.actions.receipts import Desk
from neotoma_core.ui.entity.story import KIND, ONLY_MENTIONS, PAGE, PAGE_SIZE
from neotoma_core.ui.entity.travel import When
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text
from neotoma_core.ui.widgets import empty, heading, pager

_WORDS = 280
_CHANNELS = {
    "mbox": "Mail",
    "eml": "Mail",
    "whatsapp": "WhatsApp",
    "slack": "Slack",
    "telegram": "Telegram",
    "messenger": "Messenger",
    "instagram": "Instagram",
    "codex": "Codex",
    "gemini-cli": "Gemini CLI",
    "chatgpt": "ChatGPT",
    "claude": "Claude",
    "claude-code": "Claude Code",
}
_SPEAKERS = {"you": "You", "user": "You", "assistant": "Assistant"}
_USUAL_DATES = ("date", "start", "sent_at")
_USUAL_RELATIONS = (
    "sent_by",
    "recipients",
    "counterparty",
    "attendees",
    "about",
    "project",
    "related_to",
    "mentions",
    "links_to",
    "listed_in",
)


def channel(item: StoryItem) -> str:
    """Return by what way an item came: a message's app, or else its kind."""
    return (item.entity.type == "message" and _CHANNELS.get(item.channel or "")) or wording.label(item.entity.type)


def link_to(entity: Entity, words: str, when: When) -> Html:
    """Return a link to an entity's page."""
    return tag("a", text(words or "Unnamed"), href=when.address_of(entity))


def draw_timeline(desk: Desk, story: Story, when: When, display: Display) -> None:
    """Draw a page of a story."""
    if not story.kinds:
        advice = "Messages, meetings, payments and notes appear here once they are linked to it or mention it."
        draw(heading("Timeline"), empty("Nothing yet", advice))
        return
    with st.container(gap=None, key="story"):
        draw(heading("Timeline"), _filters(story), None if story.total else empty("Nothing of this kind"))
        # A mention is settled in the present, where it has buttons and so an element of its own.
        for has_buttons, run in groupby(story.items, lambda item: item.quote is not None and not when.day):
            if not has_buttons:
                draw(tag("ol.story", (_item(item, when, display) for item in run)))
                continue
            for item in run:
                with st.container(horizontal=True, key=f"mention-{item.entity.id}"):
                    draw(tag("ol.story", _item(item, when, display)))
                    _draw_buttons(desk, item)
        draw(pager(story, PAGE_SIZE, PAGE))


def _draw_buttons(desk: Desk, item: StoryItem) -> None:
    named, record, memory = item.through or desk.entity, item.entity, desk.memory
    what, whom = ("“", text(clip(record.name, 60)), "”"), text(named.name)
    if st.button("Make a link", type="tertiary", key=desk.key("link-mention", named.id, record.id)):
        desk.write(("Linked ", what, " to ", whom, "."), partial(memory.link_mention, named.id, record.id))
    if st.button("Dismiss", type="tertiary", key=desk.key("dismiss-mention", named.id, record.id)):
        receipt = ("Dismissed ", what, " as a mention of ", whom, ".")
        desk.write(receipt, partial(memory.dismiss_mention, named.id, record.id))


def _filters(story: Story) -> Html | None:
    chosen = (address.get(KIND), address.get(ONLY_MENTIONS))

    def chip(words: str, count: int, kind: str | None = None, only_mentions: str | None = None) -> Html:
        href = address.here(**{KIND: kind, ONLY_MENTIONS: only_mentions, PAGE: None})
        current = "true" if chosen == (kind, only_mentions) else None
        return tag(
            "a", text(words), " ", tag("span.count", f"{count:,}"), href=href, data_stay="", aria_current=current
        )

    chips = [
        chip(wording.label(name), count, name) for name, count in sorted(story.kinds.items(), key=lambda one: -one[1])
    ]
    chips += [chip("Only mentioned", story.mentions, only_mentions="1")] if story.mentions else []
    if len(chips) < 2 and not any(chosen):
        return None
    return tag("nav.kinds", chip("All", sum(story.kinds.values())), chips, aria_label="Kinds")


def _item(item: StoryItem, when: When, display: Display) -> Html:
    entity = item.entity
    name, words = _message(entity, display) if entity.type == "message" else (entity.name, _words(entity))
    if not item.date_field or item.date_field not in _USUAL_DATES:
        detail = display.label(entity.type, item.date_field) if item.date_field else "Added"
    else:
        detail = f"{datetime.fromisoformat(item.at).astimezone(display.zone):%H:%M}" if "T" in item.at else ""
    dated = tag(
        "div.when", tag("time", wording.day(item.day), datetime=item.at), " ", tag("span.small.muted", text(detail))
    )
    marks = ["Mention"] * (item.quote is not None) + ["Upcoming"] * (item.day > when.today and entity.type == "event")
    is_off = entity.fields.get("status") == "cancelled"
    title = tag("del" if is_off else "span", link_to(entity, clip(name, 120), when))
    amount = tag("span.amount", text(figure)) if (figure := display.amount_of(entity)) else None
    head = tag("div.head", tag("div", title, [(" ", tag("span.mark", one)) for one in marks]), amount)
    if item.quote is not None:
        words = notes.plain(item.quote) if notes.text_of(entity) else item.quote
    quoted = None if item.quote_field == "text" else item.quote_field
    field = tag("span.muted", text(display.label(entity.type, quoted)), ": ") if quoted else None
    shown = " ".join(words.split())
    body = tag("div.said", field, text(clip(shown, _WORDS))) if shown and shown != name else None
    about = tag("div.small.muted", joined(" · ", [text(channel(item)), *_remarks(item, when, display)]))
    return tag("li.mention" if item.quote is not None else "li", dated, tag("div", head, body, about))


def _message(message: Entity, display: Display) -> tuple[str, str]:
    """Return who wrote to whom, and what."""
    (speaker, words), owner_id = chat.spoken(message, display), display.memory.settings.get().owner_id
    sender, to = (
        [
            "you" if one == owner_id else message.names[one]
            for one in elements(message.fields.get(name))
            if one in message.names
        ]
        for name in ("sent_by", "recipients")
    )
    whom = " to " + ", ".join(to[:2]) + f" and {len(to) - 2} more" * (len(to) > 2) if to else ""
    who = next(iter(sender), speaker)
    return (_SPEAKERS.get(who, who) or "Message") + whom, words


def _words(entity: Entity) -> str:
    if notes.text_of(entity):
        return notes.plain(notes.body_of(entity)[: 10 * _WORDS])
    return next((value for name in ("text", "notes") if isinstance(value := entity.fields.get(name), str)), "")


def _remarks(item: StoryItem, when: When, display: Display) -> list[Content]:
    entity, fields = item.entity, display.fields(item.entity.type)
    thread = chat.conversation_of(entity)
    values = (
        display.value(entity.fields[name], fields.get(name), entity.names)
        for name in ("status", "state", "location", "category")
        if entity.fields.get(name, "confirmed") != "confirmed" and name != item.quote_field
    )
    unusual = [relation.replace("_", " ") for relation in item.relations if relation not in _USUAL_RELATIONS]
    return [
        mention(thread, entity.names[thread].removeprefix(f"{channel(item)}: ")) if thread else None,
        "repeats" if entity.type == "event" and "recurrence" in entity.fields else None,
        *values,
        text(", ".join(unusual)) if unusual else None,
        ("through ", mention(item.through.id, item.through.name)) if item.through else None,
    ]
