"""A type's status field, and the conditions that leave out what is closed."""

from neotoma_core.model.filters import Condition
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.store import Reader, entity_queries


def closed_values(reader: Reader, lens: Lens) -> tuple[LensField, list[str]] | None:
    """Return a type's status field, and those of its values that leave nothing to do."""
    if rule := lens.identity.recurrence:
        return lens.fields[rule.status], rule.closed
    with_closed = (field for field in lens.fields.values() if any(map(is_closed, field.definition.choices)))
    field = lens.field("status") or lens.field("state") or lens.field("stage") or next(with_closed, None)
    if field is None:
        return None
    held = field.definition.choices or entity_queries.values(reader, lens.type, field.name)
    return field, [value for value in held if is_closed(value)][:50]


def not_closed(reader: Reader, lens: Lens) -> list[Condition]:
    """Return the conditions that leave out a type's closed entities."""
    status = closed_values(reader, lens)
    return [Condition(status[0].name, "!=", value) for value in status[1]] if status else []
