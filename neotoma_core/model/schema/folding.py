"""Joins two fields, or two types, that turn out to be one. The first becomes an alias of the second."""

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import FieldEdits
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Field, Schema, validated
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import label

_WIDER = {("decimal", "integer"), ("datetime", "date")}


def with_field_folded(schema: Schema, name: str, onto: str) -> Schema:
    """Make a field an alias of another, which takes over its part in naming and identity."""
    fields = {other: field for other, field in schema.fields.items() if other != name}
    fields[onto] = _widened(name, schema.fields[name], onto, schema.fields[onto])
    data = schema.model_dump() | {"fields": fields} | evolution.references(schema, name, onto)
    folded = validated(data, f"The schema of {schema.name}")
    return evolution.with_changed_field(folded, onto, FieldEdits(aliases=[name, *schema.fields[name].aliases]))


def with_type_folded(other: Schema, schema: Schema) -> Schema:
    """Make another type an alias of a type, which gains the fields and the identity that only the other has."""
    added = set[str]()
    for name, field in other.fields.items():
        lens = Lens(schema.name, schema)
        spellings = [name, *field.aliases]
        naming = [schema.name_field] if name == other.name_field and schema.name_field else []
        home = next(filter(None, map(lens.field, (name, *naming, *field.aliases))), None)
        free = [spelling for spelling in spellings if not lens.field(spelling)]
        if home:
            fields = schema.fields | {home.name: _widened(name, field, home.name, home.definition)}
            schema = schema.model_copy(update={"fields": fields})
            schema = evolution.with_changed_field(schema, home.name, FieldEdits(aliases=free))
        else:
            own = field.model_copy(update={"aliases": [], "default": None})  # A default would reach the others too.
            schema = evolution.with_field(schema, name, own, FieldEdits(), free)
            added.add(name)
    identity = schema.identity.model_dump()
    for part in ("keys", "distinguishing"):
        # Only for the fields that come with it: a type's own fields go on matching as they did.
        brought = [name for name in getattr(other.identity, part) if name in added]
        identity[part] = list(dict.fromkeys(identity[part] + brought))
    schema = validated(schema.model_dump() | {"identity": identity}, f"The schema of {schema.name}")
    return evolution.with_type_aliases(schema, [other.name, *other.aliases])


def _widened(name: str, field: Field, onto: str, kept: Field) -> Field:
    """Return the field that is kept, able to read what the other one read where that costs its own values nothing."""
    if {field.day_first, kept.day_first} == {True, False}:
        cause = f"Of {name} and {onto}, one reads the day first and the other the month, so they cannot be one field."
        raise NeotomaError(cause, code="other_date_order", field=name)
    data = kept.model_dump()
    if (field.type, kept.type) in _WIDER:
        data |= {"type": field.type, "default": None}
    if field.list and not kept.list:
        data |= {"list": True, "merge": field.merge, "default": None}
    if kept.type in ("date", "datetime") and kept.day_first is None:
        data["day_first"] = field.day_first
    if field.type == kept.type == "ref":
        data["targets"] = list(dict.fromkeys(kept.targets + field.targets)) if kept.targets and field.targets else []
    if field.type == kept.type == "choice":
        known = {label(word) for choice in kept.choices for word in (choice, *kept.synonyms.get(choice, ()))}
        data["choices"] += [choice for choice in field.choices if label(choice) not in known]
    return Field.model_validate(data)
