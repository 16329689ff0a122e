"""Entity: one thing's values, where each came from, how they changed, and what is linked to it."""

import streamlit as st

from neotoma_core import NeotomaError
from neotoma_core.model.ids import is_entity_id
from neotoma_core.results import History
from neotoma_core.ui import address, shell
from neotoma_core.ui.display import Display, type_badge
from neotoma_core.ui.entity import chain, chat, joining, links, panels, travel
from neotoma_core.ui.entity.facts import Facts, whole_history
from neotoma_core.ui.entity.receipts import Desk
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.widgets import charts, feed, heading, pager, title

ITEMS = 15

with shell.page("entity") as memory:
    if not (given := address.get("id")):
        raise NeotomaError("This address names no entity. Choose one in Browse, or search on Home.")
    display, revision, entity = Display(memory), memory.revision(), memory.get(given, include_deleted=True)
    desk = Desk(memory, entity)
    shell.name_tab(entity.name)
    merged = "The entity at this address was merged into this one." * (is_entity_id(given) and given != entity.id)
    name = title((text(entity.name or "Unnamed"), " ", type_badge(entity.type)), merged)
    # In one container, so that a receipt does not move what follows it to another place in the page's tree.
    with st.container(key="entity-head"):
        draw(tag("div.entity-head", name, None if entity.deleted else panels.menu()))
        desk.draw_receipt()

    if entity.deleted:
        joining.draw_restore(desk)
        now = travel.When(None, False, display.zone)
        draw(Facts(memory, entity, History(items=[], total=0, names={}), now, display).tables(None))
        st.stop()

    history, kinds = whole_history(memory, revision, entity.id), links.first_of_each_kind(memory, revision, entity.id)
    values, side = st.columns([7, 5], gap="large")
    with values:
        if messages := chat.chat(memory, entity, display):
            draw(messages)
        when, other = travel.draw_controls(display.zone)
        then = when.entity(memory, entity)
        facts = Facts(memory, then or entity, history, when, display)
        field = (st.query_params.get("field") or facts.most_telling()) if then else None
        said = facts.said_then(field) if field else None
        observation = address.get("observation") or (said.id if said else None)
        draw(
            travel.banner(when, then) if when.day else None,
            travel.difference(memory, entity, when, other, display) if other else None,
            facts.tables(field) if then else None,
            heading("History", "Choose a bar to trace its value"),
        )
        charts.draw_history(history, entity.type, display, facts.folded(field), (field, observation), when.observed)
    with side:
        if address.get("do"):
            panels.draw_panel(desk, display)
        elif field:
            draw(chain.chain(memory, entity, field, observation, display))

    story, linked = st.columns([7, 5], gap="large")
    with story:
        timeline = memory.timeline(entity.id, limit=ITEMS, offset=address.offset(ITEMS, "items"), newest_first=True)
        whole = tag("a", "With what is linked to it", href=address.to("timeline", entity=entity.id))
        draw(
            links.graph(entity, kinds),
            heading("Timeline", whole),
            feed.by_day(timeline, display, named=False),
            pager(timeline, ITEMS, "items"),
        )
    with linked:
        draw(links.by_kind(memory, entity, kinds, display))
