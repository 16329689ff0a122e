"""Builds the projections from the log, to replace the stored ones or to check them."""

import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from neotoma_core.errors import NeotomaError
from neotoma_core.model.reducer import REDUCER_VERSION
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.text import canonical, counted
from neotoma_core.progress import stage
from neotoma_core.results import Notice, Rebuilt, Verification
from neotoma_core.results.imports import notice
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import blobs, catalog, chain
from neotoma_core.store.projections import states
from neotoma_core.store.projections.projector import BATCH, Projector
from neotoma_core.store.projections.tables import LIVE, TABLES, create_projections
from neotoma_core.store.write import tombstones
from neotoma_core.store.write.writer import in_bulk

# Slot numbers depend on the order of writing, so rows are compared by their slots' names. Until an unsettled
# entity's timeline is read, its changed items lag behind by design.
_SETTLED = "(field != '' or entity not in (select n from stored.entities where unsettled))"
_BY_NAME = "{db}.{table} join {db}.slots on slots.id = slot"
_COMPARED = {
    "entities": "n, id, written_type, type, status, survivor, name, state, conflicts from {db}.entities",
    "vals": f"entity, type, role, name, value from {_BY_NAME}",
    "marks": f"entity, type, name, value, home from {_BY_NAME}",
    "moments": "entity, field, seq, at, all_day, has_own_date, slots.type from {db}.moments"
    " join {db}.slots on slots.id = moments.type"
    f" where {_SETTLED}",
    "words": "rowid, name, body from {db}.words",
    "terms": "* from temp.{db}_terms",
}
_FOR_QUERIES = ("entries_seq", "links_target", "moments_at", "moments_seq")
_FOR_RULES = ("entities_type", "vals_value")


@in_bulk()
def replay(db: Database, *, to_compare: bool = False) -> None:
    """Build the projections from the log, in the transaction that is open.

    If they are only `to_compare`, they get no indexes but those that the replay itself reads.
    """
    create_projections(db)
    if to_compare:
        has_rules = db.value("select 1 from log where kind = 'filing_rule'")
        for index in (*_FOR_QUERIES, *(() if has_rules else _FOR_RULES)):
            db.execute(f"drop index main.{index}")
    projector = Projector(db, Catalog(()))
    for entry in stage(chain.entries(db), chain.head(db), 0.1):
        projector.note(entry.typed)
        if entry.seq % BATCH == 0:
            projector.flush(forget=True)
    projector.flush(forget=True)
    projector.note_undos()
    projector.entities.catalog = catalog.current(db)
    projector.reduce_again(db.column("select n from entities"), is_indexed=False)
    projector.adopt_schemas()  # Only now is it known what became of the entities that filing rules name.


def refuse_if_damaged(db: Database) -> None:
    """Refuse to build on a log whose chain is broken."""
    if fault := chain.first_fault(db):
        raise NeotomaError(f"{fault} A rebuild would build on the damage; go back to a backup of {db.path}.")


def source_faults(db: Database) -> list[str]:
    """Name the sources whose bytes are not as they came in, other than those that an erase took."""
    erased = {content_hash for erase in tombstones.erasures(db) for content_hash in erase["files"]}
    erased |= {
        chain.payload_at(db, seq).get("hash") for seq in db.column("select seq from log where kind = 'withheld'")
    }
    return [
        f"The bytes of the source {chain.payload_at(db, seq)['name']} are missing or altered."
        for content_hash, seq in db.execute("select hash, min(seq) from sources group by hash").fetchall()
        if content_hash not in erased and not blobs.is_intact(db, content_hash)
    ]


