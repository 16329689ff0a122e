"""A filing suggestion: the spellings that it gathers, its rules, and the choice of whom to file them under."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.results import ProposedFiling, Suggestion
from neotoma_core.ui.display import Display, mention, source
from neotoma_core.ui.markup import draw, joined, tag, text
from neotoma_core.ui.schemas import form
from neotoma_core.ui.schemas.form import Values
from neotoma_core.ui.widgets import finding, table

_NEW, _OTHER = "A new company", "Someone else"


def draw_evidence(card: Suggestion, filing: ProposedFiling) -> None:
    """Draw the commonest spellings, each with a record that has it, and the rules that would catch them."""
    counts = {one.value: one.count for one in card.values}
    rows = [
        (
            mention(one.entity_id, one.value),
            f"{counts.get(one.value, 1):,}",
            tag("span.small.muted", source(one.source)),
        )
        for one in card.samples
    ]
    rest = card.impact - sum(counts.get(one.value, 1) for one in card.samples)
    more = tag("p.small.muted", f"And {rest:,} more, in other spellings.") if rest > 0 else None
    draw(table(["Written as", "Records", "First seen in"], rows, [1]), more)
    with st.expander(f"The {counted(len(filing.rules), 'rule').removeprefix('1 ')} that it adds"):
        rules = [
            (text(one.entity_type), joined(" and ", (tag("code", text(part)) for part in one.where)), text(one.field))
            for one in filing.rules
        ]
        draw(table(["Type", "Where", "Sets"], rules))


def draw_editor(memory: Memory, filing: ProposedFiling, key: str, display: Display) -> Values:
    """Draw the choice of a target, and for transactions of a category. Return what differs from the card."""
    has_messages = "message" in filing.counts
    options = [*filing.labels, *([] if has_messages else [_NEW]), _OTHER]
    start = filing.target or (filing.new_company and _NEW)
    edits: Values = {}
    first, second, third = st.columns(3)
    chosen = first.selectbox(
        "File under",
        options,
        options.index(start) if start else None,
        format_func=lambda option: filing.labels.get(option, option),
        placeholder="Choose who it is",
        **form.kept(f"{key}-target"),
    )
    if chosen == _NEW:
        name = second.text_input("Its name", filing.new_company or "", **form.kept(f"{key}-name"))
        edits = {} if name == filing.new_company else {"name": name}
    elif chosen == _OTHER:
        with second:
            edits = {"onto": _draw_search(memory, key, ["contact", *["company"] * (not has_messages)], display)}
    elif chosen and chosen != filing.target:
        edits = {"onto": chosen}
    if "transaction" in filing.counts:
        column = third if chosen in (_NEW, _OTHER) else second
        given = column.text_input("Category", filing.category or "", placeholder="None", **form.kept(f"{key}-category"))
        edits |= {} if given == (filing.category or "") else {"category": given}
    return edits


def _draw_search(memory: Memory, key: str, types: list[str], display: Display) -> str:
    """Return the id of the entity that the owner has looked up, or else what they typed."""
    typed = st.text_input("Their name", **form.kept(f"{key}-typed")).strip()
    found = finding.by_name(memory, typed, types) if typed else None
    if not found or not (labels := {one.id: finding.described(one, display) for one in found.exact + found.similar}):
        return typed
    return st.selectbox("Matches", list(labels), format_func=labels.__getitem__, **form.kept(f"{key}-{typed}"))


def is_open(filing: ProposedFiling, edits: Values) -> bool:
    """Tell whether the owner has yet to say who it is."""
    given = edits.get("onto", edits.get("name", filing.target or filing.new_company))
    return not (given and given.strip())
