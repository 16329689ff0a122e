"""Lists changes, and says in a sentence what each one did."""

from collections import Counter
from itertools import islice

from neotoma_core.model import ids, lineage
from neotoma_core.model.reducer import reduce
from neotoma_core.model.snapshot import name_of, snapshot_of
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Actor, Change, Mention, Page, SourceFile
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import blobs, catalog, chain
from neotoma_core.store.log.chain import Logged
from neotoma_core.store.log.past import Past

_SHOWN = 5
_VERBS = {
    "correction": "Corrected the {field} of {name}",
    "release": "Released the {field} of {name}",
    "removal": "Removed a value of {field} from {name}",
    "link": "Linked {name} to {target} ({relation})",
    "unlink": "Unlinked {name} from {target} ({relation})",
    "delete": "Deleted {name}",
    "restore": "Restored {name}",
}


def span(db: Database, number: int) -> tuple[int, int]:
    """Return the positions of the first and the last entry of a change, after its header."""
    first, *following = db.column("select seq from changes where id in (?, ? + 1) order by id", (number, number))
    return first + 1, following[0] - 1 if following else chain.head(db)


def _name(db: Database, entity_id: str, before_change: int | None = None) -> str:
    """Return an entity's name now, or before a change. One of which nothing is left goes by its undone name."""
    name = db.value(
        "select name from entities where status < 2"
        " and id = (select coalesce(survivor, id) from entities where id = ?)",
        (entity_id,),
    )
    if name is None or before_change:
        lens = catalog.current(db).lens(db.value("select written_type from entities where id = ?", (entity_id,)))
        entries = (
            Past(db, before_change - 1).entries(entity_id, lens) if before_change else Past(db).written_to([entity_id])
        )
        name = name_of(snapshot_of(reduce(entries, lens), lens), lens)
    return quoted(name)


def summary(db: Database, number: int) -> str:
    """Say what a change did."""
    first, last = span(db, number)
    header = chain.payload_at(db, first - 1)
    opening = list(islice(chain.entries(db, first, last), 20))
    if header["kind"] == "setup":
        return "Set up the built-in types"
    if header["kind"] == "erase":
        return f"Erased a {opening[0].payload['type']}"
    if header["kind"] == "import":
        return f"Imported {header['name']} ({counted(header['rows'], 'row')})"
    if header["kind"] == "store" and header["records"] > 1:
        return f"Stored {counted(header['records'], 'record')}"
    kinds = Counter(
        dict(db.execute("select kind, count(*) from log where seq between ? and ? group by 1", (first, last)))
    )
    if kinds["undo"] > 1:
        return f"Undid {counted(kinds['undo'], 'change')}"
    if kinds["undo"]:
        target = opening[0].payload["change"]
        again = db.value("select kind from changes where id = ?", (target,)) == "undo"
        return "Took back an undo" if again else f"Undid: {summary(db, target)}"
    if kinds["decision"] > 1 and header["kind"] != "schema":
        return f"{opening[0].payload['verdict'].capitalize()} {counted(kinds['decision'], 'suggestion')}"
    if header["kind"] == "suggest":
        said = opening[0].payload.get("proposal", {}) if kinds["suggestion"] == 1 else {}
        about = said.get("field") or said.get("entity_type")
        return f"Filed {counted(kinds['suggestion'], 'suggestion')}" + (f" about {quoted(about)}" if about else "")
    if any("erased" in entry.payload for entry in opening) and header["kind"] not in ("approve", "suggest"):
        return "Wrote about an entity that has been erased"
    if header["kind"] == "link_text":
        return (
            f"Linked {counted(kinds['binding'], 'value')} to {_name(db, min(lineage.targets_of(opening[0].payload)))}"
        )
    # Entities that a ref started come before the entry that the change was made for.
    main = [entry for entry in opening if entry.payload.get("match") != "named by a ref" and entry.kind != "receipt"]
    return _sentence(db, main[0]) if main else "Stored 1 record"


def _sentence(db: Database, entry: Logged) -> str:
    payload = entry.payload
    if entry.kind == "decision":
        return f"{payload['verdict'].capitalize()}: {payload['title']}"
    if entry.kind == "schema":
        return f"Changed the schema of {payload['schema']['name']}"
    if entry.kind == "merge":
        return f"Merged {_name(db, payload['origin'], entry.change)} into {_name(db, payload['target'])}"
    if entry.kind == "split":
        return f"Split {_name(db, payload['target'])} from {_name(db, payload['origin'])}"
    name = _name(db, payload["entity"])
    if entry.kind == "observation":
        return f"{'Added' if payload['match'] == 'new' else 'Wrote to'} the {payload['type'].replace('_', ' ')} {name}"
    relation = next(iter(payload.get("refs", {})), "")
    target = _name(db, min(lineage.targets_of(payload))) if relation else ""
    field = next(iter(payload.get("fields", {})), "")
    return _VERBS[entry.kind].format(name=name, field=field, relation=relation, target=target)


