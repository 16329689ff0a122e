"""Finds the stored entities that a row may be a newer form of."""

from collections.abc import Iterable

from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.types import exact_key
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader


def with_id(entities: Entities, entity_type: str, external_id: str) -> Tracked | None:
    """Return the first entity that was ever given an `external_id`."""
    holders = entities.holders(entity_type, EXTERNAL_ID, exact_key(external_id))
    return entities.candidate(min(holders)) if holders else None


def ids_starting(reader: Reader, entity_type: str, prefix: str) -> list[str]:
    """Return every `external_id` of a type that has a prefix."""
    slot = reader.entities.slots.find(entity_type, Role.MARK, EXTERNAL_ID)
    sql = "select value from marks where slot = ?1 and value between ?2 and ?2 || char(1114111)"
    return reader.db.column(sql, (slot, prefix))


def holding(reader: Reader, entity_type: str, phrases: Iterable[str]) -> list[Tracked]:
    """Return the live entities of a type whose text has any of some phrases."""
    sql = "select n from words cross join entities on n = words.rowid where words match ? and +status = ? and +type = ?"
    expression = " OR ".join(f'"{phrase}"' for phrase in phrases)
    return list(map(reader.entities.candidate, reader.db.column(sql, (expression, LIVE, entity_type))))
