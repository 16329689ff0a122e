"""Imports files: the uploader, the owner's choices, a preview, and the report."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from neotoma_core import Busy, Memory, NeedsChoice, NeotomaError, demo
from neotoma_core.model.uploads import name_for
from neotoma_core.results import ImportReport
from neotoma_core.ui import jobs
from neotoma_core.ui.display import Display
from neotoma_core.ui.importing import choices, report
from neotoma_core.ui.importing.wording import fix_for
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.shell import refusal
from neotoma_core.ui.widgets import notice

_PREVIEWED_UNASKED = 2_000_000
"""A preview does all the work of an import, so for more bytes than this it waits to be asked for."""
_WITH_OWN_CHOICES = 12
"""More files than this share their choices, as those of a folder do."""


@dataclass
class _Upload:
    """What has been chosen for some files, and what their last preview found."""

    chosen: choices.Chosen = field(default_factory=choices.Chosen)
    tried: str = ""
    found: ImportReport | NeotomaError | None = None


@dataclass
class _Progress(_Upload):
    """How far an upload has come. A rerun can strike at any use of the session's state, but not at a use of this."""

    round: int = 0
    files: str = ""
    each: dict[str, _Upload] = field(default_factory=dict)
    report: ImportReport | None = None


def draw_importer(memory: Memory) -> None:
    """Draw the controls that import files."""
    state = _progress(memory)
    label = "Tables, contacts, calendars, mail, notes or chat exports; a zip too"
    if not (uploads := st.file_uploader(label, accept_multiple_files=True, key=f"upload-{state.round}")):
        return
    if (files := "-".join(one.file_id for one in uploads)) != state.files:
        state.files, state.chosen, state.found = files, choices.Chosen(), None
        state.each = {one.file_id: state.each.get(one.file_id) or _Upload() for one in uploads}
    is_small = sum(one.size for one in uploads) <= _PREVIEWED_UNASKED
    if has_own_choices := 1 < len(uploads) <= _WITH_OWN_CHOICES:
        named = zip(_paths(uploads), uploads, strict=True)
        own = {path: _draw_file(memory, one, state.each[one.file_id], is_small) for path, one in named}
        options: dict[str, Any] = {"files": own, "as_of": choices.draw_as_of(files)}
        # Only now, since a rerun forgets what was chosen in the boxes that have not been drawn.
        if sum(one.chosen.add_questions(one.found) for one in state.each.values() if one.found):
            st.rerun()
    else:
        options = choices.draw_options(memory, state.chosen, files)
    asked = ascii((files, options, memory.revision()))
    if asked != state.tried and (is_small or st.button("Preview", key=f"preview-{state.round}")):
        _preview(memory, uploads, options, state, asked)
        if not has_own_choices and state.found and state.chosen.add_questions(state.found):
            st.rerun()
    if asked == state.tried and isinstance(state.found, ImportReport):
        draw(report.preview(state.found, Display(memory)))
        if not has_own_choices:
            _draw_columns(memory, state.found, state.chosen, files)
    elif asked == state.tried and isinstance(state.found, NeotomaError):
        is_shown = any(isinstance(one.found, NeedsChoice) for one in state.each.values())
        if has_own_choices and is_shown and isinstance(state.found, NeedsChoice):
            draw(notice("Answer the questions above to see the preview.", tone="warning"))
        else:
            _draw_refusal(state.found, state.chosen, files)
    if memory.path == demo.demo_path():
        draw(notice("This will go into the demo, and not into your own memory.", tone="warning"))
    found = state.found if asked == state.tried and isinstance(state.found, ImportReport) else None
    is_repeat = found is not None and found.repeated
    is_again = is_repeat or (found is not None and any(one.code == "replaces_import" for one in found.notices))
    label = "Import again with other choices" if is_again else "Import"
    with st.container(key="import-bar"):
        if st.button(label, type="primary", disabled=is_repeat, key=f"import-{state.round}"):
            _import(memory, uploads, options, state, asked)


