"""Another definition for a field whose values keep failing: a new choice or a wider type; or a ref for a text."""

from collections.abc import Iterable, Iterator

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import Edits, FieldEdits, Proposal
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import EXTERNAL_ID, Field, Schema
from neotoma_core.model.schema.evolution import edited, kind_of
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.values.text import counted, label, quoted, slug
from neotoma_core.model.values.types import FieldType, elements
from neotoma_core.results import Suggestion
from neotoma_core.review.drafting.references import late_refs
from neotoma_core.review.evidence import LOOKED_AT, Seen, confidence_in, look, shown
from neotoma_core.review.inference.confidence import lossless_share
from neotoma_core.review.kinds.base import card_key
from neotoma_core.review.kinds.schema_change import SchemaChange, own_field, subject_lens
from neotoma_core.store import PreservedRow, Reader, Role, value_queries

MAX_NEW_CHOICES = 8
"""With more different values than this failing, a choice is suggested as text instead."""

_WIDER: dict[FieldType, FieldType] = {"integer": "decimal"}


class Retype(SchemaChange):
    def find(self, reader: Reader) -> Iterable[Suggestion]:
        yield from super().find(reader)
        for lens in map(reader.catalog.lens, sorted(reader.catalog.schemas)):
            for name, column in late_refs(reader, lens):
                field = lens.fields[name]
                ref = Field(**edited(field.definition, FieldEdits(field_type="ref", targets=column.field.targets)))
                title = f"Change the {name} of {lens.type} to {kind_of(ref)}"
                reason = "Its values name entities that have come since it was made a text."
                yield _card(reader, lens, field, ref, column.seen, title, "ref").model_copy(update={"reason": reason})

    def find_in(self, reader: Reader, lens: Lens) -> Iterable[Suggestion]:
        for field in lens.fields.values() if lens.schema else ():
            if field.name != EXTERNAL_ID:
                yield from _for_field(reader, lens, field)

    def subject(self, reader: Reader, proposal: Proposal) -> Suggestion:
        field = own_field(lens := subject_lens(reader, proposal, needs_field=True), proposal.field or "")
        return _card(reader, lens, field, field.definition, look(reader, lens.type, [field.name]), "")

    def restated(self, card: Suggestion, after: Lens, edits: Edits, summary: str) -> Suggestion:
        return card.versioned(summary, edits.model_dump()).model_copy(update={"title": f"{after.type}: {summary}"})

    def changed(self, catalog: Catalog, card: Suggestion, edits: Edits, onto: str | None) -> Schema:
        schema, field, name = catalog.schemas[card.entity_type], card.definition or Field(), card.field or ""
        if onto is not None:
            raise NeotomaError(f"{name} is a field already, so it cannot be mapped onto another.")
        if card.value is not None:  # Several new choices may be approved together.
            field = schema.fields[name].model_copy(update={"choices": [*schema.fields[name].choices, card.value]})
        schema = schema.model_copy(update={"fields": {**schema.fields, name: field}})
        return evolution.with_changed_field(schema, name, edits)


def _for_field(reader: Reader, lens: Lens, field: LensField) -> Iterator[Suggestion]:
    """Yield what would let a field read the values that it preserves."""
    # Unresolved text is common in a ref, and no reason to widen it. Only lists are, which a glance shows.
    seen = look(reader, lens.type, [field.name], at_most=50 if field.type == "ref" else LOOKED_AT)
    new = _new_choices(seen, field) if field.type == "choice" else {}
    if 0 < len(new) <= MAX_NEW_CHOICES:
        for key, held in new.items():
            part = Seen(round(len(held) * seen.entities / len(seen.held)), held)
            choice = str(held[0].value).strip()
            choice = slug(choice) or choice if all(one == slug(one) for one in field.definition.choices) else choice
            title = f"Add the choice {quoted(choice)} to the {field.name} of {lens.type}"
            longer = Field(**edited(field.definition, FieldEdits(choices=[*field.definition.choices, choice])))
            yield _card(reader, lens, field, longer, part, title, key).model_copy(update={"value": choice})
    elif seen.entities and (wider := _wider(reader, lens, field, seen)):
        yield _card(reader, lens, field, wider, seen, f"Change the {field.name} of {lens.type} to {kind_of(wider)}")


def _new_choices(seen: Seen, field: LensField) -> dict[str, list[PreservedRow]]:
    new: dict[str, list[PreservedRow]] = {}
    for one in seen.held:
        for value in elements(one.value) if field.list else [one.value]:
            if type(value) in (str, int) and len(str(value)) <= 40 and slug(str(value)):
                new.setdefault(label(str(value)), []).append(one._replace(value=value))
    return new


def _wider(reader: Reader, lens: Lens, field: LensField, seen: Seen) -> Field | None:
    """Return the next wider definition that reads most of the failing values, if enough of them fail."""
    if field.type == "ref" and (field.list or not any(type(value) is list for value in seen.values)):
        return None
    failing = seen.entities / (seen.entities + len(value_queries.holders(reader, lens.type, [field.name], Role.FIELD)))
    # Text gives up comparing by type, so it takes more than a few slips.
    gentle = seen.entities >= 2 and failing >= 0.01
    drastic = seen.entities >= 3 and failing >= 0.2
    as_list = not field.list and field.name != lens.name_field and any(type(value) is list for value in seen.values)
    steps: list[tuple[bool, FieldType]] = [(gentle, field.type), (gentle, _WIDER.get(field.type, field.type))]
    steps += [(drastic, "text"), (drastic and field.type == "text" and field.name != lens.name_field, "json")]
    for is_due, field_type in steps:
        wider = Field(**edited(field.definition, FieldEdits(field_type=field_type, is_list=field.list or as_list)))
        if is_due and wider != field.definition and lossless_share(seen.values, LensField(field.name, wider)) > 0.5:
            return wider
    return None


def _card(reader: Reader, lens: Lens, field: LensField, wider: Field, seen: Seen, title: str, *key: str) -> Suggestion:
    """Return the suggestion to give an existing field another definition."""
    return Suggestion(
        **card_key("retype", lens, lens.type, field.name, *key),
        field=field.name,
        field_type=wider.type,
        title=title,
        reason=f"{counted(seen.entities, 'entity has', 'entities have')} a {field.name} that the field cannot read.",
        confidence=confidence_in(reader, seen, LensField(field.name, wider)),
        keys=[field.name],
        definition=wider,
        **shown(reader, seen),
    ).versioned()
