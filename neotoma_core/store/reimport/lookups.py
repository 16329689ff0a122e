"""Finds the stored entities that a row may be a newer form of."""

from collections.abc import Collection, Iterable

import orjson

from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.types import exact_key
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.write import tombstones


def with_id(entities: Entities, entity_type: str, external_id: str) -> Tracked | None:
    """Return the first entity that was ever given an `external_id`."""
    holders = entities.holders(entity_type, EXTERNAL_ID, exact_key(external_id))
    return entities.candidate(min(holders)) if holders else None


def is_known(reader: Reader, entity_type: str, external_id: str) -> bool:
    """Tell whether an entity, even an erased one, was given an `external_id`."""
    is_held = with_id(reader.entities, entity_type, external_id) is not None
    return is_held or tombstones.have_id(tombstones.erasures(reader.db), external_id)


def zones_of(reader: Reader, file_format: str) -> set[str]:
    """Return the zones in which files of a format have been read."""
    sql = "select zone from sources join payloads using (seq) join changes on id = change"
    return set(reader.db.column(f"{sql} where json_extract(body, '$.format') = ?", (file_format,)))


def accounts_of(reader: Reader, columns: Collection[str]) -> list[str]:
    """Return the accounts that the owner has named for statements with some columns."""
    rows = reader.db.execute(
        "select distinct json_extract(body, '$.account') as account, json_extract(body, '$.columns')"
        " from sources join payloads using (seq) join changes on id = change where account is not null and not undone"
    )
    return sorted({account for account, said in rows if columns and set(orjson.loads(said)) == set(columns)})


def naming_column(reader: Reader, entity_type: str | None, columns: Collection[str]) -> str | None:
    """Return the column that alone named the rows of the last table with these columns that was given a type."""
    sql = (
        "select json_extract(body, '$.columns') from sources join payloads using (seq) join changes on id = change"
        " where type = ? and not undone order by sources.seq desc"
    )
    tables = (orjson.loads(said) for said in reader.db.column(sql, (entity_type,)))
    last: dict[str, str | None] = next((one for one in tables if one and set(one) == set(columns)), {})
    naming = [key for key, field in last.items() if field == "name"]
    return naming[0] if len(naming) == 1 else None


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
