"""The controls that arrange and download a result."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.exporting.spreadsheet import as_csv
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.ui import address
from neotoma_core.ui.browse import filters
from neotoma_core.ui.display import Display


def chosen_columns() -> list[str]:
    """Return the columns that the address names."""
    return list(dict.fromkeys(filter(None, st.query_params.get_all("column"))))


def summed(fields: Mapping[str, Field]) -> str | None:
    """Return the field to total: the one in the address, or else the first amount."""
    amounts = (name for name, field in fields.items() if field.type == "decimal" and not field.list)
    return address.get("sum") or next(amounts, None)


def draw_arrangement(entity_type: str, fields: Mapping[str, Field], preserved: Sequence[str], display: Display) -> None:
    """Draw the choice of columns, order and total."""
    key = "address-column"
    with st.popover("Columns and order"):
        st.session_state[key] = chosen_columns()
        st.multiselect(
            "Columns",
            list(dict.fromkeys([*fields, *preserved, *chosen_columns()])),
            format_func=partial(display.label, entity_type),
            placeholder="All that have values",
            key=key,
            on_change=lambda: address.change(column=st.session_state[key]),
        )
        orders = {
            sign + name: f"{wording.label(name)} {arrow}"
            for name in fields or ["name"]
            for sign, arrow in (("", "↑"), ("-", "↓"))
        }
        address.choice("Sort by", "sort", {"": "The order of arrival", **orders})
        numbers = [name for name, field in fields.items() if field.type in ("integer", "decimal") and not field.list]
        if numbers:
            address.choice(
                "Add up", "sum", {"": "The amount, if any"} | {name: wording.label(name) for name in numbers}
            )


def draw_download(
    memory: Memory, entity_type: str, schema: Schema | None, where: list[str], linked_to: str | None
) -> None:
    """Draw a button that builds the whole result as a CSV file once it is pressed."""
    only = [(schema and schema.name_field) or "name", *chosen] if (chosen := chosen_columns()) else None
    build = partial(
        _file,
        memory.path,
        memory.timezone.key,
        entity_type,
        schema,
        where,
        linked_to,
        address.get("sort"),
        only,
        filters.times(memory),
    )
    st.download_button("Download CSV", build, f"{entity_type}.csv", "text/csv", on_click="ignore")


def _file(
    path: Path,
    zone: str,
    entity_type: str,
    schema: Schema | None,
    where: list[str],
    linked_to: str | None,
    sort: str | None,
    only: list[str] | None,
    times: filters.Times,
) -> bytes:
    # The page's own connection is closed by the time of the click.
    with Memory(path, timezone=zone) as memory:
        return as_csv(
            memory.find(entity_type, where, linked_to, sort, limit=None, **times).items, schema, memory.timezone, only
        )
