"""Writes entities as a CSV file in which a spreadsheet finds no formula."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, tzinfo

from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.model.values.text import Json, as_text
from neotoma_core.model.values.types import elements
from neotoma_core.results import Entity

_NEGATIVE = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
# A spreadsheet that expects semicolons or tabs ignores our quotes, so a cell may also start after those or a new line.
_FORMULA = re.compile(r"""(?:\A|(?<=[;\t\r\n]))(?=[ "\0\xa0\ufeff]{0,255}[=+\-@＝＋－＠])|\A(?=\s)""")


def as_csv(
    entities: Sequence[Entity], schema: Schema | None, zone: tzinfo, only: Collection[str] | None = None
) -> bytes:
    """Return entities of one type as UTF-8 with a byte order mark, with all of their values or `only` some."""
    fields = schema.fields if schema else {}
    held = dict.fromkeys(name for one in entities for name in one.fields)
    kept = dict.fromkeys(name for one in entities for name in one.preserved)
    admitted = [name for name in {**fields, **held} if only is None or name in only]
    preserved = [name for name in kept if only is None or name in only]
    out = io.StringIO()
    writer = csv.writer(out)

    def write(cells: Iterable[str]) -> None:
        writer.writerow(cell if _NEGATIVE.fullmatch(cell) else _FORMULA.sub("'", cell) for cell in cells)

    write([*admitted, *(f"{name} (preserved)" if name in admitted else name for name in preserved)])
    for one in entities:
        cells = [_cell(one.fields.get(name), fields.get(name), one.names, zone) for name in admitted]
        write([*cells, *(flattened(one.preserved.get(name)) for name in preserved)])
    return out.getvalue().encode("utf-8-sig", errors="replace")


def flattened(value: Json) -> str:
    """Return any value as one run of text, with commas and colons in place of JSON's brackets and quotes."""

    def inner(part: Json) -> str:
        return f"({flattened(part)})" if isinstance(part, list | dict) else flattened(part)

    if isinstance(value, dict):
        return ", ".join(f"{name}: {inner(part)}" for name, part in value.items())
    if isinstance(value, list):
        return ", ".join(map(inner, value))
    return "" if value is None else as_text(value)


def _cell(value: Json, field: Field | None, names: Mapping[str, str], zone: tzinfo) -> str:
    if field and field.type == "ref":
        value = [names.get(one, one) for one in elements(value)]
    elif field and field.type == "datetime":
        value = [
            datetime.fromisoformat(one).astimezone(zone).isoformat() if "T" in one else one for one in elements(value)
        ]
    return flattened(value)
