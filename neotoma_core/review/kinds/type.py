"""A schema for a type that has none, unless the type seems to be an alias of an existing one."""

from collections.abc import Iterable

from neotoma_core.errors import NeotomaError
from neotoma_core.model.identity import NAMING
from neotoma_core.model.records import type_name
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Field, Identity, Schema, validated
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.values.text import canonical, counted, fold, label
from neotoma_core.results import Suggestion
from neotoma_core.review.evidence import Seen, confidence_in, is_reserved, look, naming, samples, unknown_keys
from neotoma_core.review.inference import similar_fields
from neotoma_core.review.inference.confidence import lossless_share
from neotoma_core.review.inference.distinguishing import Described, distinguishing_fields
from neotoma_core.review.kinds.base import card_key
from neotoma_core.review.kinds.field import field_for
from neotoma_core.review.kinds.schema_change import SchemaChange, no_type, subject_lens
from neotoma_core.store import Reader, chain, value_queries

_KEY_NAMES = {"email", "isbn", "sku", "iban", "serial", "serialnumber", "vin", "doi", "uuid"}
_LABELS = {"name", "title", "label"}
_DESCRIBED = 200
_FIELD_EDITS = {"field_type", "is_list", "merge", "choices", "targets"}


class NewType(SchemaChange):
    def find_in(self, reader: Reader, lens: Lens) -> Iterable[Suggestion]:
        return [_card(reader, lens)] if not lens.schema and value_queries.preserved_names(reader, lens.type) else ()

    def subject(self, reader: Reader, proposal: Proposal) -> Suggestion:
        if (lens := subject_lens(reader, proposal, needs_field=False)).schema:
            raise NeotomaError(f"The type {lens.type} exists already. Suggest a field of it instead.")
        return _card(reader, lens)

    def changed(self, catalog: Catalog, card: Suggestion, edits: Edits, onto: str | None) -> Schema:
        schema = draft = card.type_definition or Schema(name=card.entity_type)
        if onto is not None:
            if (target := catalog.lens(type_name(onto)).schema) is None:
                raise no_type(onto, "to map onto")
            return evolution.with_type_aliases(target, [draft.name, *(edits.aliases or ())])
        if misplaced := edits.model_dump(exclude_none=True).keys() & _FIELD_EDITS:
            raise NeotomaError(f"{min(misplaced)} applies to a field, and this is a type. Give it under fields.")
        for key, change in (edits.fields or {}).items():
            if field := Catalog([schema]).lens(schema.name).field(key):
                schema = evolution.with_changed_field(schema, field.name, change)
            else:
                schema = evolution.with_field(schema, key, Field(), change, [key])
        data = schema.model_dump() | edits.model_dump(include={"description"}, exclude_none=True)
        data["name"] = draft.name if edits.name is None else type_name(edits.name)
        if edits.name_field is not None:
            data["name_field"], data["identity"]["by_name"] = evolution.field_name(edits.name_field), True
        elif data["name_field"] is None and (named_by := [name for name in NAMING if name in schema.fields]):
            data["name_field"] = named_by[0]
        if edits.keys is not None:
            data["identity"]["keys"] = [evolution.field_name(key) for key in edits.keys]
        if catalog.lens(data["name"]).schema:
            cause = f"There is a type {data['name']} already. Choose another name, or map onto it."
            raise NeotomaError(cause, code="type_exists", type=data["name"])
        named = validated(data, f"The schema of {data['name']}")
        return evolution.with_type_aliases(named, [draft.name, *(edits.aliases or ())])


def _card(reader: Reader, lens: Lens) -> Suggestion:
    """Suggest a schema for a type, or the existing type that it seems to mean."""
    fields: dict[str, Field] = {}
    seen: dict[str, Seen] = {}
    for keys in (spellings := unknown_keys(value_queries.preserved_names(reader, lens.type), lens)).values():
        if not is_reserved(keys[0]):
            name, fields[name] = field_for(keys, one := look(reader, lens.type, keys), fields)
            seen[name] = one
    count = reader.counts().get(lens.type, 0)
    schema = _schema_for(reader, lens.type, fields, seen, count)
    target = similar_fields.like_type(lens.type, reader.catalog)
    lens_fields = {name: (target and target.field(name)) or LensField(name, field) for name, field in fields.items()}
    everything = Seen(count, [held for one in seen.values() for held in one.held])
    lossless = sum(lossless_share(one.values, lens_fields[name]) * len(one.held) for name, one in seen.items())
    card = Suggestion(
        **card_key("type", lens, lens.type),
        title=f"Add the type {lens.type}",
        reason=f"{counted(count, 'entity has', 'entities have')} this type, with {counted(len(fields), 'field')}.",
        impact=count,
        confidence=confidence_in(reader, everything, None, lossless / max(len(everything.held), 1)),
        keys=[key for keys in spellings.values() for key in keys],
        type_definition=schema,
        samples=[sample for name, one in seen.items() for sample in samples(reader, one.held[:1], name)],
        values=[{"value": name, "count": one.entities} for name, one in seen.items()],
    )
    if target and (known := [name for name in fields if target.field(name)]):
        card.kind, card.onto, card.title = "alias", target.type, f"Read the type {lens.type} as {target.type}"
        card.reason += f" The name is another for {target.type}, which knows {', '.join(known)}."
        card.reason += " Those that prove to be the same as an existing one are merged into it."
    return card.versioned()


def _schema_for(
    reader: Reader, entity_type: str, fields: dict[str, Field], seen: dict[str, Seen], count: int
) -> Schema:
    """Choose a new type's name field and identity, so that its records go on matching as they did without a schema."""
    single = [name for name, field in fields.items() if not field.list and field.type != "json"]
    by_name = [name for name in NAMING if name in single]
    labels = [name for name in single if fields[name].type == "text" and name.split("_")[-1] in _LABELS]

    def is_unique(name: str) -> bool:
        return len(set(map(canonical, seen[name].values))) == len(seen[name].held) and seen[name].entities * 2 > count

    keys = [name for name in single if label(name) in _KEY_NAMES and is_unique(name)]
    details = [name for name in single if by_name and name not in (by_name[0], *keys)]
    telling = distinguishing_fields(_described(reader, seen), details, naming(reader)) if details else []
    identity = Identity(keys=keys, by_name=bool(by_name), distinguishing=telling)
    return Schema(name=entity_type, name_field=next(iter(by_name + labels), None), identity=identity, fields=fields)


def _described(reader: Reader, seen: dict[str, Seen]) -> list[Described]:
    """Return some of the entities that were looked at, with their values under the names of the fields to be."""
    field_of = {held.name: name for name, one in seen.items() for held in one.held}
    numbers = sorted({held.entity for one in seen.values() for held in one.held})
    found = []
    for entity in map(reader.entities.candidate, numbers[:: len(numbers) // _DESCRIBED + 1]):
        values = {field_of[key]: value for key, value in entity.snapshot.preserved.items() if key in field_of}
        first = chain.payload_at(reader.db, entity.n)  # An entity's number is the position of its first entry.
        from_start = {field_of[key] for key in first.get("fields", entity.snapshot.preserved) if key in field_of}
        found.append(Described(fold(entity.name), values, from_start, entity.state.latest))
    return found
