"""A schema for a type that has none, unless the type seems to be an alias of an existing one."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from neotoma_core.errors import NeotomaError
from neotoma_core.model.identity import NAMING
from neotoma_core.model.records import type_name
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Field, Schema, validated
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.values.text import Json, counted, quoted
from neotoma_core.results import Suggestion
from neotoma_core.review.drafting import identity
from neotoma_core.review.drafting.columns import Column
from neotoma_core.review.drafting.drafts import Drafts, folds_in, named_field
from neotoma_core.review.drafting.same_types import Family
from neotoma_core.review.evidence import Seen, confidence_in, samples
from neotoma_core.review.inference.confidence import lossless_share
from neotoma_core.review.kinds.base import cached, card_key
from neotoma_core.review.kinds.schema_change import SchemaChange, no_type, subject_lens
from neotoma_core.store import Reader

_FIELD_EDITS = {"field_type", "is_list", "merge", "choices", "targets"}


class NewType(SchemaChange):
    def find(self, reader: Reader) -> Iterable[Suggestion]:
        drafts = Drafts(reader)
        for family in drafts.families:
            found = drafts.of_family(family)
            stamps = [drafts.stamps[lens.type] for lens in family.types]
            key = (self, reader.catalog, family, *stamps, *(column.outline for column in found))
            yield from cached(key, partial(map, partial(_card, reader, family), [found]))

    def subject(self, reader: Reader, proposal: Proposal) -> Suggestion:
        if (lens := subject_lens(reader, proposal, needs_field=False)).schema:
            raise NeotomaError(f"The type {lens.type} exists already. Suggest a field of it instead.")
        drafts = Drafts(reader, proposal.apart or ())
        return _card(reader, family := drafts.family_of(lens), drafts.of_family(family))

    def changed(self, catalog: Catalog, card: Suggestion, edits: Edits, onto: str | None) -> Schema:
        schema = draft = card.type_definition or Schema(name=card.entity_type)
        if onto is not None:
            if (target := catalog.lens(type_name(onto)).schema) is None:
                raise no_type(onto, "to map onto")
            target = evolution.with_spellings_of(target, draft) if target.name == card.onto else target
            return evolution.with_type_aliases(target, [draft.name, *draft.aliases, *(edits.aliases or ())])
        if misplaced := edits.model_dump(exclude_none=True).keys() & _FIELD_EDITS:
            raise NeotomaError(f"{min(misplaced)} applies to a field, and this is a type. Give it under fields.")
        for key, change in (edits.fields or {}).items():
            if field := Catalog([schema]).lens(schema.name).field(key):
                schema = evolution.with_changed_field(schema, field.name, change)
            else:
                schema = evolution.with_field(schema, key, Field(), change, [key])
        data = schema.model_dump() | edits.model_dump(include={"description"}, exclude_none=True)
        data["name"] = draft.name if edits.name is None else type_name(edits.name)
        data["aliases"] = [alias for alias in data["aliases"] if alias != data["name"]]
        lens = Lens(schema.name, schema)
        if edits.name_field is not None:
            data["name_field"], data["identity"]["by_name"] = _field_name(lens, edits.name_field), True
        elif data["name_field"] is None and (named_by := [name for name in NAMING if _can_name(schema, name)]):
            data["name_field"] = named_by[0]
        if edits.keys is not None:
            data["identity"]["keys"] = [_field_name(lens, key) for key in edits.keys]
        if edits.main_date is not None:
            data |= _dated_by(data, lens.require(edits.main_date))
        if catalog.lens(data["name"]).schema:
            cause = f"There is a type {data['name']} already. Choose another name, or map onto it."
            raise NeotomaError(cause, code="type_exists", type=data["name"])
        named = validated(data, f"The schema of {data['name']}")
        return evolution.with_type_aliases(named, [draft.name, *(edits.aliases or ())])


def _field_name(lens: Lens, given: str) -> str:
    return field.name if (field := lens.field(given)) else evolution.field_name(given)


def _dated_by(data: dict[str, Json], date: LensField) -> dict[str, Json]:
    """Return the fields and the identity of a schema in which a date comes before any other, and distinguishes."""
    if date.type not in ("date", "datetime") or date.list:
        raise NeotomaError(f"{date.name} holds no single date, so it cannot be the main date.", code="bad_argument")
    order = dict.fromkeys(filter(None, (data["name_field"], date.name, *data["fields"])))
    telling = [date.name, *data["identity"]["distinguishing"]] if data["identity"]["by_name"] else []
    fields = {name: data["fields"][name] for name in order if name in data["fields"]}
    return {"fields": fields, "identity": data["identity"] | {"distinguishing": list(dict.fromkeys(telling))}}


def _can_name(schema: Schema, name: str) -> bool:
    return name in schema.fields and not schema.fields[name].list and schema.fields[name].type not in ("ref", "json")


def _card(reader: Reader, family: Family, found: list[Column]) -> Suggestion:
    """Suggest one schema for some types, or the existing type that they seem to be."""
    (lens, *others), target, counts = family.types, family.onto, reader.counts()
    count, fields, columns = sum(counts.get(one.type, 0) for one in family.types), {}, dict[str, Column]()
    folds, left_out = {one.type: lens.type for one in others}, [one.keys[0] for one in found if one.is_row_number]
    for column in (one for one in found if not one.is_row_number):
        if column.known:  # Under the target's name, so that the target learns the key with the type.
            column = replace(column, keys=(column.known, *column.keys))
            column = columns.pop(column.known).joined(column) if column.known in columns else column
        name, field = named_field(column, columns)
        fields[name], columns[name] = field, column
        folds |= dict.fromkeys(folds_in(column), name)
    schema = _schema_for(reader, family, fields, columns, count)
    seen = {name: columns[name].seen for name in schema.fields}
    lens_fields = {name: (target and target.field(name)) or LensField(name, field) for name, field in fields.items()}
    everything = Seen(count, [held for one in seen.values() for held in one.held])
    lossless = sum(lossless_share(one.values, lens_fields[name]) * len(one.held) for name, one in seen.items())
    also = ", ".join(schema.aliases)
    card = Suggestion(
        **card_key("type", lens, lens.type),
        title=f"Add the type {lens.type}" + (f", also for {also}" if also else ""),
        reason=" ".join(_reasons(family, count, columns, left_out)),
        impact=count,
        confidence=confidence_in(reader, everything, None, lossless / max(len(everything.held), 1)),
        keys=[key for column in found for key in column.keys],
        type_definition=schema,
        folds=folds,
        left_out=left_out,
        samples=[sample for name, one in seen.items() for sample in samples(reader, one.held[:1], name)],
        values=[{"value": name, "count": one.entities} for name, one in seen.items()],
    )
    if target:
        card.kind, card.onto = "alias", target.type
        card.title = f"Read the type {lens.type}{f', and {also},' if also else ''} as {target.type}"
    return card.versioned()


def _reasons(family: Family, count: int, columns: dict[str, Column], left_out: list[str]) -> Iterable[str]:
    yield f"{counted(count, 'entity has', 'entities have')} this type, with {counted(len(columns), 'field')}."
    if family.why:
        yield f"{family.why} Those that prove to be the same as an existing one are merged into it."
    for name, column in columns.items():
        if folds := folds_in(column):
            yield f"No record has both {name} and {' or '.join(folds)}, which seem to be one field."
    if left_out:
        yield f"Left out, as a file's row numbers: {', '.join(map(quoted, left_out))}."


def _schema_for(
    reader: Reader, family: Family, fields: dict[str, Field], columns: dict[str, Column], count: int
) -> Schema:
    """Return a new type's schema. Its name field comes first, then its main date, which the timeline takes."""
    name, *aliases = (lens.type for lens in family.types)
    named_by = identity.name_field(name, columns, count)
    order = dict.fromkeys(filter(None, (named_by, identity.main_date(columns), *fields)))
    return Schema(
        name=name,
        aliases=aliases,
        name_field=named_by,
        identity=identity.identity(reader, columns, named_by, count),
        fields={field: fields[field] for field in order},
    )
