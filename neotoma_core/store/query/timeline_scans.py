"""Plans a timeline as index range scans, each of which returns its items in order."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Literal, NamedTuple, TypedDict

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import checked_text
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import Moment, from_micros, micros_of
from neotoma_core.model.values.words import match_expression
from neotoma_core.store.agenda.implied import implied
from neotoma_core.store.agenda.period import END, Bounds, Run, day_at, first_place, midnight
from neotoma_core.store.agenda.series import EVENT, Expansion
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import changes
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.queries import reach
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.query.selection import Sql, joined
from neotoma_core.store.write import imports

_NOT_REPLACED = Sql("not exists (select 1 from temp.replaced where number = entity and name = field)")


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
            return int(reader.db.value("select seq from changes where id = ?", (after,)) or END)
        return first_place(reader, moment, all_day=self.is_dates)

    def day(self, reader: Reader, place: int) -> date:
        """Return the reader's day for a value of the scanned column."""
        if self.column == "seq":
            place = reader.db.value(
                "select recorded_at from log join changes on id = change where log.seq = ?", (place,)
            )
        return day_at(reader, place, all_day=self.is_dates)


def horizon(reader: Reader, scope: Scope) -> date:
    """Return the day a year after the later of `since` and the last change, where endless events stop."""
    last = reader.db.value("select max(recorded_at) from changes")
    day = from_micros(max(last, scope.since or last)).astimezone(reader.zone).date()
    return date(min(day.year + 1, date.max.year), day.month, 1) + timedelta(days=day.day - 1) * (day.year < 9999)


def scans_of(reader: Reader, scope: Scope) -> tuple[list[Scan], Expansion]:
    """Return the scans of a timeline, and its dates that have no rows to scan."""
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
        with reader.db.memo.kept():
            reader.db.execute(f"delete from {table}")
            reader.db.execute(f"insert into {table} select * from moments where {entities.text}", entities.parameters)
    wanted = None if scope.entity_type is None else reader.lens(scope.entity_type).type
    scales = [("seq", None)] if scope.clock == "recorded" else [("at", True), ("at", False)]
    scans = []
    among = "" if entities is None else f" and id in (select type from {table})"
    for slot, name in reader.db.execute(f"select id, type from slots where role = {Role.TYPE}{among}").fetchall():
        for column, is_dates in scales if wanted in (None, name) else ():
            own = Sql(f"type = {slot}" + ("" if is_dates is None else f" and all_day = {int(is_dates)}"))
            scan = Scan(name, column, bool(is_dates), table, joined(" and ", [own, *tests]), -END, END)
            start = -END if scope.since is None else scan.place(reader, scope.since)
            scans.append(
                scan._replace(start=start, end=END if scope.until is None else scan.place(reader, scope.until))
            )
    if scope.clock != "observed" or scope.kind == "changed":
        return scans, Expansion()
    expansion = _implied(reader, scope, wanted, entities)
    if numbers := {*expansion.series, *expansion.edited}:
        reader.db.execute("create table if not exists temp.replaced (number integer, name text, unique (number, name))")
        reader.db.execute("delete from temp.replaced")
        rows = [(n, name) for n in numbers for name in ("start", "end") if expansion.replaces(n, name)]
        reader.db.insert("temp.replaced", rows)
        scans = [
            scan._replace(where=joined(" and ", [scan.where, _NOT_REPLACED])) if scan.type == EVENT else scan
            for scan in scans
        ]
    return scans, expansion


def _implied(reader: Reader, scope: Scope, entity_type: str | None, entities: Sql | None) -> Expansion:
    """Return the dates without rows that pass a timeline's filters."""
    since, until = -END if scope.since is None else scope.since, END if scope.until is None else scope.until
    bounds = Bounds(since, until, midnight(reader, horizon(reader, scope)) if scope.until is None else until)
    among = None if entities is None else set(reader.db.numbers("select distinct entity from temp.chosen_moments"))
    found = implied(reader, bounds, None if entity_type is None else [entity_type], among)
    if scope.actor is not None or scope.source is not None:
        tests = joined(" and ", _tests(reader, scope))
        sql = f"select 1 from (select ? as seq, ? as field, 0 as has_own_date) moments where {tests.text}"

        def passes(run: Run) -> bool:
            seq = stated_at(reader.entities.candidate(run.entity), run.field)
            return bool(reader.db.value(sql, (seq, run.field, *tests.parameters)))

        found.runs = list(filter(passes, found.runs))
    # An event that is shown by its end needs no item to say that it was going on.
    ending = "select 1 from moments where entity = ? and field = 'end' and at < ?"
    found.runs = [
        run
        for run in found.runs
        if run.began is None
        or found.replaces(run.entity, "end")
        or not reader.db.value(ending, (run.entity, first_place(reader, until, all_day=run.all_day)))
    ]
    return found


def stated_at(entity: Tracked, name: str) -> int:
    """Return the position of the entry that gave a field or a preserved value, or else of the entity's first."""
    claim = entity.snapshot.origins.get(name) or entity.snapshot.preserved_origins.get(name)
    return claim.seq if claim else entity.n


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
