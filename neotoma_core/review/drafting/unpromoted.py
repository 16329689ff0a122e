"""Chooses how one query reads the preserved values that it names: as the query uses them, or else as a card would."""

from collections.abc import Iterable, Iterator

from neotoma_core.model import filters
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.schema.lens import Lens, LensField, Unpromoted
from neotoma_core.model.values.date_roles import dated
from neotoma_core.model.values.text import Json, label
from neotoma_core.model.values.times import date_order
from neotoma_core.review.drafting import columns
from neotoma_core.review.drafting.columns import Column
from neotoma_core.review.drafting.drafts import named_field
from neotoma_core.review.evidence import is_reserved
from neotoma_core.review.inference.confidence import MAYBE_THOUSANDS, is_lossless
from neotoma_core.store import Reader

_NUMBER = LensField("", Field(type="decimal"))


def fields_of(reader: Reader, lens: Lens) -> dict[str, tuple[Field, Column]]:
    """Return the field that each preserved name would be on its own. A choice is text, which reads every value."""
    found: dict[str, tuple[Field, Column]] = {}
    for column in (one for one in columns.preserved(reader, lens) if not is_reserved(one.keys[0])):
        name, field = named_field(column, [*lens.fields, *found])
        plain = {"type": "text", "choices": []} if field.choices else {}
        found[name] = field.model_copy(update={"aliases": list(column.keys), **plain}), column
    return found


def read_once(*arguments: Json) -> list[Json]:
    """Return arguments with each generator as a list, as a query reads them twice."""
    return [list(one) if isinstance(one, Iterator) else one for one in arguments]


def for_query(
    reader: Reader, entity_type: str, where: filters.Where, named: object, summed: object = None
) -> Unpromoted | None:
    """Return the readings for the conditions, the fields that are `named` to sort or group by, and the one summed."""
    uses: dict[str, str | None] = {}
    texts = named.split(",") if isinstance(named, str) else named if isinstance(named, Iterable) else ()
    for name, _, period in (str(text).strip().lstrip("+-").partition(":") for text in texts):
        uses[label(name)] = "date" if period else None
    for condition in filters.parse(where):
        is_ordered = condition.operator[0] in "<>"
        kind = "decimal" if is_lossless(condition.text, _NUMBER) else "date" if dated("", condition.text) else None
        uses[label(condition.field)] = (is_ordered and kind) or uses.get(label(condition.field))
    uses |= {label(str(summed)): "decimal"} if summed else {}
    fields, forced = {}, set[str]()
    for name, (field, column) in fields_of(reader, reader.lens(entity_type)).items():
        if used := [uses[key] for key in (label(name), *column.labels) if key in uses]:
            if used[0] == "decimal" and field.type != "decimal":
                forced.add(name)
                field = Field(type="decimal", list=field.list, aliases=field.aliases)
            elif used[0] == "date" and column.kind != "date":
                day_first, _ = date_order(column.texts)
                field = Field(type="date", list=field.list, aliases=field.aliases, day_first=day_first)
            fields[name] = field

    def is_clear(value: Json, field: LensField) -> bool:
        return not (field.name in forced and type(value) is str and MAYBE_THOUSANDS.fullmatch(value.strip()))

    return Unpromoted(fields, is_clear) if fields else None
