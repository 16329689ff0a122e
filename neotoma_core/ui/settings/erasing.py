"""Erasing: what goes and what stays, before and after."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from neotoma_core import Memory, NotFound
from neotoma_core.model.values.text import clip, counted
from neotoma_core.results import ErasePreview, Receipt, Remnant
from neotoma_core.ui import address, jobs
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.display import mention
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.review.matters import counting
from neotoma_core.ui.widgets import notice
from neotoma_core.wording import REMNANTS, why_listed

_ERASED = "erased"
_SAMPLES = 5
_YOUR_COPIES = "Exports and backups that you made yourself keep it."


@dataclass
class _Erased:
    """The last erase of this visit, and the messages that it has left."""

    summary: str
    preview: ErasePreview
    messages: list[str]


def draw_erase(memory: Memory) -> None:
    """Draw the preview of an erase, or what the last one left, or the way to start one."""
    if given := address.get("erase"):
        _draw_preview(memory, given)
    elif erased := st.session_state.get(_ERASED):
        _draw_what_is_left(memory, erased)
    else:
        draw(tag("p.muted", "Open the entity, choose Delete, and then Erase it for good."))
        if memory.changes(kind="erase", limit=1).total:
            _draw_backups(memory, "may hold what you erased earlier")


def _draw_preview(memory: Memory, given: str) -> None:
    preview, backups = jobs.preview(memory, Memory.preview_erase, given), len(memory.automatic_backups())
    key, consequences = stamp(preview), st.container()
    with_messages = bool(preview.messages) and st.checkbox("Erase its messages too", key=f"messages-{key}")
    with_backups = bool(backups) and st.checkbox("Delete the automatic backups too", key=f"backups-{key}")
    if with_messages:
        preview = jobs.preview(memory, Memory.preview_erase, given, delete_messages=True)
    copies = f"{counted(backups, 'automatic backup')}, which may hold all of it" * bool(backups)
    goes, stays = _removed(preview), list[Content]()
    (goes if with_messages else stays).append(_messages(memory, preview.messages))
    (goes if with_backups else stays).append(copies)
    stays += [("Any backups in ", text(one), ", which cannot be reached now") for one in preview.unreachable_folders]
    with consequences:
        title = notice("Erasing ", mention(preview.entity.id, preview.entity.name), " removes:", tone="warning")
        draw(title, _list(goes), tag("p", tag("strong", "What stays")), _list([*stays, *_kept(preview)]))
    is_sure = st.checkbox("I understand that this cannot be undone", key=f"sure-{key}")
    if st.button("Erase for good", type="primary", disabled=not is_sure, key=f"erase-{key}"):
        receipt = _erase(memory, preview, preview.entity.id, backups=with_backups, messages=with_messages)
        st.session_state[_ERASED] = _Erased(receipt.summary, preview, [] if with_messages else preview.messages)
        address.change(erase=None)
        st.rerun()


def _erase(
    memory: Memory, preview: ErasePreview, target: str | list[str], *, backups: bool = False, messages: bool = False
) -> Receipt:
    def erase(own: Memory) -> Receipt:
        receipt = own.erase(target, delete_backups=backups, delete_messages=messages)
        counting.forget(own)
        return receipt

    def report(receipt: Receipt, own: Memory) -> Content:
        left = None if messages or target != preview.entity.id else _messages(own, preview.messages)
        copies = len(own.automatic_backups())
        return _outcome(receipt.summary, preview, left, counted(copies, "automatic backup") * bool(copies))

    return jobs.run(memory, jobs.Task("Erasing", erase, report, "write"))


def _outcome(summary: str, preview: ErasePreview, *also_kept: Content) -> Content:
    stays = _list([*also_kept, *_kept(preview)])
    return notice(text(summary), ".", tone="good"), tag("p", tag("strong", "What stays")), stays


def _draw_what_is_left(memory: Memory, erased: _Erased) -> None:
    draw(_outcome(erased.summary, erased.preview))
    if erased.messages:
        draw(tag("p", _messages(memory, erased.messages)))
        if st.button("Erase these messages for good", key=f"left-{stamp(erased.messages)}"):
            with attempt():
                erased.summary += f". {_erase(memory, erased.preview, erased.messages).summary}"
                still = [one for one in erased.preview.mentioned_by if one.id not in erased.messages]
                total = erased.preview.mentioned_by_total - len(erased.preview.mentioned_by) + len(still)
                erased.preview = erased.preview.model_copy(update={"mentioned_by": still, "mentioned_by_total": total})
                erased.messages = []
                st.rerun()
    _draw_backups(memory, "may still hold all of it")


def _draw_backups(memory: Memory, why: str) -> None:
    if backups := memory.automatic_backups():
        names = joined(", ", (text(file.name) for file in backups))
        draw(tag("p", f"{counted(len(backups), 'automatic backup')} {why}: ", names))
        if st.button("Delete the automatic backups", key=f"delete-{stamp(backups)}"):
            with attempt():
                memory.delete_automatic_backups()
                st.rerun()


def _list(items: Iterable[Content]) -> Content:
    return tag("ul.bullets", (tag("li", item) for item in items if item))


def _more(total: int, shown: int) -> str:
    return f" and {total - shown:,} more" * (total > shown)


def _messages(memory: Memory, ids: list[str]) -> Content:
    samples = []
    for one in ids[:_SAMPLES]:
        with suppress(NotFound):  # It may have been erased in another tab.
            samples.append(mention(one, clip(memory.get(one, include_deleted=True).name, 40)))
    what = f"The text of {counted(len(ids), 'message')} that it wrote: "
    return (what, joined(" · ", samples), _more(len(ids), len(samples))) if ids else None


def _removed(preview: ErasePreview) -> list[Content]:
    return [
        f"{counted(preview.entries, 'entry', 'entries')} of its history",
        f"Its name in {counted(preview.referrers_total, 'other entity', 'other entities')}"
        * bool(preview.referrers_total),
        counted(preview.suggestions, "suggestion or prompt", "suggestions and prompts") * bool(preview.suggestions),
        counted(preview.rules, "filing rule") * bool(preview.rules),
        *(("The stored copy of ", text(name), ", whose other records stay") for name in preview.files),
    ]


def _kept(preview: ErasePreview) -> list[Content]:
    total, others = preview.mentioned_by_total, [mention(one.id, one.name) for one in preview.mentioned_by]
    in_text = (f"Its name in the text of {counted(total, 'entity', 'entities')}: ", joined(" · ", others))
    return [
        (in_text, _more(total, len(others))) if total else None,
        *((f"Its name in {REMNANTS[one.kind]} ", _place(one), text(why_listed(one.part))) for one in preview.remnants),
        _more(preview.remnants_total, len(preview.remnants)),
        _YOUR_COPIES,
    ]


def _place(one: Remnant) -> Content:
    if one.kind == "schema":
        return tag("a", text(one.name), href=address.to("schemas", type=one.id))
    if one.kind == "rule":
        return tag("a", text(one.name), href=address.to("filing", id=one.id))
    parameter = "source" if one.kind in ("file", "file_details") else "change"
    return tag("a", text(one.name), href=address.to("sources", **{parameter: one.id}))
