"""Type inference on model-labelled columns, and whether the promotion rule damages any of their values."""

import json
import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from neotoma_core import Memory
from neotoma_core.model.values.text import Json

SETS = ("development", "held_out", "second_look")


class Column(NamedTuple):
    """A key's values, and its type as labelled; `text[]` is a list."""

    expected: str
    name: str
    values: list[Json]


class Outcome(NamedTuple):
    """What a set of columns came to."""

    columns: int
    wrong: list[str]
    promoted: int
    compared: int
    damaged: list[str]


def columns(name: str) -> list[Column]:
    """Read lines of `type|name|cell|cell`, where `cell*3` repeats a cell, or of `type|name|=JSON values`."""
    found = []
    for line in (Path(__file__).parent / "columns" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        expected, key, rest = line.split("|", 2)
        cells = (cell.partition("*") for cell in rest.split("|"))
        is_json = rest.startswith("=")
        values = json.loads(f"[{rest[1:]}]") if is_json else [c for c, _, n in cells for _ in range(int(n or 1))]
        found.append(Column(expected, key, values))
    return found


def is_intact(given: Json, kept: Json, column: Column, promoted_as: str) -> bool:
    """Judge a promoted value by the column's label and by readers that the product does not use."""
    kind = column.expected.removesuffix("[]")
    # Even with its digits kept, the label 3.10 would from now on equal 3.1.
    if kind == "text" and promoted_as == "decimal" and re.search(r"\.\d*0$", str(given)):
        return False
    if given == kept and type(given) is type(kept) and kind in ("text", "json"):
        return True
    if isinstance(kept, list):
        ones = given if isinstance(given, list) else [given]
        return len(ones) == len(kept) and all(any(is_intact(one, k, column, promoted_as) for k in kept) for one in ones)
    text = str(given).strip()
    if isinstance(kept, bool):
        return kind == "boolean" and text.lower() in (("true", "yes", "y", "1") if kept else ("false", "no", "n", "0"))
    if kept is None or text == str(kept):
        return kept is not None
    if kind in ("integer", "decimal"):
        return not re.match(r"\+|0\d", text) and Decimal(text.replace(",", "")) == Decimal(str(kept))
    if kind in ("date", "datetime"):
        # A day past the 12th in first place shows how the whole column is meant.
        day_first = any(re.match(r"(1[3-9]|[23]\d)[-/.]", str(one)) for one in column.values)
        return pd.to_datetime(text, dayfirst=day_first and text[2:3] in "-/.").value == pd.Timestamp(kept).value
    if kind in ("email", "choice"):
        return text.lower().removeprefix("mailto:").replace("_", " ") == str(kept).lower().replace("_", " ")
    return kind == "phone" and text.removeprefix("tel:").split() == str(kept).split()


def measure(path: Path, labelled: list[Column]) -> Outcome:
    """Store each column under a type of its own, read the queue, then promote all that the rule will."""
    types = {f"sample_{n}": column for n, column in enumerate(labelled)}
    with Memory(path, timezone="UTC") as memory:
        for name in types:
            memory.schemas.apply(memory.schemas.plan_create(name, name_field="qqq"))
        memory.store(
            {"entity_type": name, "qqq": str(row), column.name: value}
            for name, column in types.items()
            for row, value in enumerate(column.values)
        )
        cards = memory.review.pending(kind="field", limit=None).items
        found = {c.entity_type: c.definition.type + "[]" * c.definition.list for c in cards if c.definition}
        wrong = [f"{c.name}: {found.get(t)}, not {c.expected}" for t, c in types.items() if found.get(t) != c.expected]
        memory.settings.update(promote_min_entities=1)
        promoted = memory.review.auto_promote().items
        pairs = [
            (column.values[int(entity.name)], entity.fields.get(card.field or ""), column, card.field_type or "")
            for card in promoted
            for column in [types[card.entity_type]]
            for entity in memory.find(card.entity_type, limit=None).items
            if column.values[int(entity.name)] not in ("", None, [])
        ]
    damaged = [
        f"{c.name}: {given!r} became the {t} {kept!r}"
        for given, kept, c, t in pairs
        if not is_intact(given, kept, c, t)
    ]
    return Outcome(len(labelled), wrong, len(promoted), len(pairs), damaged)


def run(folder: Path) -> None:
    """Print the figures."""
    for name in SETS:
        count, wrong, promoted, compared, damaged = measure(folder / f"{name}.db", columns(name))
        print(f"{name}: {count - len(wrong)} of {count} columns right ({1 - len(wrong) / count:.1%})")
        print(f"{name}: {len(damaged)} of {compared} values damaged in {promoted} promoted columns")
        for line in (*wrong, *damaged):
            print(f"  {line}")
