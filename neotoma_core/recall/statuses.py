"""Which statuses count as closed: done, cancelled, paid and the like."""

from neotoma_core.model.filters import Condition
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import word_set
from neotoma_core.recall.words import tokens
from neotoma_core.store import Reader, entity_queries

_CLOSED = word_set(
    """done cancelled canceled closed completed complete finished resolved paid settled void voided archived
    abandoned dropped refunded rejected delivered ended fixed written"""
)


def is_closed(status: object) -> bool:
    """Tell whether a status, such as `paid in full`, says that nothing is left to do."""
    words = tokens(str(status or ""))
    words = words[1:] if words[:1] == ["fully"] else words
    return bool(words) and words[0] in _CLOSED and not {"part", "partly", "partially"} & set(words)


def closed_values(reader: Reader, lens: Lens) -> tuple[LensField, list[str]] | None:
    """Return a type's status field, and those of its values that leave nothing to do."""
    if rule := lens.identity.recurrence:
        return lens.fields[rule.status], rule.closed
    with_closed = (field for field in lens.fields.values() if any(map(is_closed, field.definition.choices)))
    field = lens.field("status") or lens.field("state") or next(with_closed, None)
    if field is None:
        return None
    held = field.definition.choices or entity_queries.values(reader, lens.type, field.name)
    return field, [value for value in held if is_closed(value)][:50]


def not_closed(reader: Reader, lens: Lens) -> list[Condition]:
    """Return the conditions that leave out a type's closed entities."""
    status = closed_values(reader, lens)
    return [Condition(status[0].name, "!=", value) for value in status[1]] if status else []
