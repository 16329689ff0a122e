"""A new field for a key that entities preserve, unless the key seems to be an alias of an existing field."""

from collections.abc import Iterable
from functools import partial

from neotoma_core.errors import NeotomaError
from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.requests import Edits, FieldEdits, Proposal
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import EXTERNAL_ID, Field, Schema
from neotoma_core.model.schema.evolution import kind_of
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.values.text import counted, label, quoted
from neotoma_core.model.values.times import date_order
from neotoma_core.model.values.types import elements
from neotoma_core.results import Suggestion
from neotoma_core.review.completion import former_schema
from neotoma_core.review.drafting.columns import Column
from neotoma_core.review.drafting.drafts import Drafts, folds_in, named_field, under
from neotoma_core.review.evidence import Seen, confidence_in, shown, unknown_keys
from neotoma_core.review.inference.confidence import lossless_share
from neotoma_core.review.inference.similar_fields import SAME, like_field
from neotoma_core.review.kinds.base import cached, card_key
from neotoma_core.review.kinds.schema_change import SchemaChange, own_field, subject_lens
from neotoma_core.store import Reader, value_queries

_FITS = 0.8
"""The share of its values that an existing field must read for a key to be suggested as its alias."""


class NewField(SchemaChange):
    def find(self, reader: Reader) -> Iterable[Suggestion]:
        drafts = Drafts(reader)
        for name, stamp in drafts.stamps.items():
            if (lens := reader.catalog.lens(name)).schema and (found := _open(reader, drafts, lens)):
                key = (self, stamp, reader.catalog, *(column.outline for column in found))
                yield from cached(key, partial(map, partial(_card, reader, lens), found))

    def subject(self, reader: Reader, proposal: Proposal) -> Suggestion:
        lens, name = subject_lens(reader, proposal, needs_field=True), proposal.field or ""
        if field := lens.field(name) if lens.schema else own_field(lens, name):
            raise NeotomaError(f"{lens.type} already has the field {field.name}. Store values under that name.")
        for column in Drafts(reader, proposal.apart or ()).of_type(lens):
            if label(column.keys[0]) == label(name):
                return _card(reader, lens, column)
        spellings = unknown_keys(value_queries.preserved_names(reader, lens.type), lens)
        return for_key(reader, lens, spellings.get(label(name)) or [evolution.field_name(name)])

    def changed(self, catalog: Catalog, card: Suggestion, edits: Edits, onto: str | None) -> Schema:
        lens, field, name = catalog.lens(card.entity_type), card.definition or Field(), card.field or ""
        schema = catalog.schemas[lens.type]
        if card.left_out and onto is None and edits == Edits():
            return schema
        if onto is None:
            if edits.field_type == "choice" and not edits.choices and not field.choices:
                seen = {label(str(one.value)): str(one.value).strip() for one in reversed(card.values)}
                edits = edits.model_copy(update={"choices": sorted(seen.values())})
            return evolution.with_field(schema, name, field, edits, card.keys)
        if (target := lens.require(onto).name) == EXTERNAL_ID:
            raise NeotomaError(f"Nothing can be mapped onto {target}. Promote {name}, and make it a key of the schema.")
        return evolution.with_changed_field(schema, target, FieldEdits(aliases=[*card.keys, *(edits.aliases or ())]))


def _open(reader: Reader, drafts: Drafts, lens: Lens) -> list[Column]:
    """Return a type's new columns, without the row numbers that were left out, alone or when the type was added."""

    def is_left_out(column: Column) -> bool:
        is_older = min(row.seq for row in column.seen.held) < value_queries.first_schema(reader, lens.type)
        return is_older or drafts.verdicts.get(suggestion_id("field", lens.type, label(column.keys[0]))) == "approved"

    return [column for column in drafts.of_type(lens) if not (column.is_row_number and is_left_out(column))]


def for_key(reader: Reader, lens: Lens, keys: list[str]) -> Suggestion:
    """Suggest a field for the spellings of one key, or the existing field that its name stands for."""
    return _card(reader, lens, under(reader, lens, keys))


def _card(reader: Reader, lens: Lens, column: Column) -> Suggestion:
    keys, seen, folds = list(column.keys), column.seen, folds_in(column)
    name, field = named_field(column, lens.fields)
    if former := former_schema(reader, lens.type, name):
        free = [alias for alias in former.fields[name].aliases if not lens.field(alias)]
        field = former.fields[name].model_copy(update={"aliases": free})
    held = f"Preserved on {counted(seen.entities, 'entity', 'entities')}."
    values = "name entities, so they read" if field.type == "ref" else "read"
    card = Suggestion(
        **card_key("field", lens, lens.type, label(keys[0])),
        field=name,
        field_type=field.type,
        title=f"Add the field {name} to {lens.type}" + (f", also for {', '.join(folds)}" if folds else ""),
        reason=f"{held} The values {values} as {kind_of(field)}.{_date_question(field, seen)}",
        confidence=confidence_in(reader, seen, LensField(name, field)),
        keys=keys,
        definition=field,
        folds=dict.fromkeys(folds, name),
        **shown(reader, seen),
    )
    card.reason += f" No record has two of {', '.join([keys[0], *folds])}, which seem to be one." if folds else ""
    known, alike = (lens.fields[column.known], SAME) if column.known else like_field(keys[0], lens)
    if column.is_row_number:
        card.title, card.left_out = f"Leave the column {quoted(keys[0])} out of {lens.type}", keys
        card.reason = f"{held} It only numbers a file's rows. Give it a name to make it a field all the same."
    elif known and alike >= SAME and _fits(reader, lens, seen, known):
        card.kind, card.onto, card.field_type = "alias", known.name, known.type
        card.title = f"Read {name} as the field {known.name} of {lens.type}"
        why = f"No record has both it and {known.name}" if column.known else f"The name is another for {known.name}"
        card.reason = f"{held} {why}, and the values read as {kind_of(known.definition)}."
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
