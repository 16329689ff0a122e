"""The walk from a theme to its facts, and from a fact to the messages around it."""

from datetime import datetime

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import Fact, Page, Telling, Theme, ThemeSummary
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.ask import controls
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.entity.chat import bubbles, conversation_of
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text
from neotoma_core.ui.widgets import empty, heading, notice, pager

_THEMES, _TELLINGS = 15, 8
_ABOUT = "Sentences from your messages, with repeats folded and like ones grouped. Consolidate to take in new messages."


def draw_themes(memory: Memory) -> None:
    """Draw the themes, the chosen one's facts, and the chosen fact's episode."""
    has_messages = any(one.name == "message" and one.count for one in memory.schemas.list().items)
    if not has_messages:
        chats = tag("a", "Import a chat or a mailbox", href=address.to(""))
        agent = tag("a", "connect an agent", href=address.to("settings", view="agents"))
        draw(empty("No messages yet", "Themes come from what was said. ", chats, ", or ", agent, "."))
        return
    words, button = st.columns([5, 1], vertical_alignment="center")
    with words:
        draw(tag("p.muted", _ABOUT))
    is_pressed = button.button("Consolidate", width="stretch")
    with st.container(), attempt():
        if is_pressed:
            draw(notice(controls.consolidate(memory), tone="good"))
            # Themes may have been split or merged.
            address.change(theme=None, fact=None, message=None, said=None)
    page = memory.themes(limit=_THEMES, offset=address.offset(_THEMES))
    if not page.total:
        draw(empty("No themes yet", "Consolidate finds them. Questions work without it."))
        return
    chosen = address.get("theme") or (page.items[0].id if page.items else None)
    menu, rest = st.columns([1, 3], gap="medium")
    with menu:
        draw(_menu(page, chosen))
    with rest, attempt():
        if chosen:
            draw(_walk(memory, memory.theme(chosen)))


def _to(theme: str, fact: str | None = None) -> str:
    return address.here(theme=theme, fact=fact, message=None, said=None)


def _label(theme: ThemeSummary) -> Content:
    return text(theme.label) if theme.label else "Unlabelled"


def _menu(page: Page[ThemeSummary], chosen: str | None) -> Content:
    links = (
        tag(
            "a",
            _label(one),
            tag("span.count", f"{one.fact_count:,}"),
            href=_to(one.id),
            aria_current="true" if one.id == chosen else None,
        )
        for one in page.items
    )
    turn = pager(page, _THEMES, leaving=("theme", "fact", "message", "said"))
    return heading("Themes", f"{page.total:,}"), tag("nav.menu", links, aria_label="Themes"), turn


def _walk(memory: Memory, theme: Theme) -> Html:
    display = Display(memory)
    fact = next((one for one in theme.facts if one.id == address.get("fact")), theme.facts[0])
    cards = (
        tag(
            "a",
            text(one.text),
            tag("div.small.muted", _byline(one, display)),
            href=_to(theme.id, one.id),
            aria_current="true" if one is fact else None,
            data_stay="",
        )
        for one in theme.facts
    )
    facts = heading(_label(theme), counted(theme.fact_count, "fact")), tag("nav.statements", cards, aria_label="Facts")
    return tag("div.walk", tag("div", facts), tag("div", _fact(memory, fact, display)))


def _byline(fact: Fact, display: Display) -> Html:
    last = fact.messages[-1]
    day = wording.day(datetime.fromisoformat(last.at).astimezone(display.zone))
    repeats = f"said {len(fact.messages):,} times" if len(fact.messages) > 1 else None
    return joined(" · ", [text(last.speaker) if last.speaker else None, day, repeats])


def _fact(memory: Memory, fact: Fact, display: Display) -> Content:
    telling = next((one for one in fact.messages if one.id == address.get("message")), fact.messages[-1])
    episode = [memory.get(one, include_deleted=True) for one in telling.episode or [telling.id]]
    chat = conversation_of(episode[0])
    names = joined(", ", (mention(one.id, one.name) for one in fact.entities))
    related = (tag("li", tag("a", text(one.text), href=_to(one.theme_id, one.id))) for one in fact.related)
    return (
        heading("Its episode", ("in ", mention(chat, episode[0].names[chat])) if chat else None),
        _tellings(fact, telling, display) if len(fact.messages) > 1 else None,
        bubbles(memory, episode, telling.id, display),
        tag("p", tag("span.muted", "The fact names "), names) if fact.entities else None,
        (heading("Related facts"), tag("ul.lines", related)) if fact.related else None,
    )


def _tellings(fact: Fact, current: Telling, display: Display) -> Content:
    offset = address.offset(_TELLINGS, "said")
    page = Page[Telling](items=fact.messages[::-1][offset:][:_TELLINGS], total=len(fact.messages), offset=offset)
    links = (
        tag(
            "a",
            display.moment(datetime.fromisoformat(one.at)),
            href=address.here(message=one.id),
            aria_current="true" if one is current else None,
            data_stay="",
        )
        for one in page.items
    )
    return tag("nav.examples", links, aria_label="When it was said"), pager(page, _TELLINGS, "said")
