"""Suggestions for a field whose values keep failing: a new choice, or a wider type."""

from collections.abc import Iterator

from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.requests import FieldEdits
from neotoma_core.model.schema.definition import EXTERNAL_ID, Field
from neotoma_core.model.schema.evolution import edited, kind_of
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import counted, label, quoted, slug
from neotoma_core.model.values.types import FieldType, elements
from neotoma_core.results import Suggestion
from neotoma_core.review.confidence import lossless_share
from neotoma_core.review.evidence import LOOKED_AT, Seen, confidence_in, look, shown
from neotoma_core.store import PreservedRow, Reader, Role, review_queries

MAX_NEW_CHOICES = 8
"""With more different values than this failing, a choice is suggested as text instead."""

_WIDER: dict[FieldType, FieldType] = {"integer": "decimal"}


def suggestions(reader: Reader, lens: Lens, lens_field: LensField) -> Iterator[Suggestion]:
    """Yield what would let a field read the values that it preserves."""
    if lens_field.name == EXTERNAL_ID:
        return
    # Unresolved text is common in a ref, and no reason to widen it. Only lists are, which a glance shows.
    seen = look(reader, lens.type, [lens_field.name], at_most=50 if lens_field.type == "ref" else LOOKED_AT)
    new = _new_choices(seen, lens_field) if lens_field.type == "choice" else {}
    if 0 < len(new) <= MAX_NEW_CHOICES:
        for key, held in new.items():
            part = Seen(round(len(held) * seen.entities / len(seen.held)), held)
            choice = str(held[0].value).strip()
            choice = (
                slug(choice) or choice if all(one == slug(one) for one in lens_field.definition.choices) else choice
            )
            title = f"Add the choice {quoted(choice)} to the {lens_field.name} of {lens.type}"
            wider = _with(lens_field.definition, FieldEdits(choices=[*lens_field.definition.choices, choice]))
            yield card(reader, lens, lens_field, wider, part, title, key).model_copy(update={"value": choice})
    elif field := _wider(reader, lens, lens_field, seen):
        yield card(
            reader, lens, lens_field, field, seen, f"Change the {lens_field.name} of {lens.type} to {kind_of(field)}"
        )


def _new_choices(seen: Seen, field: LensField) -> dict[str, list[PreservedRow]]:
    new: dict[str, list[PreservedRow]] = {}
    for one in seen.held:
        for value in elements(one.value) if field.list else [one.value]:
            if type(value) in (str, int) and len(str(value)) <= 40 and slug(str(value)):
                new.setdefault(label(str(value)), []).append(one._replace(value=value))
    return new


def _with(field: Field, edits: FieldEdits) -> Field:
    return Field.model_validate(edited(field, edits))


def _wider(reader: Reader, lens: Lens, lens_field: LensField, seen: Seen) -> Field | None:
    """Return the next wider definition that reads most of the failing values, if enough of them fail."""
    if lens_field.type == "ref" and (lens_field.list or not any(type(value) is list for value in seen.values)):
        return None
    failing = seen.entities / (
        seen.entities + len(review_queries.holders(reader, lens.type, [lens_field.name], Role.FIELD))
    )
    # Text gives up comparing by type, so it takes more than a few slips.
    gentle = seen.entities >= 2 and failing >= 0.01
    drastic = seen.entities >= 3 and failing >= 0.2
    as_list = (
        not lens_field.list and lens_field.name != lens.name_field and any(type(value) is list for value in seen.values)
    )
    steps: list[tuple[bool, FieldType]] = [
        (gentle, lens_field.type),
        (gentle, _WIDER.get(lens_field.type, lens_field.type)),
    ]
    steps += [(drastic, "text"), (drastic and lens_field.type == "text" and lens_field.name != lens.name_field, "json")]
    for is_due, field_type in steps:
        field = _with(lens_field.definition, FieldEdits(field_type=field_type, is_list=lens_field.list or as_list))
        if (
            is_due
            and field != lens_field.definition
            and lossless_share(seen.values, LensField(lens_field.name, field)) > 0.5
        ):
            return field
    return None


def card(
    reader: Reader, lens: Lens, lens_field: LensField, field: Field, seen: Seen, title: str, *subject: str
) -> Suggestion:
    """Return the suggestion to give an existing field another definition."""
    return Suggestion(
        id=suggestion_id("retype", lens.type, lens_field.name, *subject),
        kind="retype",
        origin="rule",
        entity_type=lens.type,
        field=lens_field.name,
        field_type=field.type,
        title=title,
        reason=f"{counted(seen.entities, 'entity has', 'entities have')} a {lens_field.name} "
        f"that the field cannot read.",
        confidence=confidence_in(reader, seen, LensField(lens_field.name, field)),
        keys=[lens_field.name],
        definition=field,
        **shown(reader, seen),
    ).versioned()
