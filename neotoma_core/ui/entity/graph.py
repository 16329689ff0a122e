"""An entity's links as a graph that can be walked. The address holds the walk: an entity's id, or a type, a step."""

from dataclasses import dataclass
from typing import NamedTuple

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.ids import is_entity_id
from neotoma_core.model.values.text import clip
from neotoma_core.results import Entity, Page, Relative
from neotoma_core.ui import address
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display
from neotoma_core.ui.entity.travel import When
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.ui.widgets import empty, heading, pager

_BUSY = 3
"""A type with more neighbours than this is collapsed into a count."""
_PAGE, _LONGEST_WALK, _STEPS_IN_VIEW = 8, 40, 2


class _Stop(NamedTuple):
    """A place on the walk: an entity or, with a type, its neighbours of that type."""

    entity: Entity
    type: str | None = None

    @property
    def name(self) -> str:
        return wording.label(self.type) if self.type else clip(self.entity.name, 60) or "Unnamed"


@dataclass
class Graph:
    """The walk that the address asks for, from one entity and at one time."""

    memory: Memory
    start: Entity
    when: When
    display: Display

    def __post_init__(self) -> None:
        self._stops = [_Stop(self.start)]
        for step in st.query_params.get_all("walk")[:_LONGEST_WALK]:
            # A step that no longer leads anywhere, as after an unlink or at another time, ends the walk.
            if not (stop := self._onward(len(self._stops) - 1).get(step)):
                break
            self._stops.append(stop)

    def content(self) -> Content:
        """Return the last steps of the walk as a tree, under a trail of all of them."""
        if not (total := sum(page.total for page in self._types(0).values())):
            add = None if self.when.day else tag("a", "Add a link", href=address.here(do="link"))
            return heading("Linked"), empty("Nothing is linked", add)
        first = max(0, len(self._stops) - 1 - _STEPS_IN_VIEW)
        steps = (tag("a", text(one.name), href=self._to(n), data_stay="") for n, one in enumerate(self._stops))
        trail = tag("nav.trail", joined(" › ", steps), aria_label="The walk so far") if first else None
        root = self._stops[first]
        centre = tag("div.node.centre", _kind(root.entity.type if not root.type else None), text(root.name))
        advice = f"{total:,} in all · Choose one to see its own links"
        return heading("Linked", advice), trail, tag("div.graph", centre, self._branches(first))

    def _types(self, depth: int) -> dict[str, Page[Relative]]:
        (entity, name), when = self._stops[depth], self.when
        limit, offset = (_PAGE, address.offset(_PAGE, f"links-{depth}")) if name else (_BUSY, 0)
        read = Memory.neighbours
        found = cached(
            self.memory, read, entity.id, name, at=when.observed, known_at=when.known, limit=limit, offset=offset
        )
        return found.types

    def _onward(self, depth: int) -> dict[str, _Stop]:
        """Return where a stop leads, by the step that goes there."""
        here, stops = self._stops[depth], {}
        came_from = next((one.entity.id for one in self._stops[:depth][::-1] if one.entity is not here.entity), None)
        for name, page in self._types(depth).items():
            if page.total > _BUSY and not here.type:
                stops[name] = _Stop(here.entity, name)
            else:
                stops |= {one.id: _Stop(one) for one in page.items if here.type or one.id != came_from}
        return stops

    def _to(self, depth: int, *onward: str) -> str:
        walk = [*(one.type or one.entity.id for one in self._stops[1 : depth + 1]), *onward]
        pages = {f"links-{n}": None for n in range(depth + 1, len(self._stops))}
        return address.here(walk=walk, **pages)

    def _branches(self, depth: int) -> Html:
        here, types = self._stops[depth], self._types(depth)
        chosen = self._stops[depth + 1] if depth + 1 < len(self._stops) else None
        items = []
        for step, stop in self._onward(depth).items():
            is_open = bool(chosen and step == (chosen.type or chosen.entity.id))
            href = self._to(depth) if is_open else self._to(depth, step)
            words: Content
            ways = set[str]()
            if isinstance(relative := stop.entity, Relative) and is_entity_id(step):
                ways = {".in" if link.from_id == step else ".out" for link in relative.links}
                about = tag("div.small.muted", self._how(relative))
                words = (_kind(relative.type), tag("div.name", text(stop.name)), about)
                page = tag("a.open", "Its page", href=self.when.address_of(relative))
            else:
                words, page = tag("div.name", text(stop.name), " ", tag("strong", f"{types[step].total:,}")), None
            expand = tag("a.expand", words, href=href, data_stay="", aria_expanded=str(is_open).lower())
            node = tag("div.node" + "".join(sorted(ways)) if page else "div.node.count", expand, page)
            items.append(tag("li", node, self._branches(depth + 1) if is_open else None))
        if here.type and here.type in types and (more := pager(types[here.type], _PAGE, f"links-{depth}")):
            items.append(tag("li", more))
        return tag("ul", items or tag("li", tag("span.small.muted", "Nothing else is linked")))

    def _how(self, relative: Relative) -> Content:
        """Return a neighbour's date and amount, and how it is linked."""
        relations = map(text, dict.fromkeys(link.relation.replace("_", " ") for link in relative.links))
        telling = filter(None, (self.display.date_of(relative), self.display.amount_of(relative)))
        return joined(" · ", [*map(text, telling), joined("; ", relations)])


def _kind(entity_type: str | None) -> Html | None:
    return tag("div.step", text(wording.label(entity_type))) if entity_type else None
