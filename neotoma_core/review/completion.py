"""What a new schema takes from the store: the order of day and month in a column, and a returning field's roles."""

from collections.abc import Iterator

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import date_order
from neotoma_core.store import Reader, Role, catalog, value_queries


def completed(reader: Reader, schema: Schema, day_first: bool | None = None) -> tuple[Schema, dict[str, str]]:
    """Return a schema completed, and for each date field that is still unsettled a value that has two readings.

    `day_first` is the owner's answer for the fields that get new values.
    """
    for name in schema.fields:
        if former := former_schema(reader, schema.name, name):
            schema = evolution.with_former_roles(schema, former, name)
    fields, unsettled = dict(schema.fields), {}
    lens = Lens(schema.name, schema)
    for field in lens.dated:
        if not (columns := list(_new_columns(reader, lens, field))):
            continue
        texts = [text for column in columns for text in value_queries.dates_in_digits(reader, *column)]
        (shown, ambiguous), order = date_order(texts), field.definition.day_first
        standing = reader.catalog.lens(schema.name).fields.get(field.name)
        if ambiguous and standing and {shown, standing.definition.day_first} == {True, False}:
            cause = f"{field.name} reads {quoted(ambiguous)} {'month' if shown else 'day'} first, unlike these values."
            raise NeotomaError(cause, code="other_date_order", fix="Give them a field of their own.", field=field.name)
        order = next((one for one in (day_first, order, shown) if one is not None), None)
        fields[field.name] = field.definition.model_copy(update={"day_first": order})
        if order is None and ambiguous:
            unsettled[field.name] = ambiguous
    return schema.model_copy(update={"fields": fields}), unsettled


def must_be_settled(unsettled: dict[str, str]) -> None:
    """Refuse to convert only a part of a column of dates."""
    for name, text in unsettled.items():
        cause = f"The values of {name} do not show whether {quoted(text)} has the day or the month first."
        fix = "Pass --day-first or --month-first."
        raise NeedsChoice(cause, code="date_order", fix=fix, argument="day_first", choices=[True, False], field=name)


def _new_columns(reader: Reader, lens: Lens, field: LensField) -> Iterator[tuple[str, Role, str]]:
    """Yield the types, roles and names of the values that a field would get, and that no date field reads so far."""
    for old in dict.fromkeys(map(reader.catalog.lens, (lens.type, *(lens.schema.aliases if lens.schema else ())))):
        for role in (Role.PRESERVED, Role.FIELD):
            for name in value_queries.names_held(reader, old.type, role):
                if lens.field(name) is field and old.field(name) not in old.dated:
                    yield old.type, role, name


def former_schema(reader: Reader, entity_type: str, name: str) -> Schema | None:
    """Return the last version that had a field which the type now lacks, if it named or identified entities there."""
    if reader.catalog.lens(entity_type).field(name):
        return None
    having = (one for one in reversed(catalog.versions(reader.db, entity_type)) if name in one.definition.fields)
    former = next((one.definition for one in having if not one.undone), None)
    return former if former and name in (former.name_field, *Lens(entity_type, former).marked) else None
