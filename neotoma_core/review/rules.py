"""Suggestions of fields, types and aliases, which rules make from the preserved values with no model."""

from collections.abc import Iterable, Iterator

from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.schema.definition import EXTERNAL_ID, MAX_NAME, RESERVED_KEYS, Field, Identity, Schema
from neotoma_core.model.schema.evolution import kind_of
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import canonical, counted, label, slug
from neotoma_core.results import Suggestion
from neotoma_core.review import resemblance, widening
from neotoma_core.review.confidence import lossless_share
from neotoma_core.review.evidence import Seen, confidence_in, look, samples, shown
from neotoma_core.review.inference import infer
from neotoma_core.store import Reader, review_queries

_FITS = 0.8
"""The share of its values that an existing field must read for a key to be suggested as its alias."""

_KEY_NAMES = {"email", "isbn", "sku", "iban", "serial", "serialnumber", "vin", "doi", "uuid"}


def schema_suggestions(reader: Reader, entity_type: str) -> Iterator[Suggestion]:
    """Yield a suggestion for a type without a schema, or else for each unknown name and values that keep failing."""
    lens, counts = (
        reader.catalog.lens(entity_type),
        review_queries.preserved_names(reader, entity_type).get(entity_type, {}),
    )
    if lens.schema:
        yield from (for_key(reader, lens, keys) for keys in spellings_of(counts, lens).values())
        for name in counts.keys() & lens.fields.keys():
            yield from widening.suggestions(reader, lens, lens.fields[name])
    elif counts:
        yield for_type(reader, lens, spellings_of(counts, lens))


def spellings_of(counts: dict[str, int], lens: Lens) -> dict[str, list[str]]:
    """Group the preserved names that a lens does not know by their label, the commonest spelling first."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(counts, key=lambda name: -counts[name]):
        if lens.field(name) is None:
            spellings.setdefault(label(name), []).append(name)
    return spellings


def _is_reserved(key: str) -> bool:
    return label(key) in map(label, (*RESERVED_KEYS, EXTERNAL_ID))


def _field_for(keys: list[str], seen: Seen, taken: Iterable[str]) -> tuple[str, Field]:
    """Return a usable name, and a definition, for the values under some spellings of one key."""
    unusable = {label(name) for name in (*RESERVED_KEYS, *taken)}
    name = slug(slug(keys[0])[: MAX_NAME - 10]) or "column"
    while label(name) in unusable:
        name += "_2"
    field = infer(keys[0], seen.values)
    return name, field if label(name) == label(keys[0]) else field.model_copy(update={"aliases": [keys[0]]})


def for_key(reader: Reader, lens: Lens, keys: list[str]) -> Suggestion:
    """Suggest a field for a key, or the existing field that it seems to mean."""
    seen = look(reader, lens.type, keys)
    name, field = _field_for(keys, seen, lens.fields)
    held = f"Preserved on {counted(seen.entities, 'entity', 'entities')}."
    card = Suggestion(
        id=suggestion_id("field", lens.type, label(keys[0])),
        kind="field",
        origin="rule",
        entity_type=lens.type,
        field=name,
        field_type=field.type,
        title=f"Add the field {name} to {lens.type}",
        reason=f"{held} The values read as {kind_of(field)}.",
        confidence=confidence_in(reader, seen, LensField(name, field)),
        keys=keys,
        definition=field,
        **shown(reader, seen),
    )
    lens_field, alike = resemblance.like_field(keys[0], lens)
    if lens_field and alike >= resemblance.SAME and _fits(reader, lens, seen, lens_field):
        alias = {
            "kind": "alias",
            "onto": lens_field.name,
            "field_type": lens_field.type,
            "title": f"Read {name} as the field {lens_field.name} of {lens.type}",
            "reason": f"{held} The name is another for {lens_field.name}, "
            f"and the values read as {kind_of(lens_field.definition)}.",
            "confidence": confidence_in(reader, seen, lens_field),
        }
        card = card.model_copy(update=alias)
    return card.versioned()


def _fits(reader: Reader, lens: Lens, seen: Seen, field: LensField) -> bool:
    """Tell whether a field could take some values: it reads them, and their records mostly have no other for it."""
    if lossless_share(seen.values, field) < _FITS:
        return False
    if field.list:
        return True
    some = seen.held[:100]
    origins = [reader.entities.candidate(one.entity).snapshot.origins.get(field.name) for one in some]
    rivals = sum(
        bool(claim and claim.seq == one.seq and claim.value != one.value)
        for claim, one in zip(origins, some, strict=True)
    )
    return rivals <= len(some) / 2


def for_type(reader: Reader, lens: Lens, spellings: dict[str, list[str]]) -> Suggestion:
    """Suggest a schema for a type, or the existing type that it seems to mean."""
    fields: dict[str, Field] = {}
    seen: dict[str, Seen] = {}
    for keys in spellings.values():
        if not _is_reserved(keys[0]):
            one = look(reader, lens.type, keys)
            name, fields[name] = _field_for(keys, one, fields)
            seen[name] = one
    count = reader.counts().get(lens.type, 0)
    schema = _schema_for(lens.type, fields, seen, count)
    target = resemblance.like_type(lens.type, reader.catalog)
    lens_fields = {name: (target and target.field(name)) or LensField(name, field) for name, field in fields.items()}
    everything = Seen(count, [held for one in seen.values() for held in one.held])
    lossless = sum(lossless_share(one.values, lens_fields[name]) * len(one.held) for name, one in seen.items())
    reason = f"{counted(count, 'entity has', 'entities have')} this type, with {counted(len(fields), 'field')}."
    card = Suggestion(
        id=suggestion_id("type", lens.type),
        kind="type",
        origin="rule",
        entity_type=lens.type,
        title=f"Add the type {lens.type}",
        reason=reason,
        impact=count,
        confidence=confidence_in(reader, everything, None, lossless / max(len(everything.held), 1)),
        keys=[key for keys in spellings.values() for key in keys],
        type_definition=schema,
        samples=[sample for name, one in seen.items() for sample in samples(reader, one.held[:1], name)],
        values=[{"value": name, "count": one.entities} for name, one in seen.items()],
    )
    if target and (known := [name for name in fields if target.field(name)]):
        title = f"Read the type {lens.type} as {target.type}"
        reason += f" The name is another for {target.type}, which knows {', '.join(known)}."
        card = card.model_copy(update={"kind": "alias", "onto": target.type, "title": title, "reason": reason})
    return card.versioned()


def _schema_for(entity_type: str, fields: dict[str, Field], seen: dict[str, Seen], count: int) -> Schema:
    """Choose a new type's name field and keys. It goes on matching by name only if it did so without a schema."""
    single = [name for name, field in fields.items() if not field.list and field.type != "json"]
    by_name = [name for name in ("name", "title") if name in single]
    labels = [
        name for name in single if fields[name].type == "text" and name.split("_")[-1] in ("name", "title", "label")
    ]

    def is_unique(name: str) -> bool:
        return len(set(map(canonical, seen[name].values))) == len(seen[name].held) and seen[name].entities * 2 > count

    keys = [name for name in single if label(name) in _KEY_NAMES and is_unique(name)]
    identity = Identity(keys=keys, by_name=bool(by_name))
    return Schema(name=entity_type, name_field=next(iter(by_name + labels), None), identity=identity, fields=fields)
