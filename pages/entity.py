"""Entity: one thing's story, its values and where each came from, how they changed, and what is linked to it."""

import streamlit as st

from neotoma_core import NeotomaError
from neotoma_core.api.memory import Clock
from neotoma_core.model.ids import is_entity_id
from neotoma_core.results import History
from neotoma_core.ui import address, shell
from neotoma_core.ui.display import Display, type_badge
from neotoma_core.ui.entity import chain, chat, notes, original, story, travel, versions
from neotoma_core.ui.entity.actions import joining, panels
from neotoma_core.ui.entity.actions.receipts import Desk
from neotoma_core.ui.entity.facts import Facts, whole_history, without_bookkeeping
from neotoma_core.ui.entity.graph import Graph
from neotoma_core.ui.entity.story import money_chart, summary, timeline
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

    with st.container(horizontal=True, vertical_alignment="center", key="entity-bar"):
        byline = st.container(key="byline")
        when, other = travel.draw_controls(display.zone)
    then, told = when.entity(memory, entity), story.read(memory, entity, when)
    is_owner, has_story = entity.id == memory.settings.get().owner_id, entity.type in story.LEADS
    with byline:
        draw(tag("p.muted", summary.subtitle(then, told, is_owner, display)) if then else None)
    draw(
        travel.banner(when, then, bool(told.kinds)) if when.day else None,
        travel.difference(memory, entity, when, other, display) if other else None,
        versions.in_force(memory.versions(entity.id, when.today).items, display) if then and not when.known else None,
        (summary.tiles(told, when, with_contact=not is_owner), summary.caveats(told)) if has_story else None,
    )

    prose = notes.formatted(then, when, display) if then and notes.text_of(then) else None
    prose = prose or (original.text_of(then) if then else None)
    file = memory.originals.get(entity.id) if then else None
    messages = chat.chat(memory, entity, when, display)
    has_lead = bool(has_story or prose or messages or file)
    history = whole_history(memory, revision, entity.id)
    facts = Facts(memory, then or entity, history, when, display, "text" if prose else None)
    field = (st.query_params.get("field") or (None if has_lead else facts.most_telling())) if then else None
    said = facts.said_then(field) if field else None
    observation = address.get("observation") or (said.id if said else None)

    # The fields stand beside whatever leads the page, and a chain or a panel opens across from them.
    left, right = st.columns([7, 5], gap="large")
    lead, values = (left, right) if has_lead else (right, left)
    with values, st.container(key="beside-lead" if has_lead else "values"):
        draw(facts.tables(field) if then else None)
        if has_story:
            money_chart.draw_money(told)
        if (changes := facts.changes()).items:
            draw(heading("History", "Choose a bar to trace its value"))
            charts.draw_history(changes, entity.type, display, facts.folded(field), (field, observation), when.observed)
    with lead, st.container(key="opened"):
        if address.get("do"):
            panels.draw_panel(desk, display)
        elif field:
            close = tag("a", "Close", href=address.here(field=None, observation=None, said=None), data_stay="")
            draw(tag("p.close", close) if has_lead else None, chain.chain(memory, entity, field, observation, display))
    with left:
        if file:
            original.draw_original(memory, entity, file)
        if prose or messages:
            with st.container(key="reading"):
                draw(prose, messages)
        if has_story:
            draw(summary.still_open(told, when, display), summary.attached_notes(told, when, display))
        if has_story or (told.kinds and not messages):
            timeline.draw_timeline(desk, told, when, display)

    clock: Clock = "recorded" if when.recorded and when.day else "observed"
    offset = address.offset(ITEMS, "items")
    own = memory.timeline(entity.id, None, when.end, clock, ITEMS, offset, newest_first=True)
    whole = tag("a", "With what is linked to it", href=address.to("timeline", entity=entity.id))
    draw(
        Graph(memory, then or entity, when, display).content(),
        heading("Its own dates and changes", whole),
        feed.by_day(without_bookkeeping(own), display, named=False),
        pager(own, ITEMS, "items"),
    )
