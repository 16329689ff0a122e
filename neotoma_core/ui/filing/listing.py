"""The list of filing rules, and the editor of one."""

from collections.abc import Callable

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import canonical, counted, fold
from neotoma_core.results import FilingRule, Page, Receipt
from neotoma_core.ui import address, jobs
from neotoma_core.ui.actions import attempt, draw_undo, stamp
from neotoma_core.ui.display import Display
from neotoma_core.ui.filing import form, showing
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.widgets import empty, heading, notice, pager, table

_SHOWN = 25
_LAST = "filing-last"


def draw_last_change(memory: Memory) -> None:
    """Draw the change that was just made here, with its Undo, until the store changes again."""
    revision, receipt = st.session_state.get(_LAST, (None, None))
    if revision == memory.revision() and draw_undo(memory, receipt.change_id, receipt.summary):
        st.rerun()


def draw_list(rules: list[FilingRule], display: Display) -> None:
    """Draw the rules, the latest first, since those win."""
    if not rules:
        review = tag("a", "Review", href=address.to("review"))
        draw(empty("No filing rules yet", "Open a payment or a message and choose “Always file”, or see ", review, "."))
        return
    wanted = fold(address.words("Find a rule", "q", "Find a rule by its words or its values") or "")
    found = [one for one in rules[::-1] if wanted in fold(canonical([one.type, one.where, one.set, one.names]))]
    offset = address.offset(_SHOWN)
    page = Page[FilingRule](items=found[offset : offset + _SHOWN], total=len(found), offset=offset)
    rows = [_row(one, display) for one in page.items]
    listed = table(["Where", "Set", "Files", ""], rows, numeric=[2]) if rows else empty("No rule has those words")
    draw(listed, pager(page, _SHOWN))


def _row(rule: FilingRule, display: Display) -> list[Content]:
    problems = (tag("div.small.problem", text(one)) for one in rule.problems)
    edit = tag("a", "Edit", href=address.here(id=rule.id, do=None), aria_current=_is_open(rule))
    count = counted(rule.count, wording.label(rule.type).lower()).replace(" ", "\N{NO-BREAK SPACE}")
    return [showing.conditions(rule.where, rule.names), (showing.values(rule, display), problems), text(count), edit]


def _is_open(rule: FilingRule) -> str | None:
    return "true" if rule.id == address.get("id") else None


def draw_editor(memory: Memory, rule: FilingRule, display: Display) -> None:
    """Draw the form that changes or removes a rule."""
    key = f"filing-{stamp(rule.id, rule.change_id)}"
    draw(_heading("Edit the rule"), tag("p.small.muted", showing.made(rule, display)))
    with st.container(border=True), attempt():
        if rule.problems:
            draw(notice([tag("div", text(one)) for one in rule.problems], tone="warning"))
        if new := form.draw_form(display, form.Filled(rule.type, rule.where, rule.set, rule.id), key):
            _done(memory, "Saving the rule", lambda own: own.filing_rules.edit(rule.id, new.where, new.values))
    with attempt():
        if st.button("Remove rule", key=f"{key}-remove"):
            _done(memory, "Removing the rule", lambda own: own.filing_rules.remove(rule.id))


def draw_new(memory: Memory, display: Display) -> None:
    """Draw the form for a new rule."""
    types = sorted((one for one in memory.schemas.list().items if one.version), key=lambda one: -one.count)
    draw(_heading("A new rule"))
    with st.container(border=True), attempt():
        first = next((one.name for one in types if one.name == "transaction" and one.count), types[0].name)
        options = {"" if one.name == first else one.name: wording.label(one.name) for one in types}
        entity_type = address.choice("Type", "type", options) or first
        naming = memory.schemas.show(entity_type).definition.name_field
        key = f"filing-{stamp(entity_type, st.session_state.get(_LAST))}"
        if new := form.draw_form(display, form.Filled(entity_type, [f"{naming}:"] if naming else [], {}), key):
            _done(memory, "Saving the rule", lambda own: own.filing_rules.add(new.type, new.where, new.values))


def _heading(words: str) -> Content:
    return heading(words, tag("a", "Cancel", href=address.here(id=None, do=None, type=None)))


def _done(memory: Memory, title: str, work: Callable[[Memory], Receipt]) -> None:
    receipt = jobs.write(memory, title, work)
    st.session_state[_LAST] = memory.revision(), receipt
    address.change(id=None, do=None, type=None)
    st.rerun()
