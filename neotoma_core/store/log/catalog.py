"""The schemas in the log."""

from functools import lru_cache

import orjson

from neotoma_core.model.ids import change_id
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.evolution import diff
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import SchemaVersion
from neotoma_core.store.file.database import Database

_IN_FORCE = "select max(schemas.seq) from schemas join changes on changes.id = change where not undone"


def current(db: Database) -> Catalog:
    """Return the schemas in force."""
    return _catalog(tuple(db.column(f"select body from payloads where seq in ({_IN_FORCE} group by type)")))


@lru_cache(maxsize=8)
def _catalog(bodies: tuple[str, ...]) -> Catalog:
    return Catalog(Schema.model_validate(orjson.loads(body)["schema"]) for body in bodies)


def in_force(db: Database, entity_type: str) -> int | None:
    """Return the position in the log of a type's current schema."""
    seq: int | None = db.value(f"{_IN_FORCE} and type = ?", (entity_type,))
    return seq


def versions(db: Database, entity_type: str) -> list[SchemaVersion]:
    """Return every version of a type's schema, oldest first, undone ones too."""
    rows = db.execute(
        "select schemas.seq, body, actor, recorded_at, change, undone, changes.kind from schemas"
        " join payloads using (seq) join changes on changes.id = change where type = ? order by schemas.seq",
        (entity_type,),
    )
    found: dict[int, SchemaVersion] = {}
    for seq, body, actor, recorded_at, change, undone, kind in rows:
        payload = orjson.loads(body)
        schema, base = Schema.model_validate(payload["schema"]), found.get(payload["base"])
        found[seq] = SchemaVersion(
            type=entity_type,
            version=len(found) + 1,
            definition=schema,
            diff=diff(base.definition if base else None, schema),
            actor=actor,
            recorded_at=from_micros(recorded_at),
            change_id=change_id(change),
            reason=payload["reason"],
            built_in=kind == "setup",
            undone=undone,
        )
    return list(found.values())
