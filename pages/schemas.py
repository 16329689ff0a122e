"""Schemas: each type's fields, identity and versions, and the owner's changes to them."""

import streamlit as st

from neotoma_core import wording
from neotoma_core.model.values.text import counted
from neotoma_core.ui import address, shell
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.schemas import editor, overview
from neotoma_core.ui.widgets import notice, title, type_links

with shell.page("schemas") as memory:
    display, types, verb = Display(memory), memory.schemas.list().items, address.get("do")
    name = address.get("type") or max(types, key=lambda one: (bool(one.version), one.count)).name
    menu, main = st.columns([1, 5], gap="large")
    with menu:
        create = tag("p", tag("a.button", "Create a type", href=address.to("schemas", do="create")))
        draw(type_links(types, "menu", None if verb == "create" else name, page="schemas"), create)
    with main:
        if verb == "create":
            draw(title("A new type", "Name it now, and add its other fields next."))
            editor.draw_creation(memory, display)
        elif any(one.name == name and not one.version for one in types):
            review = tag("a", "Promote it in Review", href=address.to("review", type=name))
            draw(title(text(wording.label(name))), notice("This type has no schema yet. ", review, tone="warning"))
        else:
            current = memory.schemas.show(name)
            schema, count = current.definition, next(one.count for one in types if one.name == current.type)
            entities = tag("a", counted(count, "entity", "entities"), href=address.to("browse", type=schema.name))
            head, downloads = st.columns([3, 2], vertical_alignment="center")
            with head:
                about = (text(schema.description), f" Version {current.version} · ", entities)
                draw(title(text(wording.label(schema.name)), about))
            with downloads:
                overview.draw_downloads(memory, schema)
            with st.container():
                if verb:
                    editor.draw_change(memory, current, verb, display)
                else:
                    editor.draw_last_change(memory)
            identity = overview.identity(schema, is_built_in=memory.schemas.versions(name).items[0].built_in)
            draw(overview.fields(schema), identity, overview.versions(memory, current, display))
