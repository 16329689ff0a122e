"""Adds the type of documents to a store when it first needs one, and never in place of a type of the owner's."""

from functools import partial
from itertools import count

from neotoma_core.model.documents import CONTENT_ID, TYPES
from neotoma_core.model.entries.review import SchemaChange
from neotoma_core.model.schema.definition import EXTERNAL_ID, parse_schema
from neotoma_core.model.values.text import Json
from neotoma_core.paths import ROOT
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import catalog
from neotoma_core.store.projections.tables import EXISTS, Role
from neotoma_core.store.write.writer import Writer, change

_REASON = "Built in, and added with the first document"


def name_in(db: Database) -> str:
    """Return the type that imported documents have in a store, or would have."""
    with db.transaction(), db.unscreened():
        schemas, numbered = catalog.current(db), (f"{TYPES[-1]}_{number}" for number in count(2))
        if ours := next((name for name in TYPES if _was_added(db, name, standing=True)), None):
            return ours

        def is_free(name: str) -> bool:
            has_records = db.value(f"select 1 from entities where {EXISTS} and type = ?", (name,))
            return not (schemas.lens(name).schema or has_records) or _was_added(db, name, standing=True)

        return next(filter(is_free, TYPES), None) or next(filter(is_free, numbered))


def add(writer: Writer, name: str) -> None:
    """Log the type's schema as a part of a change, unless the store has it."""
    if not writer.catalog.lens(name).schema:
        file = ROOT / "schemas" / "on_demand" / "document.toml"
        schema = parse_schema(file.read_text("utf-8"), file.name).model_copy(update={"name": name})
        writer.add(SchemaChange(schema=schema.as_data(), base=None, reason=_REASON))
        writer.adopt_schemas()


def keep_after_undo(writer: Writer) -> None:
    """Add the type again, right after an undo that took it from the documents of other imports."""
    for name in TYPES:
        if not writer.catalog.lens(name).schema and _was_added(writer.db, name, standing=False):
            writer.flush()
            if _has_documents(writer, name):
                writer.following[-1 - TYPES.index(name)] = partial(_add_again, writer, name)


def _add_again(undo: Writer, name: str) -> list[dict[str, Json]]:
    with change(undo.db, undo.author, "schema", is_cleared=True) as writer:
        add(writer, name)
    return []


def _was_added(db: Database, name: str, *, standing: bool) -> bool:
    sql = "select 1 from schemas join payloads using (seq) join changes on changes.id = change"
    sql += " where type = ? and json_extract(body, '$.reason') = ? and not (? and undone)"
    return bool(db.value(sql, (name, _REASON, standing)))


def _has_documents(writer: Writer, name: str) -> bool:
    slot = writer.entities.slots.find(name, Role.MARK, EXTERNAL_ID)
    sql = f"select 1 from marks join entities on n = entity where slot = ? and value glob ? and +{EXISTS}"
    return bool(writer.db.value(sql, (slot, f"{CONTENT_ID}*")))
