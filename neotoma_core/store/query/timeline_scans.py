"""Plans a timeline as index range scans, each of which returns its items in order."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Literal, NamedTuple, TypedDict

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import checked_text
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import DAY, Moment, day_micros, from_micros, micros_of, to_micros
from neotoma_core.model.values.words import match_expression
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import changes
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query import occurrences
from neotoma_core.store.query.occurrences import Expansion
from neotoma_core.store.query.queries import reach
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.query.selection import Sql, joined
from neotoma_core.store.write import imports

_END = 2**62


class TimelineFilters(TypedDict, total=False):
    """What a timeline can be narrowed by. `hops` adds the entities linked to its entity; `text` searches entities."""

    hops: int
    entity_type: str | None
    kind: Literal["dated", "changed"] | None
    actor: str | None
    source: str | None
    text: str | None


class Scope(NamedTuple):
    """Which items a timeline has. Its range includes `since` and excludes `until`."""

    entities: list[int] | None
    entity_type: str | None
    kind: str | None
    clock: str
    since: int | None
    until: int | None
    actor: str | None
    source: str | None
    text: str | None
    subject: int = 0


def scope_of(
    reader: Reader, entity: str | None, since: Moment | None, until: Moment | None, clock: str, filters: TimelineFilters
) -> Scope:
    """Return the scope for a caller's arguments."""
    if unknown := filters.keys() - TimelineFilters.__annotations__.keys():
        raise NeotomaError(
            f"A timeline has no filter {min(unknown)}. Use {', '.join(TimelineFilters.__annotations__)}."
        )
    start, hops = None if entity is None else reader.live(entity), filters.get("hops")
    numbers = [start.n, *(reach(reader, start, hops) if hops else ())] if start else None
    first, last = (
        None if moment is None else micros_of(moment, reader.zone, what)
        for moment, what in ((since, "since"), (until, "until"))
    )
    narrowing = filters.get("actor"), filters.get("source"), filters.get("text")
    subject = start.n if start and not hops else 0
    return Scope(numbers, filters.get("entity_type"), filters.get("kind"), clock, first, last, *narrowing, subject)


class Scan(NamedTuple):
    """A range scan over one type's items, ordered by date, by instant or by position in the log."""

    type: str
    column: str
    is_dates: bool
    table: str
    where: Sql
    start: int
    end: int

    def between(self, start: int, end: int) -> Sql:
        """Return the `from` and `where` of this scan's items in a part of its range."""
        text = f"from {self.table} moments where {self.where.text} and {self.column} >= ? and {self.column} < ?"
        return Sql(text, (*self.where.parameters, max(start, self.start), min(end, self.end)))

    @property
    def whole(self) -> Sql:
        return self.between(self.start, self.end)

    def place(self, reader: Reader, moment: int) -> int:
        """Return the first value of the scanned column that is at or after a moment."""
        if self.column == "seq":
            after = changes.last_before(reader.db, moment - 1) + 1
            return int(reader.db.value("select seq from changes where id = ?", (after,)) or _END)
        if not self.is_dates:
            return moment
        day = from_micros(moment).astimezone(reader.zone).date()
        return day_micros(day) + (DAY if midnight(reader, day) < moment else 0)

    def day(self, reader: Reader, place: int) -> date:
        """Return the reader's day for a value of the scanned column."""
        if self.column == "seq":
            place = reader.db.value(
                "select recorded_at from log join changes on id = change where log.seq = ?", (place,)
            )
        return (from_micros(place) if self.is_dates else from_micros(place).astimezone(reader.zone)).date()


def midnight(reader: Reader, day: date) -> int:
    """Return the start of a day in the reader's zone."""
    return to_micros(datetime.combine(day, time(), reader.zone))


def horizon(reader: Reader, scope: Scope) -> date:
    """Return the day a year after the later of `since` and the last change, where endless events stop."""
    last = reader.db.value("select max(recorded_at) from changes")
    day = from_micros(max(last, scope.since or last)).astimezone(reader.zone).date()
    return date(min(day.year + 1, date.max.year), day.month, 1) + timedelta(days=day.day - 1) * (day.year < 9999)


