"""Sources: every change and imported file, and the ways to take them back."""

import streamlit as st

from neotoma_core.ui import address, importing, shell
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw
from neotoma_core.ui.sources import changes, detail, files, watches
from neotoma_core.ui.widgets import view_links

VIEWS = {"": "Changes", "files": "Files", "import": "Import a file", "watches": "Watches"}

with shell.page("sources") as memory:
    display, view = Display(memory), address.one_of("view", VIEWS)
    source_id, change_id = address.get("source"), address.get("change")
    draw(view_links("sources", VIEWS, None if source_id or change_id else view))
    with st.container(key=f"view-{'one' if source_id or change_id else view or 'changes'}"):
        if source_id:
            detail.draw_change(memory, memory.source(source_id).change_id, display)
        elif change_id:
            detail.draw_change(memory, change_id, display)
        elif view == "files":
            files.draw_files(memory, display)
        elif view == "watches":
            with st.container(width=820):
                watches.draw_watches(memory, display)
        elif view == "import":
            with st.container(width=820):
                importing.draw_report(memory)
                importing.draw_importer(memory)
        else:
            changes.draw_changes(memory, display)
