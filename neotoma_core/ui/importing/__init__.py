"""Imports files: the uploader, the owner's choices, a preview, and the report."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from neotoma_core import Memory, NeedsChoice, NeotomaError, demo
from neotoma_core.results import ImportReport
from neotoma_core.ui.display import Display
from neotoma_core.ui.importing import choices, report
from neotoma_core.ui.importing.wording import fix_for
from neotoma_core.ui.markup import draw, text
from neotoma_core.ui.widgets import notice

_PREVIEWED_UNASKED = 2_000_000
"""A preview does all the work of an import, so for more bytes than this it waits to be asked for."""


@dataclass
class _Progress:
    """How far an upload has come. A rerun can strike at any use of the session's state, but not at a use of this."""

    round: int = 0
    files: str = ""
    chosen: choices.Chosen = field(default_factory=choices.Chosen)
    tried: str = ""
    found: ImportReport | NeotomaError | None = None
    report: ImportReport | None = None


def draw_importer(memory: Memory) -> None:
    """Draw the controls that import files."""
    state = _progress(memory)
    label = "Tables, contacts, calendars, mail, notes or chat exports; a zip too"
    if not (uploads := st.file_uploader(label, accept_multiple_files=True, key=f"upload-{state.round}")):
        return
    if (files := "-".join(one.file_id for one in uploads)) != state.files:
        state.files, state.chosen, state.found = files, choices.Chosen(), None
    options = choices.draw_options(memory, state.chosen, files)
    asked = ascii((files, options, memory.revision()))
    is_small = sum(one.size for one in uploads) <= _PREVIEWED_UNASKED
    if asked != state.tried and (is_small or st.button("Preview", key=f"preview-{state.round}")):
        with st.spinner("Reading…"):
            state.tried, state.found = asked, _attempt(memory, uploads, options | {"dry_run": True})
        if state.chosen.add_questions(state.found):
            st.rerun()
    if asked == state.tried:
        _draw_found(memory, state, files)
    if memory.path == demo.demo_path():
        draw(notice("This will go into the demo, and not into your own memory.", tone="warning"))
    found = state.found if asked == state.tried and isinstance(state.found, ImportReport) else None
    is_repeat = found is not None and found.repeated
    is_again = is_repeat or (found is not None and any(one.code == "replaces_import" for one in found.notices))
    label = "Import again with other choices" if is_again else "Import"
    if st.button(label, type="primary", disabled=is_repeat, key=f"import-{state.round}"):
        _import(memory, uploads, options, state, asked)
        st.rerun()


def _draw_found(memory: Memory, state: _Progress, key: str) -> None:
    display = Display(memory)
    if isinstance(state.found, NeotomaError):
        error = state.found
        words = text(f"{error.context}{error.cause} {fix_for(error.code, error.details) or error.fix}".strip())
        draw(notice(words, tone="warning" if isinstance(error, NeedsChoice) else "refusal"))
        if state.chosen.columns:
            st.button("Forget my changes to the columns", on_click=state.chosen.columns.clear)
    elif state.found:
        draw(report.preview(state.found, display))
        if state.found.columns and (entity_type := choices.type_of(state.found)):
            draw(report.mapping(state.found))
            choices.draw_remapping(state.found, entity_type, state.chosen, display, key)


def _import(
    memory: Memory, uploads: Sequence[UploadedFile], options: dict[str, Any], state: _Progress, asked: str
) -> None:
    bar = st.progress(0.0, "Importing…")
    found = _attempt(
        memory, uploads, options | {"progress": lambda done, total: bar.progress(done / total, "Importing…")}
    )
    if isinstance(found, NeotomaError):
        state.tried, state.found = asked, found
        state.chosen.add_questions(found)
    else:
        state.report, state.round = found, state.round + 1


def _attempt(memory: Memory, uploads: Sequence[UploadedFile], options: dict[str, Any]) -> ImportReport | NeotomaError:
    name, content = (uploads[0].name, uploads[0].getvalue()) if len(uploads) == 1 else _together(uploads)
    try:
        return memory.import_file(name, content=content, **options)
    except NeotomaError as error:
        return error


def _together(uploads: Sequence[UploadedFile]) -> tuple[str, bytes]:
    """Return several files as one zip, so that they are one import."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number, one in enumerate(uploads, 1):
            archive.writestr(f"{number}/{one.name}" if one.name in archive.namelist() else one.name, one.getvalue())
    return f"{len(uploads)} files", buffer.getvalue()


def draw_report(memory: Memory, display: Display) -> None:
    """Draw what the last import did, or that it has been undone, until it is dismissed."""
    state = _progress(memory)
    if state.report:
        with st.container(border=True):
            change = state.report.change_id if state.report.format != "neotoma" else None
            is_undone = change is not None and memory.change(change).undone
            draw(report.undone(state.report) if is_undone else report.outcome(state.report, display))
            st.button("Dismiss", on_click=setattr, args=(state, "report", None))


def _progress(memory: Memory) -> _Progress:
    progress: _Progress = st.session_state.setdefault(f"import-into-{memory.path}", _Progress())
    return progress