def rebuild(db: Database) -> Rebuilt:
    """Replace the projections with a replay of the log."""
    with db.transaction(write=True):
        refuse_if_damaged(db)
        had_entities = db.utils["entities"].exists()
        db.execute("create temp table earlier (id text primary key, content blob) without rowid")
        db.connection.create_function("hashed", 1, lambda text: sha256(str(text).encode()).digest()[:8])
        content = "id, hashed(status || name || state)"
        if had_entities:
            db.execute(f"insert into earlier select {content} from entities")
        replay(db)
        changed = db.value(f"select count(*) from (select {content} from entities except select * from earlier)")
        db.execute("drop table earlier")
        db.execute("insert or replace into settings values ('reducer_version', ?)", (str(REDUCER_VERSION),))
        entities = db.value("select count(*) from entities where status = ?", (LIVE,))
        return Rebuilt(entries=chain.head(db), entities=entities, changed=changed)


def verify(path: Path, *, quick: bool = False) -> Verification:
    """Check the chain and, unless `quick`, the file, the sources' bytes, and every projection against a replay."""
    with closing(Database(path, temporary=True)) as db:
        with db.explained():
            for setting in ("journal_mode = memory", "synchronous = off", "cache_size = -64000"):
                db.execute(f"pragma {setting}")
            # The scratch file has no log, so `log` and `payloads` are the stored ones, read in one transaction.
            db.execute("attach ? as stored", (str(path),))
        with db.transaction(commit=False):
            entries, problems = chain.head(db), _chain_problems(db, 1) if quick else _problems(db)
    return Verification(
        ok=not problems, problems=list(map(str, problems)), notices=problems, entries=entries, quick=quick
    )


def _chain_problems(db: Database, share: float) -> list[Notice]:
    fault = chain.first_fault(db, share)
    return [notice(fault, fix="A rebuild cannot mend the log; go back to a backup.")] if fault else []


def _problems(db: Database) -> list[Notice]:
    if (damage := db.value("pragma stored.integrity_check(1)")) != "ok":
        return [notice(f"SQLite finds the file damaged: {damage}")]
    if problems := _chain_problems(db, 0.05):
        return problems
    replay(db, to_compare=True)
    problems = [notice(fault) for fault in source_faults(db)]
    for side in ("main", "stored"):
        db.execute(f"create virtual table temp.{side}_terms using fts5vocab({side}, words, row)")
    for table, query in ({name: "* from {db}.{table}" for name in TABLES if name != "slots"} | _COMPARED).items():
        replayed, stored = (f"select {query.format(db=side, table=table)}" for side in ("main", "stored"))
        try:
            missing = db.value(f"select count(*) from ({replayed} except {stored})")
            extra = (
                db.value(f"select (select count(*) from ({stored})) - (select count(*) from ({replayed}))") + missing
            )
        except sqlite3.DatabaseError as error:
            problems.append(_stale(table, f"cannot be read ({error})"))
            continue
        if missing or extra:
            counts = {"missing": missing, "not in the log": extra}
            rows = ", ".join(f"{counted(count, 'row')} {how}" for how, count in counts.items() if count)
            problems.append(_stale(table, f"differs from a replay of the log: {rows}"))
    return problems


def _stale(table: str, how: str) -> Notice:
    return notice(f"The projection {table} {how}.", code="needs_rebuild", fix="Run `neotoma rebuild`.", table=table)


def digest(db: Database) -> str:
    """Return a hash of every live entity's id, type, fields, preserved values and links."""
    schemas, found = catalog.current(db), sha256()
    for entity_id, entity_type, state in db.execute(
        f"select id, type, state from entities where +status = {LIVE} order by id"
    ):
        lens = schemas.lens(entity_type)
        fields, preserved, *_ = snapshot_of(states.decode(state), lens)
        for values in (fields, preserved):
            # A union's order comes from times of observation, which may be times of writing.
            for name in values.keys() & lens.fields.keys():
                if lens.fields[name].merge == "union" and type(values[name]) is list:
                    values[name] = sorted(values[name], key=canonical)
        found.update(canonical([entity_id, entity_type, fields, preserved]).encode())
    links = db.execute(
        "select a.id, relation, b.id from links join entities a on a.n = source join entities b on b.n = target"
        f" where not is_field and b.status = {LIVE} order by 1, 2, 3"
    )
    for link in links:
        found.update(canonical(link).encode())
    return found.hexdigest()
