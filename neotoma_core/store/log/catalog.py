"""The schemas in the log."""

from functools import lru_cache
from typing import NamedTuple

import orjson

from neotoma_core.model.ids import change_id
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.evolution import diff
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import SchemaVersion
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import rules

# An undo logs what the other edits make of a schema. That counts only while one of them stands.
_IN_FORCE = (
    "select max(schemas.seq) from schemas join changes on changes.id = change where not undone{}"
    " group by type having sum(kind != 'undo')"
)


class Edit(NamedTuple):
    """A change that someone made to a schema, with its version's number."""

    version: int
    change: int
    before: Schema | None
    after: Schema
    undone: bool

    @property
    def added(self) -> set[str]:
        """The names of the fields that it added."""
        return self.after.fields.keys() - (self.before.fields if self.before else ())


def current(db: Database) -> Catalog:
    """Return the schemas and filing rules in force."""
    sql = f"select body from payloads where seq in ({_IN_FORCE.format('')})"
    return rules.added_to(db.memo.get("schemas", lambda: _catalog(tuple(db.column(sql)))), db)


@lru_cache(maxsize=8)
def _catalog(bodies: tuple[str, ...]) -> Catalog:
    return Catalog(Schema.model_validate(orjson.loads(body)["schema"]) for body in bodies)


@lru_cache(maxsize=256)
def _parsed(body: str) -> tuple[Schema, int | None, str]:
    """Return a logged schema, its base and its reason. The schema is shared: do not alter it."""
    payload = orjson.loads(body)
    return Schema.model_validate(payload["schema"]), payload["base"], payload["reason"]


def in_force(db: Database, entity_type: str) -> int | None:
    """Return the position in the log of a type's current schema."""
    seq: int | None = db.value(_IN_FORCE.format(" and type = ?"), (entity_type,))
    return seq


def edits(db: Database, entity_type: str) -> list[Edit]:
    """Return a type's versions, other than those that undos logged, each with the one that it was made from."""
    rows = db.execute(
        "select schemas.seq, body, change, undone, changes.kind from schemas"
        " join payloads using (seq) join changes on changes.id = change where type = ? order by schemas.seq",
        (entity_type,),
    )
    schemas, found = dict[int, Schema](), []
    for seq, body, change, undone, kind in rows:
        schemas[seq], base, _ = _parsed(body)
        if kind != "undo":
            found.append(Edit(len(schemas), change, schemas.get(base or 0), schemas[seq], bool(undone)))
    return _with_fields_of_rules(db, entity_type, found)


def _with_fields_of_rules(db: Database, entity_type: str, edits: list[Edit]) -> list[Edit]:
    """Count a filing rule's new field as standing, though that rule is undone, while another that sets it is not."""
    with_rules = set(db.column("select change from filing_rules"))
    if not any(edit.undone and edit.change in with_rules for edit in edits):
        return edits
    lacking = rules.fields_set(db, entity_type).difference(*(edit.added for edit in edits if not edit.undone))
    for place, edit in reversed(list(enumerate(edits))):
        if edit.undone and edit.change in with_rules and edit.added & lacking:
            edits[place], lacking = edit._replace(undone=False), lacking - edit.added
    return edits


def versions(db: Database, entity_type: str, *, shared: bool = False) -> list[SchemaVersion]:
    """Return every version of a type's schema, oldest first, undone ones too. Do not alter any that are `shared`."""
    rows = db.execute(
        "select schemas.seq, body, actor, recorded_at, change, undone, changes.kind from schemas"
        " join payloads using (seq) join changes on changes.id = change where type = ? order by schemas.seq",
        (entity_type,),
    )
    found: dict[int, SchemaVersion] = {}
    for seq, body, actor, recorded_at, change, undone, kind in rows:
        schema, base_seq, reason = (_parsed if shared else _parsed.__wrapped__)(body)
        base = found.get(base_seq or 0)
        found[seq] = SchemaVersion(
            type=entity_type,
            version=len(found) + 1,
            definition=schema,
            diff=diff(base.definition if base else None, schema),
            actor=actor,
            recorded_at=from_micros(recorded_at),
            change_id=change_id(change),
            reason=reason,
            built_in=kind == "setup",
            undone=undone or (kind == "undo" and all(one.undone for one in found.values())),
        )
    return list(found.values())
