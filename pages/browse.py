"""Browse: the entities of one type, filtered, sorted and summed, and those that were deleted."""

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.ui import address, shell
from neotoma_core.ui.browse import adding, deleted, result
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.widgets import empty, listing, title, type_links


def draw_type(memory: Memory, entity_type: str) -> None:
    """Draw a type's entities, or the form that adds one."""
    display = Display(memory)
    everything = cached(memory, Memory.find, entity_type, limit=0).total
    schema = display.schema(entity_type)
    is_adding = address.get("do") == "add"
    add = tag("a.button", "Add a record", href=address.here(do="add")) if schema and not is_adding else None
    name = title(text(wording.label(entity_type)), text(schema.description) if schema else None)
    draw(tag("div.with-switch", name, add))
    if schema and is_adding:
        adding.draw_form(memory, schema, display)
    elif everything:
        result.draw_result(memory, entity_type, everything, display)
    else:
        draw(empty("None yet", "Add a record, or ", tag("a", "import a file", href=address.to("")), "."))


with shell.page("browse") as memory:
    types = sorted(listing.types(memory), key=lambda one: not one.count)
    largest = max(listing.types_held(memory), key=lambda one: one.count, default=None)
    in_deleted = address.get("view") == "deleted"
    entity_type = None if in_deleted else address.get("type") or (largest.name if largest else None)
    menu, main = st.columns([1, 5], gap="large")
    with menu:
        count = tag("span.count", f"{cached(memory, Memory.deleted, limit=0).total:,}")
        hidden = tag(
            "a",
            "Deleted ",
            count,
            href=address.to("browse", view="deleted"),
            aria_current="true" if in_deleted else None,
        )
        draw(type_links(types, "menu", entity_type), tag("nav.menu.apart", hidden, aria_label="Deleted"))
    with main:
        if in_deleted:
            deleted.draw_deleted(memory)
        elif entity_type:
            draw_type(memory, entity_type)
        else:
            home = tag("a", "Import a file", href=address.to(""))
            draw(title("Browse"), empty("Nothing to browse yet", home, ", or choose a type and add a record."))
