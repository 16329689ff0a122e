"""Browse's filters: controls that fit a field's type, and the conditions in the address."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import TypedDict

import streamlit as st

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.filters import parse
from neotoma_core.model.schema.definition import Field
from neotoma_core.ui import address
from neotoma_core.ui.display import Display
from neotoma_core.ui.entity import travel
from neotoma_core.ui.markup import Content, Html, draw, tag, text
from neotoma_core.ui.shell import refusal
from neotoma_core.ui.widgets.inputs import example

_EQUAL = {"=": "is", "!=": "is not"}
_CONTAINS = {"~": "contains", "!~": "does not contain", ":": "has the words", "!:": "lacks the words"}
_NUMBER = {**_EQUAL, ">": "is more than", ">=": "is at least", "<": "is less than", "<=": "is at most"}
_TIME = {"=": "is on", "<": "is before", ">": "is after", "<=": "is on or before", ">=": "is on or after"}
_TESTS = {"integer": _NUMBER, "decimal": _NUMBER, "date": _TIME, "datetime": _TIME, "boolean": _EQUAL, "choice": _EQUAL}
# A condition without a value asks whether there is one.
_PRESENCE = {"!=": "has a value", "=": "is empty"}


def conditions() -> list[str]:
    """Return the conditions in the address."""
    return [condition for condition in st.query_params.get_all("where") if condition.strip()]


def linked_to() -> str | None:
    """Return the entity to which the address says that the results must be linked."""
    return address.get("linked_to")


def shows_not_compared() -> bool:
    """Tell whether the address asks for the entities that its filters could not judge."""
    return address.get("unreadable") == "1"


def reads_preserved() -> bool:
    """Tell whether the address asks to filter and sum the values that are not promoted yet."""
    return address.get("preserved") == "1"


def draw_preserved_switch(names: Collection[str]) -> None:
    """Draw the switch that lets some preserved names be used as fields. Off, it drops what is set on them."""

    def follow() -> None:
        if st.session_state[key]:
            address.change(preserved=1)
            return
        kept = [one for one in conditions() if parse(one)[0].field not in names]
        using = (part for part in ("sum", "by", "sort") if (address.get(part) or "").lstrip("-").split(":")[0] in names)
        address.change(preserved=None, where=kept, page=None, unreadable=None, **dict.fromkeys(using))

    st.session_state[key := "address-preserved"] = reads_preserved()
    st.toggle("Also filter and add up preserved values", key=key, on_change=follow)


class Times(TypedDict):
    """The arguments of `find` and `totals` that go back in time, and that read preserved values."""

    at: datetime | None
    known_at: datetime | None
    preserved: bool


def times(memory: Memory) -> Times:
    """Return the end of the day that the address asks for, on its clock."""
    when = travel.asked(memory.timezone)
    return Times(at=when.observed, known_at=when.known, preserved=reads_preserved())


def draw_controls(memory: Memory, entity_type: str, fields: Mapping[str, Field]) -> None:
    """Draw the controls that add a condition to the address."""
    columns = st.columns([1, 1, 2], vertical_alignment="bottom")
    name = columns[0].selectbox("Filter by", list(fields), format_func=wording.label, key=f"filter-{entity_type}")
    field, key = fields[name], f"{entity_type}-{name}"
    tests = {words: operator for operator, words in (*_tests(field).items(), *_PRESENCE.items())}
    test = columns[1].selectbox("Condition", list(tests), key=f"test-{key}")
    needs_value = test not in _PRESENCE.values()
    # In a form, Enter adds the filter.
    box, button = columns[2].form("filter", border=False).columns([2, 1], vertical_alignment="bottom")
    with box:
        value = _value(field, f"value-{key}") if needs_value else ""
    if not button.form_submit_button("Add filter", width="stretch"):
        return
    condition = f"{name}{tests[test]}{value}"
    try:
        if needs_value and not value:
            raise NeotomaError("The filter has no value yet. Give one, then add it.")
        memory.find(entity_type, condition, limit=0, preserved=reads_preserved())
    except NeotomaError as error:
        draw(refusal(error))
    else:
        address.change(where=list(dict.fromkeys([*conditions(), condition])))


def chips(memory: Memory, entity_type: str, display: Display) -> Html:
    """Return the filters in words, each with a link that takes it away."""
    given = conditions()

    def chip(condition: str) -> Html:
        (name, operator, value), *_ = parse(condition)
        field = display.fields(entity_type).get(name)
        test = (_tests(field or Field()) if value else _PRESENCE).get(operator) or _EQUAL.get(operator, operator)
        value = {"true": "Yes", "false": "No"}.get(value, value) if field and field.type == "boolean" else value
        shown = tag("strong", text(display.words(value, field, display.names([value]))))
        words = text(display.label(entity_type, name)), f" {test} ", shown
        return _chip(words, where=[other for other in given if other != condition])

    pills = list(map(chip, given))
    if other := linked_to():
        entity = memory.get(other)
        pills.append(_chip(("Linked to ", tag("strong", text(entity.name))), linked_to=None))
    if (when := travel.asked(display.zone)).day:
        words = "As memory knew it at the end of " if when.recorded else "As it was at the end of "
        pills.append(_chip((words, tag("strong", str(when))), at=None, clock=None))
    if shows_not_compared():
        pills.append(_chip(tag("strong", "Only those not compared"), unreadable=None))
    return tag("div.chips", pills)


def _chip(words: Content, **without: address.Value) -> Html:
    href = address.here(**{"page": None, "unreadable": None, **without})
    return tag("span.pill", words, tag("a", "×", href=href, aria_label="Remove this filter"))


def _tests(field: Field) -> Mapping[str, str]:
    return _TESTS.get(field.type, _CONTAINS | _EQUAL)


def _value(field: Field, key: str) -> str:
    if field.type in ("choice", "boolean"):
        options = {one.replace("_", " "): one for one in field.choices} or {"Yes": "true", "No": "false"}
        return options[st.selectbox("Value", list(options), filter_mode=None, key=key)]
    # Numbers and dates are typed as text too: their own boxes would round a number, and mend 31 February.
    hint = "A name" if field.type == "ref" else example(field.type.replace("datetime", "date"))
    return st.text_input("Value", placeholder=hint, key=key).strip()
