"""The watches with their last results and their files' questions, and Home's notice of those that need a look."""

from pathlib import Path
from typing import Any

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import Page, Refreshed, Watch, WatchedFile
from neotoma_core.ui import address, jobs
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.display import Display, change_link
from neotoma_core.ui.importing import choices
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.widgets import empty, heading, notice

_LOOK_EVERY_SECONDS = 2
_QUESTIONS_SHOWN = 5


def needing_attention(memory: Memory, display: Display) -> Content:
    """Return a notice for each watch that is stale or has files that wait."""
    notices = []
    for watch in memory.watches.list().items:
        waiting = watch.counts.get("waiting", 0)
        said = [
            _staleness(watch, display) if watch.is_stale else None,
            f"{counted(waiting, 'file waits', 'files wait')} for your answer." if waiting else None,
        ]
        if any(said):
            name = tag("a", text(Path(watch.path).name), href=address.to("sources", view="watches"))
            notices.append(notice(name, ": ", joined(" ", said), tone="warning"))
    return notices


def _staleness(watch: Watch, display: Display) -> str:
    if not watch.is_reachable:
        return f"This source is stale. {wording.UNREACHABLE}"
    return f"This source has gone stale, with nothing new since {display.moment(watch.changed_at or watch.added_at)}."


def draw_watches(memory: Memory, display: Display) -> None:
    """Draw every watch, and the form that adds one."""
    watches = memory.watches.list()
    if not watches.total:
        about = "Name a notes vault, a folder of statements or an assistant's transcripts, and its changes come in."
        draw(empty("Nothing is watched", about))
    for watch in watches.items:
        with st.container(border=True, key=f"watch-{stamp(watch.path)}"):
            _draw_watch(memory, watch, display)
    if watches.total:
        if st.button("Refresh now"):
            with attempt():
                task = jobs.Task("Refreshing", lambda own: own.refresh(progress=jobs.advance), _refreshed, "write")
                st.toast(wording.imported(jobs.run(memory, task).imported))
                st.rerun()
        _rerun_on_news(memory.path, watches)
    _draw_form(memory)


def _refreshed(done: Refreshed, _: Memory) -> Content:
    watches = tag("a", "See the watches", href=address.to("sources", view="watches"))
    return notice(text(wording.imported(done.imported)), " ", watches, tone="good")


@st.fragment(run_every=_LOOK_EVERY_SECONDS)
def _rerun_on_news(store: Path, shown: Page[Watch]) -> None:
    with attempt(), Memory(store) as memory:
        if memory.watches.list() != shown:
            st.rerun()


def _draw_watch(memory: Memory, watch: Watch, display: Display) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        options = (f"{wording.label(name)}: {value}" for name, value in watch.options.items())
        about = joined(" · ", [text(watch.path), counted(watch.files, "file"), *map(text, options)])
        draw(tag("div", tag("strong", text(Path(watch.path).name)), tag("div.muted", about)))
        if st.button("Stop watching", key=f"remove-{stamp(watch.path)}"):
            with attempt():
                memory.watches.remove(watch.path)
                st.toast("No longer watched. What it imported stays.")
                st.rerun()
    if last := watch.last:
        summary = wording.imported(last)
        link = change_link(last.change_ids[-1], summary) if last.files == 1 else summary
        # Their fixes speak of the import form's controls.
        warnings = [notice(text(one.cause), tone="warning") for one in last.notices[-_QUESTIONS_SHOWN:] if one.fix]
        draw(tag("p", tag("span.muted", display.moment(last.at), " · "), link), warnings)
    else:
        draw(tag("p.muted", "Nothing new has been imported yet."))
    if watch.is_stale:
        draw(notice(_staleness(watch, display), tone="warning"))
    for state, words in wording.LEFT_OUT.items():
        if files := [one for one in watch.left_out if one.state == state]:
            with st.expander(f"{words} ({watch.counts[state]:,})", expanded=state in ("waiting", "failed")):
                _draw_files(memory, watch, files)


def _draw_files(memory: Memory, watch: Watch, files: list[WatchedFile]) -> None:
    if files[0].state == "waiting":
        for file in files[:_QUESTIONS_SHOWN]:
            _draw_question(memory, file)
        return
    names = (text(one.problem.cause if one.problem else one.path.removeprefix(f"{watch.path}/")) for one in files)
    draw(tag("ul", (tag("li", name) for name in names)))


def _draw_question(memory: Memory, file: WatchedFile) -> None:
    assert file.problem is not None
    key, answer = stamp(file.path, file.problem), dict[str, Any]()
    draw(tag("p", text(file.problem.cause)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if file.problem.details["argument"] == "entity_type":
            types = [one.name for one in memory.schemas.list().items]
            hint = "Choose a type, or name a new one"
            kind = st.selectbox("What does it hold?", types, None, placeholder=hint, accept_new_options=True, key=key)
            if st.button("Import", disabled=not kind, key=f"answer-{key}"):
                answer = {"entity_type": kind}
        else:
            for words, options in choices.answers_to(file.problem).items():
                if st.button(words, key=f"answer-{key}-{words}"):
                    answer = options
    if answer:
        with attempt():
            title = f"Importing {Path(file.path).name}"
            jobs.run(memory, jobs.Task(title, lambda own: own.watches.answer(file.path, **answer), _refreshed, "write"))
            st.rerun()


def _draw_form(memory: Memory) -> None:
    draw(heading("Watch a file or a folder"))
    round_ = st.session_state.setdefault("watch-round", 0)
    with st.form(f"watch-form-{round_}", border=False):
        path = st.text_input("Its path on this computer", placeholder="~/Documents/Notes", key=f"path-{round_}")
        account = st.text_input("Account, for statements that name none", key=f"account-{round_}")
        draw(tag("p.muted", "Files are only read. Their changes are imported while these pages run."))
        if st.form_submit_button("Watch", type="primary"):
            with attempt():
                # A file manager's "Copy as path" adds the quotes.
                memory.watches.add(path.strip().strip('"'), account=account or None)
                st.session_state["watch-round"] += 1
                st.rerun()
