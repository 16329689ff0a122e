"""The entities that are linked to one: by kind, and as a graph."""

from collections import defaultdict
from itertools import chain, islice, zip_longest

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import clip
from neotoma_core.results import Entity, Page, Relative
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.ui.widgets import empty, heading, lines, pager

_EACH, _FEW, _NODES = 6, 60, 10

Kinds = dict[str, Page[Relative]]


@st.cache_resource(max_entries=8, show_spinner=False)
def first_of_each_kind(_memory: Memory, revision: str, entity_id: str) -> Kinds:
    """Return the first linked entities of each type, which are read once for each revision of the store."""
    some = _memory.related(entity_id, limit=_FEW)
    types = (
        {one.type for one in some.items}
        if some.total <= _FEW
        else {t.name for t in _memory.schemas.list().items if t.count}
    )
    pages = {name: _memory.related(entity_id, entity_type=name, limit=_EACH) for name in sorted(types)}
    return {name: page for name, page in pages.items() if page.total}


def by_kind(memory: Memory, entity: Entity, kinds: Kinds, display: Display) -> Content:
    """Return linked entities under their types, each with its date, its amount and how it is linked."""

    def how(relative: Relative) -> Content:
        kind = text(entity.type.replace("_", " "))
        relations = (
            (text(link.relation.replace("_", " ")), None if link.from_id == entity.id else (": this ", kind))
            if link.relation != entity.type or link.from_id == entity.id
            else ("refers to this ", kind)
            for link in relative.links
        )
        telling = filter(None, (display.date_of(relative), display.amount_of(relative)))
        return joined(" · ", [*map(text, telling), joined("; ", relations)])

    def group(name: str, page: Page[Relative]) -> Html:
        if offset := address.offset(_EACH, parameter := f"links-{name}"):
            page = memory.related(entity.id, entity_type=name, limit=_EACH, offset=offset)
        head = tag("h3", text(wording.label(name)), tag("span.muted", f" {page.total:,}"))
        items = lines((mention(one.id, one.name), how(one)) for one in page.items)
        return tag("section.kind", head, items, pager(page, _EACH, parameter))

    if not kinds:
        return heading("Linked"), empty("Nothing is linked", tag("a", "Add a link", href=address.here(do="link")))
    return heading("Linked", f"{_total(kinds):,}"), (group(*kind) for kind in kinds.items())


def graph(entity: Entity, kinds: Kinds) -> Content:
    """Return the entity between what points to it and what it points to, with every kind among those drawn."""
    in_turn = chain.from_iterable(zip_longest(*(page.items for page in kinds.values())))
    if not (drawn := list(islice(filter(None, in_turn), _NODES))):
        return None
    sides: dict[bool, list[Html]] = defaultdict(list)
    for one in sorted(drawn, key=lambda one: one.type):
        for outgoing in (False, True):
            if relations := [link.relation for link in one.links if (link.from_id == entity.id) == outgoing]:
                edge = tag("span.edge", text(", ".join(relations).replace("_", " ")))
                sides[outgoing].append(tag("li", _node("a.node", one, address.to("entity", id=one.id)), edge))
    inward, outward = (
        tag(style, sides[out]) if sides[out] else None for style, out in (("ul.in", False), ("ul.out", True))
    )
    part = f"{len(drawn)} of {_total(kinds):,} linked entities" if len(drawn) < _total(kinds) else None
    return heading("Graph", part), tag("div.graph", inward, _node("div.node.centre", entity, None), outward)


def _node(style: str, entity: Entity, href: str | None) -> Html:
    kind = tag("span.step", text(wording.label(entity.type)))
    return tag(style, kind, text(clip(entity.name, 60) or "Unnamed"), href=href, title=entity.name)


def _total(kinds: Kinds) -> int:
    return sum(page.total for page in kinds.values())
