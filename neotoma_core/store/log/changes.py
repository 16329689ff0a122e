"""Lists changes, and says in a sentence what each one did."""

from typing import NamedTuple

from neotoma_core.model import ids
from neotoma_core.model.entries import Kind
from neotoma_core.model.entries.agents import HOLD
from neotoma_core.model.entries.filing import FilingRule
from neotoma_core.model.reducer import reduce
from neotoma_core.model.snapshot import name_of, snapshot_of
from neotoma_core.model.uploads import shown_path
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Actor, Change, Mention, Page, SourceFile
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import blobs, catalog, chain
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.tables import EXISTS

_SHOWN = 5

_FIRST_SOURCE = "select min(seq) from sources where seq > ?"


def span(db: Database, number: int) -> tuple[int, int]:
    """Return the positions of the first and the last entry of a change, after its header."""
    first, *following = db.column("select seq from changes where id >= ? order by id limit 2", (number,))
    return first + 1, following[0] - 1 if following else chain.head(db)


class _Context(NamedTuple):
    """Answers the questions of an entry that describes its change."""

    db: Database
    number: int

    def how_many(self, kind: type[Kind]) -> int:
        """Return how many entries of a kind the change has."""
        sql = "select count(*) from log where kind = ? and seq between ? and ?"
        return int(self.db.value(sql, (kind.NAME, *span(self.db, self.number))))

    def name(self, entity_id: str, *, before: bool = False) -> str:
        """Return an entity's name now, or before the change. One of which nothing is left goes by its undone name."""
        db, survivor = self.db, "(select coalesce(survivor, id) from entities where id = ?)"
        name = db.value(f"select name from entities where {EXISTS} and id = {survivor}", (entity_id,))
        if name is None or before:
            lens = catalog.current(db).lens(db.value("select written_type from entities where id = ?", (entity_id,)))
            entries = Past(db, self.number - 1).entries(entity_id, lens) if before else Past(db).written_to([entity_id])
            name = name_of(snapshot_of(reduce(entries, lens), lens), lens)
        return quoted(name)

    def summary_of(self, change: int) -> str | None:
        """Return another change's summary, unless it is an undo."""
        is_undo = self.db.value("select kind = 'undo' from changes where id = ?", (change,))
        return None if is_undo else summary(self.db, change)


def summary(db: Database, number: int) -> str:
    """Say what a change did, in the words of the first of its entries that has any."""
    (first, last), context = span(db, number), _Context(db, number)
    header, *opening = (entry.typed for entry in chain.entries(db, first - 1, min(last, first + 19)))
    if said := header.describe(context):
        return said
    if any(entry.erased for entry in opening) and header.payload["kind"] not in ("approve", "suggest"):
        return "Wrote about an entity that has been erased"
    if header.payload["kind"] == "filing":  # The rule comes after the target that was stored for it.
        opening.sort(key=lambda entry: not isinstance(entry, FilingRule))
    return next(filter(None, (entry.describe(context) for entry in opening)), "Stored 1 record")


def described(db: Database, entry: Kind) -> str:
    """Say what one entry did."""
    return entry.describe(_Context(db, entry.in_change))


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
    own = {"id": f"src_{seq}", "name": shown_path(payload["name"]), "has_bytes": blobs.is_kept(db, payload["hash"])}
    return SourceFile.model_validate(payload | about | own)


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
        f"select id, type, name from entities where id in {written} and +{EXISTS} order by n", (first, last)
    )
    return [Mention(id=entity_id, type=kind, name=name) for entity_id, kind, name in rows.fetchmany(_SHOWN)], total


def _listed(db: Database) -> str:
    """Return the condition on the changes that are listed. Only the owner sees those that hold a write."""
    return f"kind not in ('setup', '{HOLD}')" if db.screen else "kind != 'setup'"


def approved_in(db: Database, number: int) -> dict[int, int]:
    """Return the changes that made the held writes which a change approved, by the position of each one's verdict."""
    found, (first, last) = {}, span(db, number)
    sql = "select id, json_extract(body, '$.decision') from changes join payloads using (seq) where id > ? order by id"
    for change, decision in db.execute(sql, (number,)):
        if not first <= (decision or 0) <= last:
            break
        found[decision] = change
    return found


def listing(
    db: Database, actor: str | None, kind: str | None, since: int | None, until: int | None, limit: int, offset: int
) -> Page[Change]:
    """Return changes, newest first."""
    where = (
        f"from changes where recorded_at >= ?1 and recorded_at < ?2 and {_listed(db)}"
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
                file=file_at(db, db.value(_FIRST_SOURCE, (seq,))) if own_kind == "import" else None,
                undoes=[ids.change_id(n) for n in db.column("select target from undos where change = ?", (number,))],
            )
        )
    return Page[Change](items=items, total=db.value(f"select count(*) {where}", parameters), offset=offset)


def numbered(db: Database, given: object) -> Change:
    """Return one change."""
    number = ids.number_of(given, "chg")
    at = db.value(f"select recorded_at from changes where id = ? and {_listed(db)}", (number,))
    if at is None:
        raise ids.missing("chg", ids.change_id(number))
    return listing(db, None, None, at, at + 1, 1, 0).items[0]


def actors(db: Database) -> Page[Actor]:
    """Return everyone who has written, the most recent first."""
    rows = db.execute(
        f"select actor, count(*), max(recorded_at) from changes where {_listed(db)} group by 1 order by 3 desc"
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
