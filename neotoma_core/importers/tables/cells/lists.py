"""A cell that holds several values of a list field."""

import re

from neotoma_core.model.schema.lens import LensField

_LABEL_FIELDS = ("tags", "labels", "keywords", "categories")
_SEPARATORS = re.compile(r"[;,\n]|:::")


def split_cell(cell: str, field: LensField) -> list[str]:
    """Return a cell's values, split only at separators that one value of the field's type would not hold."""
    if field.type == "json" or not _SEPARATORS.search(cell):
        return [cell]
    values = [value for part in _parts(cell, ":::") for value in _split(part, field)]
    return values or [cell]


def _parts(text: str, separators: str) -> list[str]:
    return [part for part in map(str.strip, re.split(separators, text)) if part]


def _split(text: str, field: LensField) -> list[str]:
    coarse, fine = _parts(text, r"[;\n]"), _parts(text, r"[;,\n]")
    match field.type:
        case "phone":
            # What follows a separator may be an extension, which is too short for a number.
            fitting = (parts for parts in (fine, coarse) if all(sum(map(str.isdigit, part)) > 5 for part in parts))
            return next(fitting, [text])
        case "url":
            return _parts(text, r"[;,]?\s+|[;,](?=https?://)")
        case "text" | "choice" | "boolean":
            # Where semicolons part the values, a comma belongs to a value.
            is_short = field.type != "text" or field.name in _LABEL_FIELDS or not any(" " in part for part in fine)
            return fine if is_short and len(coarse) == 1 else coarse
        case _:
            # A comma may belong to a name (`Doe, Jane`), a number or a date.
            return fine if all("@" in part for part in fine) else coarse