def file_at(db: Database, seq: int) -> SourceFile:
    """Return the imported file whose entry is at a position."""
    number, actor, recorded_at, undone = db.execute(
        "select id, actor, recorded_at, undone from sources join changes on id = change where sources.seq = ?", (seq,)
    ).fetchone()
    about = {
        "change_id": ids.change_id(number),
        "actor": actor,
        "recorded_at": from_micros(recorded_at),
        "undone": undone,
    }
    payload = chain.payload_at(db, seq)
    has_bytes = blobs.is_kept(db, payload["hash"])
    return SourceFile.model_validate(payload | about | {"id": f"src_{seq}", "has_bytes": has_bytes})


def _touched(db: Database, number: int) -> tuple[list[Mention], int]:
    """Return the first few entities that a change wrote to, and how many there are."""
    first, last = span(db, number)
    written = (
        "(select coalesce(survivor, id) from entities"
        " where n in (select entity from entries where seq between ?1 and ?2)"
        " union select target from moves where seq between ?1 and ?2)"
    )
    if last - first > _SHOWN * 20:  # Spares a large import the work: its first entries will do for the examples.
        total = db.value("select count(distinct entity) from entries where seq between ? and ?", (first, last))
        last = first + _SHOWN * 20
    else:
        total = db.value(f"select count(*) from {written}", (first, last))
    rows = db.execute(
        f"select id, type, name from entities where id in {written} and +status < 2 order by n", (first, last)
    )
    return [Mention(id=entity_id, type=kind, name=name) for entity_id, kind, name in rows.fetchmany(_SHOWN)], total


def listing(
    db: Database, actor: str | None, kind: str | None, since: int | None, until: int | None, limit: int, offset: int
) -> Page[Change]:
    """Return changes, newest first."""
    where = (
        "from changes where recorded_at >= ?1 and recorded_at < ?2 and kind != 'setup'"
        " and (?3 is null or actor = ?3) and (?4 is null or kind = ?4)"
    )
    parameters = (since or 0, 2**62 if until is None else until, actor, kind)
    rows = db.execute(
        f"select id, seq, kind, actor, recorded_at, undone {where} order by recorded_at desc limit ?5 offset ?6",
        (*parameters, limit, offset),
    )
    items = []
    for number, seq, own_kind, who, recorded_at, undone in rows.fetchall():
        entities, touched = _touched(db, number)
        items.append(
            Change(
                id=ids.change_id(number),
                kind=own_kind,
                actor=who,
                recorded_at=from_micros(recorded_at),
                summary=summary(db, number),
                undone=undone,
                entities=entities,
                touched=touched,
                file=file_at(db, seq + 1) if own_kind == "import" else None,
                undoes=[ids.change_id(n) for n in db.column("select target from undos where change = ?", (number,))],
            )
        )
    return Page[Change](items=items, total=db.value(f"select count(*) {where}", parameters), offset=offset)


def numbered(db: Database, given: object) -> Change:
    """Return one change."""
    number = ids.number_of(given, "chg")
    at = db.value("select recorded_at from changes where id = ? and kind != 'setup'", (number,))
    if at is None:
        raise ids.missing("chg", ids.change_id(number))
    return listing(db, None, None, at, at + 1, 1, 0).items[0]


def actors(db: Database) -> Page[Actor]:
    """Return everyone who has written, the most recent first."""
    rows = db.execute(
        "select actor, count(*), max(recorded_at) from changes where kind != 'setup' group by 1 order by 3 desc"
    )
    items = [Actor(name=name, changes=count, last_at=from_micros(last)) for name, count, last in rows]
    return Page[Actor](items=items, total=len(items))


def by_actor(db: Database, actor: str, since: int | None, until: int | None) -> list[int]:
    """Return the changes to retract in order to take back all that an actor wrote in a period."""
    in_period = "actor = ?1 and recorded_at >= ?2 and recorded_at < ?3 and kind != 'setup'"
    # Retracting an undo of the period's own junk would bring that junk back.
    sql = (
        f"select id from changes where {in_period} and not undone and id not in"
        f" (select change from undos where target in (select id from changes where {in_period}))"
    )
    return db.column(sql, (actor, since or 0, 2**62 if until is None else until))


def last_before(db: Database, moment: int) -> int:
    """Return the number of the last change that was recorded at or before a moment."""
    return int(
        db.value("select id from changes where recorded_at <= ? order by recorded_at desc limit 1", (moment,)) or 0
    )
