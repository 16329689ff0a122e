"""The panels that link, merge, split and delete entities."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from neotoma_core import NeotomaError, wording
from neotoma_core.model.schema.lens import ref_text
from neotoma_core.model.values.text import as_text, clip, counted, slug
from neotoma_core.model.values.types import elements
from neotoma_core.results import Entity, Observation
from neotoma_core.ui import address
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.entity.actions.editing import chosen_field
from neotoma_core.ui.entity.actions.receipts import Desk
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.widgets import empty, finding, notice, pager, table
from neotoma_core.ui.widgets.link_box import New, NewTargets, draw_choice, draw_name
from neotoma_core.ui.widgets.options import distinct, pick

_OFFERED = 50
_ANOTHER = "another relation…"


def draw_link(desk: Desk, display: Display) -> None:
    """Draw the controls that link this entity to another."""
    entity = desk.entity
    refs = {name: field for name, field in display.fields(entity.type).items() if field.type == "ref"}
    offered = [*(name.replace("_", " ") for name in (*refs, "related_to")), _ANOTHER]
    relation = st.selectbox("Relation", offered, len(refs), filter_mode=None, key=desk.key("relation"))
    with st.container():
        if relation == _ANOTHER:
            relation = st.text_input("Its name", placeholder="reports to", key=desk.key("named")).strip()
    field = refs.get(name := slug(relation))
    other = _target(desk, display, "Link to", field.targets if field else ())
    with st.container():
        if field and not field.list and name in entity.fields:
            draw(tag("p.small.muted", "This replaces ", display.value(entity.fields[name], field, entity.names), "."))
    if st.button("Link", type="primary", key=desk.key("link")):
        if not relation or not other:
            raise NeotomaError("Nothing was linked. Name the relation, and choose what it leads to.")
        targets = NewTargets(desk.memory, [other])
        desk.write(
            lambda: ("Linked: ", text(relation), " → ", _named(desk, targets.filled(other)), "."),
            *targets.writes,
            lambda: desk.memory.link(entity.id, relation, targets.filled(other)),
        )


def draw_unlink(desk: Desk, display: Display) -> None:
    """Draw the controls that end a link, in either direction."""
    entity = desk.entity
    related = desk.memory.related(entity.id, limit=_OFFERED, offset=address.offset(_OFFERED, "unlink"))
    if not related.total:
        draw(empty("Nothing is linked"))
        return
    options = distinct(
        (f"{names[link.from_id]} → {link.relation.replace('_', ' ')} → {names[link.to_id]}", link)
        for one in related.items
        for names in [
            {entity.id: clip(entity.name, 40), one.id: f"{clip(one.name, 40)} {display.date_of(one)}".strip()}
        ]
        for link in one.links
    )
    words = pick("Link to end", {one: one for one in options}, desk.key("links", options))
    draw(pager(related, _OFFERED, "unlink"))
    if st.button("Unlink", type="primary", key=desk.key("unlink"), disabled=not words) and words:
        link = options[words]
        desk.write(
            ("Ended the link ", text(words), "."), partial(desk.memory.unlink, link.from_id, link.relation, link.to_id)
        )


def draw_resolve(desk: Desk, display: Display) -> None:
    """Draw the controls that say which entity a ref's unresolved text means."""
    entity, (name, field) = desk.entity, chosen_field(desk, display)
    texts = [words for one in elements(entity.preserved.get(name)) if (words := ref_text(one))]
    if not texts:
        draw(empty("This field has no unresolved text"))
        return
    said = st.selectbox("Text", texts, filter_mode=None, key=desk.key("text", name))
    other = _target(desk, display, "It means", field.targets)
    draw(
        tag("p.muted", "Every ", text(entity.type.replace("_", " ")), " with this text is linked, and later ones too.")
    )
    if st.button("Link the text", type="primary", key=desk.key("resolve", name)):
        if not other:
            raise NeotomaError("Nothing was linked. Choose what the text means.")
        targets = NewTargets(desk.memory, [other])
        desk.write(
            lambda: ("“", text(said), "” now leads to ", _named(desk, targets.filled(other)), "."),
            *targets.writes,
            lambda: desk.memory.link_text(entity.type, name, said, targets.filled(other)),
        )


def draw_merge(desk: Desk, display: Display) -> None:
    """Draw another entity beside this one, and the button that makes them one."""
    entity = desk.entity
    if not (other := _duplicate(desk, display)):
        return
    fields = display.fields(entity.type)
    rows: list[list[Content]] = [
        [
            text(display.label(entity.type, name)),
            *(display.value(one.fields.get(name), fields.get(name), one.names) for one in (entity, other)),
        ]
        for name in entity.fields | other.fields
    ]
    draw(
        table(["", "This one", "The duplicate"], rows),
        tag("p.muted", "They become one, with the history and links of both."),
    )
    if st.button("Merge them", type="primary", key=desk.key("merge", other.id)):
        desk.write(("Merged ", text(other.name), " into this one."), partial(desk.memory.merge, entity.id, other.id))