def scans_of(reader: Reader, scope: Scope) -> tuple[list[Scan], Expansion]:
    """Return the scans of a timeline, and the expansion of its recurring events."""
    if scope.clock not in ("observed", "recorded"):
        raise NeotomaError(f'{quoted(str(scope.clock))} is not a clock. Use "observed" or "recorded".')
    if scope.since is not None and scope.until is not None and scope.until < scope.since:
        raise NeotomaError("The range ends before it starts. Swap since and until.")
    tests, table = list(_tests(reader, scope)), "moments"
    if (entities := _entities(reader, scope)) is not None:
        # The rows of a few entities are found once, by entity, instead of by walking all of time.
        table = "temp.chosen_moments"
        reader.db.execute(f"create table if not exists {table} as select * from moments where 0")
        reader.db.execute("create index if not exists temp.chosen_at on chosen_moments (type, all_day, at)")
        reader.db.execute("create index if not exists temp.chosen_seq on chosen_moments (type, seq)")
        reader.db.execute(f"delete from {table}")
        reader.db.execute(f"insert into {table} select * from moments where {entities.text}", entities.parameters)
    wanted = None if scope.entity_type is None else reader.lens(scope.entity_type).type
    scales = [("seq", None)] if scope.clock == "recorded" else [("at", True), ("at", False)]
    scans = []
    for slot, name in reader.db.execute("select id, type from slots where role = ?", (Role.TYPE,)).fetchall():
        for column, is_dates in scales if wanted in (None, name) else ():
            own = Sql(f"type = {slot}" + ("" if is_dates is None else f" and all_day = {int(is_dates)}"))
            scan = Scan(name, column, bool(is_dates), table, joined(" and ", [own, *tests]), -_END, _END)
            start = -_END if scope.since is None else scan.place(reader, scope.since)
            scans.append(
                scan._replace(start=start, end=_END if scope.until is None else scan.place(reader, scope.until))
            )
    events = {scan.is_dates: scan for scan in scans if scan.type == occurrences.EVENT}
    if events and scope.clock == "observed" and scope.kind != "changed" and occurrences.any_recurring(reader):
        return _with_occurrences(reader, scope, scans, events, joined(" and ", [Sql("1"), *tests]))
    return scans, Expansion()


def _with_occurrences(
    reader: Reader, scope: Scope, scans: list[Scan], events: dict[bool, Scan], where: Sql
) -> tuple[list[Scan], Expansion]:
    """Give the occurrences of recurring events two scans of their own, beside those of the other events."""
    stop = midnight(reader, horizon(reader, scope)) if scope.until is None else scope.until
    windows = {is_dates: (scan.start, scan.end, scan.place(reader, stop)) for is_dates, scan in events.items()}
    expansion = occurrences.expand(reader, events[True].table, where, windows, is_open=scope.until is None)
    shared = [scan for scan in scans if scan.type != occurrences.EVENT]
    for scan in events.values():
        shared.append(scan._replace(where=joined(" and ", [scan.where, occurrences.NOT_EXPANDED])))
        shared.append(scan._replace(table=occurrences.TABLE))
    return shared, expansion


def _tests(reader: Reader, scope: Scope) -> Iterable[Sql]:
    if scope.kind not in (None, "dated", "changed"):
        raise NeotomaError(f'{quoted(str(scope.kind))} is not a kind of timeline item. Use "dated" or "changed".')
    if scope.kind:
        yield Sql("field = ''" if scope.kind == "changed" else "field != ''")
    elif scope.clock == "recorded":  # A record's dates were learnt with it, and are on its line.
        yield Sql("field = ''")
    elif not scope.subject:  # A payment happened on its date, whenever it was added. Only its own page tells both.
        yield Sql("not has_own_date")
    if scope.source is not None:
        yield Sql("+seq between ? and ?", changes.span(reader.db, imports.source_entry(reader.db, scope.source).change))
    if scope.actor is not None:
        own = "(select id from changes where actor = ?)"
        yield Sql(
            f"(select change from log where log.seq = moments.seq) in {own}", (checked_text(scope.actor, "An actor"),)
        )


def _entities(reader: Reader, scope: Scope) -> Sql | None:
    tests = [] if scope.entities is None else [Sql(f"entity in {IN_LIST}", (listed(scope.entities),))]
    if scope.text is not None and checked_text(scope.text, "A search").strip():
        words = match_expression(scope.text)
        tests.append(Sql("entity in (select rowid from words where words match ?)", (words,)) if words else Sql("0"))
    return joined(" and ", tests) if tests else None