def _draw_file(memory: Memory, upload: UploadedFile, state: _Upload, is_small: bool) -> dict[str, Any]:
    """Draw one of several files with its own choices and how it would be read, and return those choices."""
    with st.container(border=True, gap="xsmall"):
        draw(tag("p", tag("strong", text(upload.name))))
        options = choices.draw_options(memory, state.chosen, key := upload.file_id, with_time=False)
        asked = ascii((options, memory.revision()))
        if asked != state.tried and (is_small or st.button("Check this file", key=f"check-{key}")):
            _preview(memory, [upload], options, state, asked)
        if asked == state.tried and isinstance(state.found, ImportReport):
            draw(report.read_as(state.found))
            if state.found.columns:
                with st.expander("Its columns"):
                    _draw_columns(memory, state.found, state.chosen, key)
        elif asked == state.tried and isinstance(state.found, NeotomaError):
            _draw_refusal(state.found, state.chosen, key)
    return options


def _draw_refusal(error: NeotomaError, chosen: choices.Chosen, key: str) -> None:
    words = text(f"{error.context}{error.cause} {fix_for(error.code, error.details) or error.fix}".strip())
    draw(notice(words, tone="warning" if isinstance(error, NeedsChoice) else "refusal"))
    if chosen.columns:
        st.button("Forget my changes to the columns", on_click=chosen.columns.clear, key=f"forget-{key}")


def _draw_columns(memory: Memory, found: ImportReport, chosen: choices.Chosen, key: str) -> None:
    if found.columns and (entity_type := choices.type_of(found)):
        draw(report.mapping(found))
        choices.draw_remapping(found, entity_type, chosen, Display(memory), key)


def _preview(
    memory: Memory, uploads: Sequence[UploadedFile], options: dict[str, Any], state: _Upload, asked: str
) -> None:
    key = ascii(([one.file_id for one in uploads], asked))
    try:
        found = jobs.try_out(memory, key, lambda own: _read(own, uploads, options | {"dry_run": True}))
        state.tried, state.found = asked, found
    except Busy as error:  # It says nothing about the files, so the next run tries again.
        draw(refusal(error))
    except NeotomaError as error:
        state.tried, state.found = asked, error


def _import(
    memory: Memory, uploads: Sequence[UploadedFile], options: dict[str, Any], state: _Progress, asked: str
) -> None:
    def take_in(own: Memory) -> ImportReport:
        found = _read(own, uploads, options)
        state.round += 1  # Here, so that the uploader is emptied even if the page does not wait.
        return found

    title = f"Importing {uploads[0].name if len(uploads) == 1 else name_for(len(uploads))}"
    try:
        state.report = jobs.run(memory, jobs.Task(title, take_in, _outcome, "write"))
    except Busy as error:
        draw(refusal(error))
        return
    except NeotomaError as error:
        state.tried, state.found = asked, error
        state.chosen.add_questions(error)
    st.rerun()


def _outcome(found: ImportReport, memory: Memory) -> Content:
    change = found.change_id if found.format != "neotoma" else None
    is_undone = change is not None and memory.change(change).undone
    return report.undone(found) if is_undone else report.outcome(found, Display(memory))


def _read(memory: Memory, uploads: Sequence[UploadedFile], options: dict[str, Any]) -> ImportReport:
    name, content = (uploads[0].name, uploads[0].getvalue()) if len(uploads) == 1 else _together(uploads)
    return memory.import_file(name, content=content, progress=jobs.advance, **options)


def _paths(uploads: Sequence[UploadedFile]) -> list[str]:
    """Return each file's name, in a folder of its own if an earlier one has that name."""
    paths: dict[str, None] = {}
    for number, one in enumerate(uploads, 1):
        paths[f"{number}/{one.name}" if one.name in paths else one.name] = None
    return [*paths]


def _together(uploads: Sequence[UploadedFile]) -> tuple[str, bytes]:
    """Return several files as one zip, so that they are one import."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, one in zip(_paths(uploads), uploads, strict=True):
            archive.writestr(path, one.getvalue())
    return name_for(len(uploads)), buffer.getvalue()


def draw_report(memory: Memory) -> None:
    """Draw what the last import did, or that it has been undone, until it is dismissed."""
    state = _progress(memory)
    if state.report:
        with st.container(border=True, key=f"reveal-import-{state.round}"):
            draw(_outcome(state.report, memory))
            st.button("Dismiss", on_click=setattr, args=(state, "report", None))


def _progress(memory: Memory) -> _Progress:
    progress: _Progress = st.session_state.setdefault(f"import-into-{memory.path}", _Progress())
    return progress