def draw_split(desk: Desk, display: Display) -> None:
    """Draw the observations, of which some can be moved to a new entity."""
    entity = desk.entity
    page = desk.memory.observations(entity.id, limit=_OFFERED, offset=address.offset(_OFFERED, "observations"))
    if page.total < 2:
        draw(empty("There is nothing to split", "All that is known of it was said at once."))
        return

    def said(one: Observation) -> str:
        names = display.names(one.fields.values())
        parts = (
            f"{display.label(entity.type, name)}: "
            + ", ".join(names.get(words, words) for words in map(as_text, elements(value)))
            for name, value in one.fields.items()
        )
        return clip("; ".join(parts), 200)

    options = distinct((f"{display.moment(one.observed_at)} · {said(one)}", one.id) for one in page.items)
    draw(tag("p.muted", "If two things were taken for one, choose what was said about the other."))
    chosen = st.multiselect("Observations to move", list(options), filter_mode=None, key=desk.key("moved", options))
    draw(tag("ul.parts", (tag("li", text(words)) for words in chosen)), pager(page, _OFFERED, "observations"))
    if is_all := len(chosen) == page.total:
        draw(notice("Leave at least one here, or nothing would be left of this entity.", tone="warning"))
    if st.button("Move to a new entity", type="primary", key=desk.key("split"), disabled=is_all or not chosen):
        moved = [options[words] for words in chosen]
        desk.write(f"Split off {counted(len(moved), 'observation')}.", partial(desk.memory.split, entity.id, moved))


def draw_delete(desk: Desk, display: Display) -> None:
    """Ask before an entity is deleted."""
    name = text(desk.entity.name)
    draw(notice("Delete ", name, "? It leaves lists, searches and the timeline until you restore it.", tone="warning"))
    kinds = desk.memory.neighbours(desk.entity.id, limit=0).types
    if linked := [
        tag(
            "a",
            text(wording.label(kind)),
            f" ({page.total:,})",
            href=address.to("browse", type=kind, linked_to=desk.entity.id),
        )
        for kind, page in kinds.items()
    ]:
        stay = ". They are not deleted with it, and a field that names it will mark it as deleted."
        draw(notice("Still linked to it: ", joined(", ", linked), stay, tone="warning"))
    if st.button("Yes, delete it", type="primary", key=desk.key("delete")):
        desk.write(("Deleted ", name, "."), partial(desk.memory.delete, desk.entity.id))
    draw(tag("p.small", _erase_link(desk.entity), ", with its history, instead."))


def _erase_link(entity: Entity) -> Content:
    return tag("a", "Erase it for good", href=address.to("settings", view="data", erase=entity.id))


def draw_restore(desk: Desk) -> None:
    """Say that an entity is deleted, and offer to bring it back."""
    with st.container(horizontal=True, vertical_alignment="center", key="deleted"):
        draw(
            notice(
                "This is deleted: lists, searches and the timeline leave it out. ",
                _erase_link(desk.entity),
                tone="warning",
            )
        )
        pressed = st.button("Restore", type="primary", key=desk.key("restore"))
    if pressed:
        desk.write(("Restored ", text(desk.entity.name), "."), partial(desk.memory.restore, desk.entity.id))


def _target(desk: Desk, display: Display, label: str, types: Sequence[str]) -> str | New | None:
    """Draw the box for the other end of a link."""
    with st.container(gap="xsmall"):
        typed = draw_name(label, key := desk.key("search", label))
        return draw_choice(display, label, typed, types, key, but=desk.entity.id) if typed else None


def _named(desk: Desk, entity_id: str) -> Content:
    return mention(entity_id, desk.memory.get(entity_id).name)


def _duplicate(desk: Desk, display: Display) -> Entity | None:
    """Draw a search among the entities of this type, and a choice among what it finds."""
    entity = desk.entity
    if not (typed := draw_name("The duplicate", desk.key("duplicate"))):
        return None
    named = cached(desk.memory, finding.by_name, typed, (entity.type,))
    by_words = desk.memory.search(typed, entity_type=entity.type).items
    found = {one.id: one for one in (*named.exact, *named.similar, *by_words) if one.id != entity.id}
    if not found:
        draw(tag("p.muted", "Nothing else that fits has these words."))
        return None
    options = distinct((finding.described(one, display), one.id) for one in found.values())
    label, key = "Best matches" if named.has_more else "Matches", desk.key("match", list(found))
    return found[options[st.selectbox(label, list(options), filter_mode=None, key=key)]]
