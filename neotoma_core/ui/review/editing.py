"""The owner's edits to a suggestion. Only what differs from the card goes to the store."""

from typing import NamedTuple

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.model.values.text import label, slug
from neotoma_core.results import Suggestion
from neotoma_core.ui.actions import stamp
from neotoma_core.ui.agents import cards
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Html, draw, tag
from neotoma_core.ui.review import evidence, filing
from neotoma_core.ui.schemas import form
from neotoma_core.ui.schemas.form import Values

_ABREAST = 3


class Edited(NamedTuple):
    """The arguments for a preview or an approval, and the fields that they would give."""

    edits: Values
    fields: dict[str, Field]


def draw_editor(memory: Memory, card: Suggestion, key: str, display: Display) -> Edited:
    """Draw a suggestion's advice and its form."""
    # The store applies an author's edits by itself when no rule made the card.
    own = {} if card.origin == "rule" else card.advice[0].edits
    turn, taken = _draw_advice(card, key) or (0, own)
    # A card that comes back after a decision and its undo starts afresh.
    key = stamp(key, turn, taken, st.session_state.get(f"decided-{key}", 0))
    if card.filing:
        return Edited(filing.draw_editor(memory, card.filing, key, display), {})
    if card.kind == "duplicate":
        keep = st.radio(
            "Merge them, and keep", ("The first", "The second"), horizontal=True, **form.kept(f"{key}-keep")
        )
        rule = "Each field's policy picks its value."
        if card.entity_type == "transaction":
            rule = "A statement's date, amount and id stand, with the words and links of a payment that was recorded."
        draw(tag("p.small.muted", f"The kept one gets all that was said about both. {rule}"))
        return Edited({"onto": card.entities[1].id} if keep == "The second" else {}, {})
    if card.kind == "conflict" and card.choices:
        return Edited(cards.draw_sides(card, key), {})
    if card.settles_invoice and card.choices:
        labels = {one.id: f"{one.name}, {display.date_of(one)}" for one in map(memory.get, card.choices)}
        chosen = st.selectbox("Which one?", card.choices, None, labels.__getitem__, key=f"{key}-settles")
        return Edited({"onto": chosen} if chosen else {}, {})
    if not (card.definition or card.type_definition):
        return Edited({}, {})
    apart = _draw_folds(key, card) if card.folds else []
    edited = _draw_definition(memory, card, key, own, taken, display)
    return edited._replace(edits=edited.edits | {"apart": apart}) if apart else edited


def _draw_folds(key: str, card: Suggestion) -> list[str]:
    """Draw a tick for each field or type that is offered as one with another, and return those without it."""
    with st.container(horizontal=True):
        ticks = {
            name: st.checkbox(f"Read `{slug(name)}` as `{kept}`", value=True, **form.kept(stamp(key, "fold", name)))
            for name, kept in card.folds.items()
        }
    return [name for name, is_ticked in ticks.items() if not is_ticked]


def _draw_definition(
    memory: Memory, card: Suggestion, key: str, own: Values, taken: Values, display: Display
) -> Edited:
    types = [one.name for one in memory.schemas.list().items if one.version]
    onto = None
    if card.kind != "retype":
        targets = types if card.type_definition else list(display.fields(card.entity_type))
        onto = _draw_onto(key, "type" if card.type_definition else "field", targets, _onto(card, taken))
    more = {"aliases": taken["aliases"]} if taken.get("aliases", own.get("aliases")) != own.get("aliases") else {}
    if onto:
        fields = display.fields(onto) if card.type_definition else {}
        edits = {} if onto == _onto(card, own) and not more else {"onto": onto, **more}
        columns = [fields.get(name) for name in card.type_definition.fields] if card.type_definition else []
        fed = columns or [display.fields(card.entity_type).get(onto)]
        if any(one and one.type in ("date", "datetime") and one.day_first is None for one in fed):
            edits |= {} if (day_first := form.draw_date_order(key, None)) is None else {"day_first": day_first}
        return Edited(edits, fields)
    if card.type_definition:
        name, (edits, fields) = _draw_type(key, card.type_definition, own, taken, types)
    else:
        base, start = (form.values_of(card.field or "", card.definition or Field(), one) for one in (own, taken))
        values = form.draw_field(key, start, types)
        name, edits, fields = (
            values["name"],
            form.differing(values, base),
            {slug(values["name"]): form.as_field(values)},
        )
    # It takes a name to make an alias a field or a type of its own.
    return Edited(edits | more | ({"name": name} if _onto(card, own) else {}), fields)


