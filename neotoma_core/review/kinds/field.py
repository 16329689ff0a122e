"""A new field for a key that entities preserve, unless the key seems to be an alias of an existing field."""

from collections.abc import Iterable

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import Edits, FieldEdits, Proposal
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import EXTERNAL_ID, MAX_NAME, RESERVED_KEYS, Field, Schema
from neotoma_core.model.schema.evolution import kind_of
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.values.text import counted, label, quoted, slug
from neotoma_core.model.values.times import date_order
from neotoma_core.model.values.types import elements
from neotoma_core.results import Suggestion
from neotoma_core.review.completion import former_schema
from neotoma_core.review.evidence import Seen, confidence_in, look, shown, unknown_keys
from neotoma_core.review.inference import similar_fields
from neotoma_core.review.inference.confidence import lossless_share
from neotoma_core.review.inference.field_types import infer, is_ordered
from neotoma_core.review.kinds.base import card_key
from neotoma_core.review.kinds.schema_change import SchemaChange, own_field, subject_lens
from neotoma_core.store import Reader, value_queries

_FITS = 0.8
"""The share of its values that an existing field must read for a key to be suggested as its alias."""


class NewField(SchemaChange):
    def find_in(self, reader: Reader, lens: Lens) -> Iterable[Suggestion]:
        if lens.schema:
            for keys in unknown_keys(value_queries.preserved_names(reader, lens.type), lens).values():
                yield for_key(reader, lens, keys)

    def subject(self, reader: Reader, proposal: Proposal) -> Suggestion:
        lens, name = subject_lens(reader, proposal, needs_field=True), proposal.field or ""
        if field := lens.field(name) if lens.schema else own_field(lens, name):
            raise NeotomaError(f"{lens.type} already has the field {field.name}. Store values under that name.")
        spellings = unknown_keys(value_queries.preserved_names(reader, lens.type), lens)
        return for_key(reader, lens, spellings.get(label(name)) or [evolution.field_name(name)])

    def changed(self, catalog: Catalog, card: Suggestion, edits: Edits, onto: str | None) -> Schema:
        lens, field, name = catalog.lens(card.entity_type), card.definition or Field(), card.field or ""
        schema = catalog.schemas[lens.type]
        if onto is None:
            if edits.field_type == "choice" and not edits.choices and not field.choices:
                seen = {label(str(one.value)): str(one.value).strip() for one in reversed(card.values)}
                edits = edits.model_copy(update={"choices": sorted(seen.values())})
            return evolution.with_field(schema, name, field, edits, card.keys)
        if (target := lens.require(onto).name) == EXTERNAL_ID:
            raise NeotomaError(f"Nothing can be mapped onto {target}. Promote {name}, and make it a key of the schema.")
        return evolution.with_changed_field(schema, target, FieldEdits(aliases=[*card.keys, *(edits.aliases or ())]))


def field_for(keys: list[str], seen: Seen, taken: Iterable[str]) -> tuple[str, Field]:
    """Return a usable name, and a definition, for the values under some spellings of one key."""
    unusable = {label(name) for name in (*RESERVED_KEYS, *taken)}
    name = slug(slug(keys[0])[: MAX_NAME - 10]) or "column"
    while label(name) in unusable:
        name += "_2"
    field = infer(keys[0], seen.values)
    if seen.is_added_to and field.list and not is_ordered(keys[0], seen.values):
        field = field.model_copy(update={"merge": "union"})
    return name, field if label(name) == label(keys[0]) else field.model_copy(update={"aliases": [keys[0]]})


def for_key(reader: Reader, lens: Lens, keys: list[str]) -> Suggestion:
    """Suggest a field for a key, or the existing field that it seems to mean."""
    seen = look(reader, lens.type, keys)
    name, field = field_for(keys, seen, lens.fields)
    if former := former_schema(reader, lens.type, name):
        free = [alias for alias in former.fields[name].aliases if not lens.field(alias)]
        field = former.fields[name].model_copy(update={"aliases": free})
    held = f"Preserved on {counted(seen.entities, 'entity', 'entities')}."
    card = Suggestion(
        **card_key("field", lens, lens.type, label(keys[0])),
        field=name,
        field_type=field.type,
        title=f"Add the field {name} to {lens.type}",
        reason=f"{held} The values read as {kind_of(field)}.{_date_question(field, seen)}",
        confidence=confidence_in(reader, seen, LensField(name, field)),
        keys=keys,
        definition=field,
        **shown(reader, seen),
    )
    known, alike = similar_fields.like_field(keys[0], lens)
    if known and alike >= similar_fields.SAME and _fits(reader, lens, seen, known):
        card.kind, card.onto, card.field_type = "alias", known.name, known.type
        card.title = f"Read {name} as the field {known.name} of {lens.type}"
        reading = f"the values read as {kind_of(known.definition)}"
        card.reason = f"{held} The name is another for {known.name}, and {reading}."
        card.confidence = confidence_in(reader, seen, known)
    return card.versioned()


def _date_question(field: Field, seen: Seen) -> str:
    texts = (value for values in seen.values for value in elements(values) if type(value) is str)
    day_first, ambiguous = date_order(texts)
    if ambiguous is None or day_first is not None:
        return ""
    start = "Say" if field.type in ("date", "datetime") else "To make them dates, say"
    return f" {start} whether {quoted(ambiguous)} has the day or the month first."


def _fits(reader: Reader, lens: Lens, seen: Seen, field: LensField) -> bool:
    """Tell whether a field could take some values: it reads them, and their records mostly have no other for it."""
    some = [] if field.list else seen.held[:100]
    claims = ((one, reader.entities.candidate(one.entity).snapshot.origins.get(field.name)) for one in some)
    rivals = (bool(claim and claim.seq == one.seq and claim.value != one.value) for one, claim in claims)
    if field in lens.dated and field.definition.day_first is None:  # The column would settle it.
        day_first, _ = date_order(value for value in seen.values if type(value) is str)
        field = LensField(field.name, field.definition.model_copy(update={"day_first": day_first}))
    return lossless_share(seen.values, field) >= _FITS and sum(rivals) <= len(some) / 2
