"""Where the store is, and what the owner has chosen."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from zoneinfo import available_timezones

import streamlit as st

from neotoma_core import Memory, NeotomaError, config, wording
from neotoma_core.api.backups import synced_warning
from neotoma_core.model.values.text import counted
from neotoma_core.model.values.types import elements
from neotoma_core.results import Entity
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.settings import forms, meaning, model
from neotoma_core.ui.settings.layout import section
from neotoma_core.ui.widgets import notice

_OFFERED = 50


def draw_general(memory: Memory) -> None:
    """Draw the store's facts and every setting."""
    with section("Store", "One file holds all of your memory, with its history and its imported files."):
        _draw_store(memory)
    with section("Time zone", "Times are shown in it, and a time that comes without a zone is read in it."):
        _draw_zone(memory)
    with section("Owner", "Which of your contacts is you."):
        _draw_owner(memory)
    with section("Matching by meaning", "Optional. Ask and search then find “my dog is ill” by “sick puppy”."):
        meaning.draw_meaning(memory)
    ask = tag("a", "ask it in Review", href=address.to("review", view="adviser"))
    with section("Language model", "Optional. It advises when you ", ask, ", and never decides."):
        model.draw_model_form(memory)
    rule = tag("a", "Run it once in Review", href=address.to("review", view="rule"))
    with section("Promotion rule", "Admits a new field without asking you, when the case is plain. ", rule, "."):
        forms.draw_promotion_form(memory)


def _draw_store(memory: Memory) -> None:
    size = 0
    # The latest writes lie in a journal beside the file, which another process may remove at any moment.
    for suffix in ("", "-wal"):
        with suppress(OSError):
            size += Path(f"{memory.path}{suffix}").stat().st_size
    draw(tag("p", tag("code", text(str(memory.path)))))
    if warning := synced_warning(memory.path):
        draw(notice(text(str(warning)), tone="warning"))
    entities = counted(sum(one.count for one in memory.schemas.list().items), "entity", "entities")
    changes = tag("a", counted(memory.changes(limit=0).total, "change"), href=address.to("sources"))
    draw(tag("p", f"{wording.size(size)} · ", tag("a", entities, href=address.to("browse")), " · ", changes))


@cache
def _zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def _draw_zone(memory: Memory) -> None:
    now, variable = memory.settings.get().timezone or "", memory.settings.overridden().get("timezone")
    options = list(dict.fromkeys(["", now, *_zones()]))
    chosen = st.selectbox(
        "Time zone",
        options,
        options.index(now),
        lambda name: name or f"As this computer ({config.zone().key})",
        disabled=bool(variable),
        label_visibility="collapsed",
    )
    draw(tag("p.small.muted", f"It is now {Display(memory).moment(datetime.now(UTC))}."))
    forms.draw_overrides(memory, ["timezone"])
    if chosen != now:
        forms.save(memory, {"timezone": chosen or None})


def _draw_owner(memory: Memory) -> None:
    owner_id, owner = memory.settings.get().owner_id, None
    with suppress(NeotomaError):
        owner = memory.get(owner_id) if owner_id else None
    if owner:
        draw(tag("p", "You are ", mention(owner.id, owner.name), "."))
    elif owner_id:
        draw(tag("p", "The contact that you chose is gone. Choose another."))
    search, choice = st.columns([1, 2])
    query = search.text_input("Find a contact", placeholder="A name or an email", live=True).strip()
    found = memory.search(query, _OFFERED, entity_type="contact") if query else memory.find("contact", limit=_OFFERED)
    names = {"": "Nobody"}
    for one in sorted([*([owner] if owner else []), *found.items], key=lambda one: one.name.casefold()):
        if one.id not in names:
            # A select box tells its options apart by their words.
            words = _described(one)
            names[one.id] = f"{words} ({len(names)})" if words in names.values() else words
    now = owner.id if owner else ""
    chosen = choice.selectbox("Your contact", list(names), list(names).index(now), names.__getitem__)
    if found.total > len(found.items):
        draw(tag("p.small.muted", f"The list has {len(found.items)} of {found.total:,} contacts. Search for the rest."))
    if chosen != now:
        forms.save(memory, {"owner_id": chosen or None})


def _described(contact: Entity) -> str:
    emails = elements(contact.fields.get("email", []))
    return " · ".join([contact.name or "Unnamed", *map(str, list(emails)[:1])])