def forget(key: str) -> None:
    """Drop the edits to a card that has been decided."""
    st.session_state.pop(f"taken-{key}", None)
    st.session_state[f"decided-{key}"] = st.session_state.get(f"decided-{key}", 0) + 1


def _onto(card: Suggestion, edits: Values) -> str | None:
    onto: str | None = edits.get("onto") if edits.keys() - {"aliases"} else card.onto
    return onto


def _draw_onto(key: str, what: str, targets: list[str], start: str | None) -> str:
    options = list(dict.fromkeys(["", *targets, start or ""]))
    with st.container(horizontal=True, vertical_alignment="center", key=f"onto-{key}"):
        draw(tag("h2", "Make it"))
        return st.selectbox(
            "Map onto",
            options,
            options.index(start or ""),
            format_func=lambda name: f"part of the existing {what} {name}" if name else f"a {what} of its own",
            label_visibility="collapsed",
            width=340,
            **form.kept(f"{key}-onto"),
        )


def _draw_advice(card: Suggestion, key: str) -> tuple[int, Values] | None:
    """Draw each version of a suggestion, and return how often one was loaded into the form, and the last one."""
    versions: list[tuple[Html, Values]] = [(evidence.ruling(card), {})] if card.origin == "rule" else []
    versions += [(evidence.advice(card, one), one.edits) for one in card.advice]
    if len(versions) < 2:
        return None
    takings: list[Values] = st.session_state.setdefault(f"taken-{key}", [])
    for first in range(0, len(versions), _ABREAST):
        some = versions[first : first + _ABREAST]
        for place, (column, (words, edits)) in enumerate(zip(st.columns(len(some), border=True), some, strict=True)):
            with column:
                draw(words)
                if card.definition or card.type_definition:
                    button = f"take-{stamp(key, first + place, edits)}"
                    st.button("Use this version", key=button, on_click=takings.append, args=(edits,))
    return (len(takings), takings[-1]) if takings else None


def _type_values(draft: Schema, edits: Values) -> Values:
    """Return a new type after some edits. Its fields go by the names that they have in the draft."""
    spelt = {label(word): name for name, field in draft.fields.items() for word in (name, *field.aliases)}
    changes = {spelt.get(label(name), name): change for name, change in edits.get("fields", {}).items()}
    fields = {
        name: form.values_of(name, draft.fields.get(name, Field()), changes.get(name))
        for name in (*draft.fields, *changes)
    }
    spelt |= {label(values["name"]): name for name, values in fields.items()}
    naming = edits.get("name_field") or draft.name_field or next((n for n in ("name", "title") if n in fields), "")
    return {
        "name": edits.get("name", draft.name),
        "description": edits.get("description", draft.description),
        "name_field": spelt.get(label(naming)),
        "keys": [spelt[label(name)] for name in edits.get("keys", draft.identity.keys) if label(name) in spelt],
        "fields": fields,
    }


def _draw_type(key: str, draft: Schema, own: Values, taken: Values, types: list[str]) -> tuple[str, Edited]:
    base, start = _type_values(draft, own), _type_values(draft, taken)
    names = list(start["fields"])
    first, second, third = st.columns(3)
    naming = names.index(start["name_field"]) if start["name_field"] else None
    values: Values = {
        "name": first.text_input("Type name", start["name"], **form.kept(f"{key}-name")),
        "name_field": second.selectbox("Named by", names, naming, placeholder="No field", **form.kept(f"{key}-naming")),
        "keys": third.multiselect("Keys", names, start["keys"], placeholder="None", **form.kept(f"{key}-keys")),
        "description": form.draw_description(key, start["description"]),
    }
    with st.expander(f"Edit its fields ({len(names)})"):
        fields = {
            name: form.draw_field(stamp(key, name), one, types, brief=True) for name, one in start["fields"].items()
        }
    edits = {part: value for part, value in values.items() if value != base[part]}
    if fields != base["fields"]:
        # These replace all of the author's edits to fields, so they count from the draft.
        plain = {name: form.values_of(name, draft.fields.get(name, Field())) for name in fields}
        changes = {name: form.differing(one, plain[name]) for name, one in fields.items()}
        edits["fields"] = {name: change for name, change in changes.items() if change or name not in draft.fields}
    if values["name_field"] and ("name_field" in edits or ("fields" in edits and "name_field" in own)):
        edits["name_field"] = fields[values["name_field"]]["name"]
    if "keys" in edits or ("fields" in edits and "keys" in own):
        edits["keys"] = [fields[name]["name"] for name in values["keys"]]
    return values["name"], Edited(edits, {slug(one["name"]): form.as_field(one) for one in fields.values()})
