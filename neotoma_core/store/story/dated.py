"""Many entities, each with its type and its one date, in a temporary table that pages them newest first."""

from collections.abc import Collection, Iterable
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from neotoma_core.model.history import stamp_of
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.times import from_micros, to_micros
from neotoma_core.results import Entity
from neotoma_core.store.agenda.period import midnight
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import chain
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.reader import Reader, Window
from neotoma_core.store.story.as_of import AsOf


class Row(NamedTuple):
    """An entity's date as an instant: an all-day one is its start. Without a field, it is the first observation's."""

    entity: int
    type: str
    at: int
    all_day: bool
    field: str


def date_field(lens: Lens) -> str | None:
    """Return the field that dates a type's entities: when they happened, or else a date such as when they are due."""
    return lens.happens_on or next((one.name for one in lens.dated if not one.list and one.name != "birthday"), None)


def row_at(reader: Reader, entity: Tracked, field: str, moment: date) -> Row:
    """Return an entity's row for a date or an instant."""
    is_instant = isinstance(moment, datetime)
    at = to_micros(moment) if isinstance(moment, datetime) else midnight(reader, moment)
    return Row(entity.n, entity.lens.type, at, not is_instant, field)


class Dated:
    """Some entities in order of time. A connection holds one such set, until the next is made."""

    def __init__(self, as_of: AsOf, numbers: Collection[int]) -> None:
        self._reader, self._db = as_of.reader, as_of.reader.db
        self._db.execute("create table if not exists temp.dated (entity integer primary key, type, at, all_day, field)")
        self._db.execute("delete from temp.dated")
        self.add(as_of, numbers)

    def add(self, as_of: AsOf, numbers: Collection[int]) -> None:
        """Add entities."""
        reader = self._reader
        day_start = cache(lambda at: midnight(reader, from_micros(at).date()))
        self._db.connection.create_function("local_midnight", 1, day_start)
        types = self._db.execute("select id, type from slots where role = ?", (Role.TYPE,)).fetchall()
        fields = {name: date_field(reader.catalog.lens(name)) for _, name in types}
        left = set(numbers) - as_of.replayed.keys()
        self._db.execute("create table if not exists temp.date_fields (slot integer primary key, name, dated_by)")
        self._db.many(
            "replace into temp.date_fields values (?, ?, ?)", [(slot, name, fields[name]) for slot, name in types]
        )
        wanted = f"from moments cross join temp.date_fields on slot = type where entity in {IN_LIST}"
        added = self._db.execute(
            "replace into temp.dated select entity, name, iif(all_day, local_midnight(at), at), all_day, field"
            f" {wanted} and field = dated_by",
            (listed(left),),
        )
        if added.rowcount < len(left):
            left.difference_update(self._db.numbers("select entity from temp.dated"))
            sql = f"replace into temp.dated select entity, name, min(at), 0, '' {wanted} and field = '' group by entity"
            self._db.execute(sql, (listed(left),))
        self.put(self._row(as_of.replayed[number]) for number in as_of.replayed.keys() & numbers)

    def _row(self, entity: Tracked) -> Row:
        field, snapshot = date_field(entity.lens) or "", entity.snapshot
        if value := snapshot.fields.get(field):
            moment = datetime.fromisoformat(value) if "T" in value else date.fromisoformat(value)
            return row_at(self._reader, entity, field, moment)
        return Row(entity.n, entity.lens.type, min(_stamps(entity), default=(entity.state.latest,))[0], False, "")

    def put(self, rows: Iterable[Row]) -> None:
        """Add rows, or move entities to other dates."""
        self._db.many("replace into temp.dated values (?, ?, ?, ?, ?)", list(rows))

    def drop(self, numbers: Collection[int]) -> None:
        """Take entities out."""
        self._db.execute(f"delete from temp.dated where entity in {IN_LIST}", (listed(numbers),))

    def by_type(self) -> dict[str, set[int]]:
        """Return the entities of each type."""
        types = self._db.column("select distinct type from temp.dated")
        sql = "select entity from temp.dated where type = ?"
        return {name: set(self._db.numbers(sql, (name,))) for name in sorted(types)}

    def after(self, moment: int, entity_type: str) -> set[int]:
        """Return the entities of a type whose own date is after a moment."""
        sql = "select entity from temp.dated where type = ? and at > ? and field != ''"
        return set(self._db.numbers(sql, (entity_type, moment)))

    def page(self, numbers: Collection[int] | None, window: Window, *, soonest_first: bool = False) -> list[Row]:
        """Return a page of some of the entities, or of all. Put soonest first, those without a date go last."""
        order = "field = '', at, entity" if soonest_first else "at desc, entity desc"
        where, key = ("", ()) if numbers is None else (f"where entity in {IN_LIST}", (listed(numbers),))
        sql = f"select * from temp.dated {where} order by {order} limit ? offset ?"
        return [Row(*row) for row in self._db.execute(sql, (*key, *window))]

    def around(self, numbers: Collection[int], moment: int) -> list[Row]:
        """Return, of some entities with dates of their own, the last up to a moment and the first after it."""
        sql = f"select *, {{}}(at) from temp.dated where entity in {IN_LIST} and field != '' and at {{}} ?"
        key = (listed(numbers), moment)
        rows = (self._db.execute(sql.format(*side), key).fetchone() for side in (("max", "<="), ("min", ">")))
        return [Row(*row) for *row, nearest in rows if nearest is not None]


def _stamps(entity: Tracked) -> list[tuple[int, int]]:
    return [
        *map(stamp_of, entity.snapshot.origins.values()),
        *map(stamp_of, entity.snapshot.preserved_origins.values()),
    ]


def described(reader: Reader, entity: Tracked) -> Entity:
    """Return an entity, in whatever state it is held, as a result."""
    return Entity(**reader.described(entity.id, entity.lens, entity.state))


def file_format(reader: Reader, entity: Tracked) -> str | None:
    """Return the format of the file that gave an entity its first standing value, if a file did."""
    stamps = _stamps(entity)
    source = chain.payload_at(reader.db, min(stamps)[1]).get("source") if stamps else None
    return chain.payload_at(reader.db, source).get("format") if source else None
