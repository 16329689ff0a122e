"""A row's or an entity's values in the form in which rows of a file are compared."""

from collections.abc import Mapping
from typing import TypeAlias

from neotoma_core.model.schema.lens import Lens, Reading
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.text import Json, label
from neotoma_core.model.values.types import Key, elements, text_key

RowValues: TypeAlias = dict[tuple[str, Key], Key]
"""Each value under its field and its part. A list's element is its own part, so that two lists never disagree."""


def of_reading(reading: Reading, lens: Lens) -> RowValues:
    """Return a row's values, without its name."""
    return _of(reading.values, {name: value for name, (value, _) in reading.preserved.items()}, lens)


def of_snapshot(snapshot: Snapshot, lens: Lens) -> RowValues:
    """Return an entity's observed values, without its name and without defaults."""
    return _of({name: snapshot.fields[name] for name in snapshot.origins}, snapshot.observed.preserved, lens)


def _of(values: Mapping[str, Json], preserved: Mapping[str, Json], lens: Lens) -> RowValues:
    found: RowValues = {}
    for is_read, given in ((False, preserved), (True, values)):
        for name, value in given.items():
            field = lens.fields.get(name)
            if value is None or name == lens.name_field:
                continue
            key_of = field.key if field and is_read else text_key
            name = name if field else label(name)
            if type(value) is dict:  # The columns that a format gathers in one field.
                found |= {(name, part): text_key(one) for part, one in value.items() if one not in (None, "")}
            elif type(value) is list or (field and field.list):
                found |= {(name, key): key for key in map(key_of, elements(value))}
            else:
                found[name, ""] = key_of(value)
    if lens.schema is None:
        found.pop(("name" if any(label(key) == "name" for key in preserved) else "title", ""), None)
    return found


def disagreements(one: RowValues, other: RowValues) -> list[str]:
    """Return the single-valued fields and columns for which two rows have different values."""
    return [place[0] for place, key in one.items() if other.get(place, key) != key]


def is_state(name: str, lens: Lens) -> bool:
    """Tell whether a field holds one of a few states, which changes often and says little about identity."""
    return name in lens.fields and lens.fields[name].type in ("choice", "boolean")
