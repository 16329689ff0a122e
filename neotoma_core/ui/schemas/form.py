"""The form for a field's definition. Its values have the names of the edits that the store takes."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias, get_args

import streamlit as st

from neotoma_core import wording
from neotoma_core.model.requests import FieldEdits
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import FieldType

Values: TypeAlias = dict[str, Json]


def kept(key: str) -> dict[str, Json]:
    """Return the arguments of a widget that keeps its value while its card is hidden or another page is open."""
    return {"key": key, "persist_state": "session"}


def values_of(name: str, field: Field, edits: Mapping[str, Json] | None = None) -> Values:
    """Return what the form shows for a field, after any edits."""
    change = FieldEdits(**{key: value for key, value in (edits or {}).items() if key in FieldEdits.model_fields})
    data = evolution.edited(field, change)
    same = {key: data[key] for key in ("merge", "description", "choices", "targets", "day_first")}
    return {"name": change.name or name, "field_type": data["type"], "is_list": data["list"], **same}


def differing(values: Values, base: Values) -> Values:
    """Return the edits that lead from one definition to another."""
    edits = {key: value for key, value in values.items() if value != base[key]}
    # Left out, the policy would follow the list, whatever the form shows.
    return edits | ({"merge": values["merge"]} if "is_list" in edits else {})


def as_field(values: Values) -> Field:
    """Return enough of a field to word its values by."""
    return Field.model_construct(type=values["field_type"], list=values["is_list"], choices=values["choices"])


def draw_field(key: str, start: Values, types: Sequence[str], *, brief: bool = False) -> Values:
    """Draw a field's definition and return it as edited. A brief one is a row of a table, without a description."""
    first, second, third, fourth = st.columns([4, 4, 3, 4])
    kinds = get_args(FieldType)
    name = first.text_input("Name", start["name"], **kept(f"{key}-name"))
    kind = second.selectbox(
        "Field type", kinds, kinds.index(start["field_type"]), format_func=wording.type_words, **kept(f"{key}-type")
    )
    holds = third.selectbox("Holds", ("One value", "A list"), int(start["is_list"]), **kept(f"{key}-list"))
    is_list = holds == "A list"
    policies = [policy for policy in wording.POLICIES if is_list or policy != "union"]
    usual = start["merge"] if is_list == start["is_list"] else "union" if is_list else "latest"
    merge = fourth.selectbox(
        "Policy",
        policies,
        policies.index(usual) if usual in policies else 0,
        format_func=wording.POLICIES.__getitem__,
        **kept(f"{key}-merge-{is_list}"),
    )
    values = start | {"name": name, "field_type": kind, "is_list": is_list, "merge": merge}
    values |= {"choices": [], "targets": [], "day_first": None}
    if kind in ("date", "datetime"):
        values["day_first"] = draw_date_order(key, start["day_first"])
    if kind == "choice":
        # A box that makes chips would drop a choice that was typed without Enter.
        typed = st.text_area(
            "Choices", "\n".join(start["choices"]), placeholder="One on each line", **kept(f"{key}-choices")
        )
        values["choices"] = list(dict.fromkeys(filter(None, map(str.strip, typed.splitlines()))))
    if kind == "ref":
        options = list(dict.fromkeys([*types, *start["targets"]]))
        values["targets"] = st.multiselect(
            "Links to", options, start["targets"], placeholder="Any type", **kept(f"{key}-targets")
        )
    if not brief:
        values["description"] = draw_description(key, start["description"])
    return values


def draw_date_order(key: str, start: bool | None) -> bool | None:
    """Draw the choice between day first and month first. Without one, the values settle it if they can."""
    orders = {"3 February: day first": True, "2 March: month first": False}
    chosen = st.selectbox(
        "Read 03/02/2026 as",
        list(orders),
        None if start is None else int(not start),
        placeholder="The other values show",
        width=340,
        **kept(f"{key}-order"),
    )
    return orders.get(chosen or "")


def draw_description(key: str, start: str) -> str:
    """Draw the box for a description."""
    hint = "What it means. Agents read this."
    return st.text_input("Description", start, placeholder=hint, **kept(f"{key}-description"))


def draw_reason(key: str) -> str:
    """Draw the box for why the owner decides as they do."""
    hint = "Your reason, for the history (optional)"
    return st.text_input("Reason", placeholder=hint, label_visibility="collapsed", key=f"reason-{key}")
