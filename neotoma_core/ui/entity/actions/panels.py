"""An entity's action buttons, and the panel that the address opens."""

import streamlit as st

from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.display import Display
from neotoma_core.ui.entity.actions import editing, joining
from neotoma_core.ui.entity.actions.receipts import Desk
from neotoma_core.ui.entity.travel import PRESENT
from neotoma_core.ui.filing import from_record
from neotoma_core.ui.markup import Html, draw, tag
from neotoma_core.ui.widgets import heading

_OF_THE_ENTITY = {
    "edit": ("Edit", editing.draw_edit),
    "link": ("Link", joining.draw_link),
    "unlink": ("Unlink", joining.draw_unlink),
    "file": ("Always file", from_record.draw_panel),
    "merge": ("Merge", joining.draw_merge),
    "split": ("Split", joining.draw_split),
    "delete": ("Delete", joining.draw_delete),
}
_PANELS = _OF_THE_ENTITY | {
    "correct": ("Correct", editing.draw_correct),
    "resolve": ("Link text", joining.draw_resolve),
}


def menu() -> Html:
    """Return a link to each panel. Writes are made in the present."""
    links = (
        tag(
            "a",
            words,
            href=address.here(**PRESENT, do=name),
            aria_current="true" if name == address.get("do") else None,
        )
        for name, (words, _) in _OF_THE_ENTITY.items()
    )
    return tag("div.views", tag("nav", links, aria_label="Change"))


def draw_panel(desk: Desk, display: Display) -> None:
    """Draw the panel that the address names."""
    words, draw_body = _PANELS[name := address.one_of("do", _PANELS)]
    draw(heading(words, tag("a", "Cancel", href=address.here(do=None), data_stay="")))
    with st.container(border=True, key=f"panel-{name}"), attempt():
        draw_body(desk, display)
