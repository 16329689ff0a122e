"""The timeline: dated fields and changes, along either clock."""

import heapq
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import islice
from typing import Literal, NamedTuple, get_args

from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import CLAIMS
from neotoma_core.model.snapshot import NOTHING, Turn, name_of
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import from_micros, instant_text
from neotoma_core.results import Activity, Attribution, Page, Timeline, TimelineItem
from neotoma_core.results.entities.provenance import field_changes
from neotoma_core.store.agenda.occurrences import closed_among
from neotoma_core.store.agenda.period import Run, day_at, first_place, midnight
from neotoma_core.store.agenda.series import Expansion
from neotoma_core.store.log.past import Past, entries_at
from neotoma_core.store.query.provenance import attribution
from neotoma_core.store.query.reader import Reader, Window, refs_in
from neotoma_core.store.query.timeline_scans import Scope, horizon, scans_of, stated_at

Period = Literal["day", "week", "month", "year"]


class _Moment(NamedTuple):
    order: int
    seq: int
    entity: int
    field: str
    at: int
    all_day: bool
    is_implied: bool = False
    began: int | None = None


def timeline(reader: Reader, scope: Scope, newest_first: bool, window: Window) -> Timeline:
    """Return a page of the timeline."""
    db, direction = reader.db, " desc" if newest_first else ""
    scans, expansion = scans_of(reader, scope)
    total = sum(len(run.places) for run in expansion.runs)
    parts: list[Iterable[_Moment]] = [_moments(reader, run, newest_first) for run in expansion.runs]
    for scan in scans:
        sql, parameters = scan.whole
        if count := db.value(f"select count(*) {sql}", parameters):
            total += count
            order = ", ".join(name + direction for name in dict.fromkeys((scan.column, "seq", "entity", "field", "at")))
            rows = db.execute(
                f"select {scan.column}, seq, entity, field, at, all_day {sql} order by {order} limit ?",
                (*parameters, window.offset + window.limit),
            )
            # A date takes its place among instants at the start of the reader's day.
            parts.append(
                [_Moment(midnight(reader, scan.day(reader, n)) if scan.is_dates else n, *rest) for n, *rest in rows]
            )
    merged = heapq.merge(*parts, key=lambda one: one[:5], reverse=newest_first)
    moments = list(islice(merged, window.offset, window.offset + window.limit))
    turns = _turns(reader, moments)
    items, targets = [], []
    for moment in moments:
        turn, lens = turns.get((moment.entity, moment.seq)), reader.entities.candidate(moment.entity).lens
        items.append(_item(reader, moment, turn, scope.clock, expansion))
        targets += refs_in(turn.before.fields, lens) + refs_in(turn.after.fields, lens) if turn else []
    return Timeline(
        items=items,
        total=total,
        offset=window.offset,
        names=reader.names(targets),
        repeats_until=horizon(reader, scope) if expansion.is_cut else None,
        warnings=expansion.warnings,
    )


def _moments(reader: Reader, run: Run, newest_first: bool) -> Iterator[_Moment]:
    for place in reversed(run.places) if newest_first else run.places:
        order = midnight(reader, from_micros(place).date()) if run.all_day else place
        yield _Moment(order, run.entity, run.entity, run.field, place, run.all_day, True, run.began)


def _turns(reader: Reader, moments: list[_Moment]) -> dict[tuple[int, int], Turn]:
    """Replay the entities of some changed items as far as is needed to tell what each changed."""
    wanted: dict[int, set[int]] = {}
    for moment in moments:
        if not moment.field:
            wanted.setdefault(moment.entity, set()).add(moment.seq)
    past, turns = Past(reader.db), {}
    for number, seqs in wanted.items():
        entity = reader.entities.candidate(number)
        chosen = (turn for turn in past.story(entity.id, entity.lens) if turn.entry.seq in seqs)
        turns.update({(number, turn.entry.seq): turn for turn in islice(chosen, len(seqs))})
    return turns


def _item(reader: Reader, moment: _Moment, turn: Turn | None, clock: str, expansion: Expansion) -> TimelineItem:
    entity = reader.entities.candidate(moment.entity)
    seq = stated_at(entity, moment.field) if moment.is_implied else moment.seq
    entry = turn.entry if turn else entries_at(reader.db, "(?)", (seq,))[0]
    observation = Attribution(**attribution(reader.db, entry))
    start = moment.at if moment.began is None else moment.began
    if clock == "recorded":
        at, day = instant_text(observation.recorded_at), observation.recorded_at.astimezone(reader.zone).date()
    else:
        at, day = _written(moment.at, moment.all_day), day_at(reader, moment.at, all_day=moment.all_day)
    return TimelineItem(
        kind="dated" if moment.field else "changed",
        at=at,
        day=day,
        entity_id=entity.id,
        entity_type=entity.lens.type,
        entity_name=entity.name,
        field=moment.field or None,
        value=_written(start, moment.all_day) if moment.field else None,
        created=bool(turn and not moment.field and turn.before is NOTHING and entry.kind in CLAIMS),
        changes=field_changes(turn.before, turn.after, turn.changed) if turn and not moment.field else [],
        observation=observation,
        merged_name=name_of(turn.after, entity.lens) if turn and entry.entity != entity.id else None,
        end=expansion.end_of(entity, start) if moment.field == "start" else None,
        ongoing=moment.began is not None,
        cancelled=bool(moment.field and closed_among(reader, entity.lens.type, [entity.n]).get(entity.n)),
    )


def _written(place: int, all_day: bool) -> str:
    return from_micros(place).date().isoformat() if all_day else instant_text(from_micros(place))


def activity(reader: Reader, scope: Scope, period: Period) -> Page[Activity]:
    """Count a timeline's items by period and type."""
    if period not in get_args(Period):
        raise NeotomaError(f"{quoted(str(period))} is not a period. Use day, week, month or year.")
    db = reader.db
    counts: Counter[tuple[date, str]] = Counter()
    scans, expansion = scans_of(reader, scope)
    counts += _counted(reader, expansion.runs, period)
    for scan in scans:
        # One count of an index range for each period that has items, so no item is ever read.
        start = scan.start
        while True:
            sql, parameters = scan.between(start, scan.end)
            if (first := db.value(f"select min({scan.column}) {sql}", parameters)) is None:
                break
            day, following = _period_around(scan.day(reader, first), period)
            start = max(first + 1, scan.place(reader, midnight(reader, following))) if following else scan.end
            sql, parameters = scan.between(first, start)
            counts[day, scan.type] += db.value(f"select count(*) {sql}", parameters)
    items = [Activity(day=day, type=name, count=count) for (day, name), count in sorted(counts.items())]
    return Page[Activity](items=items, total=len(items))


def _counted(reader: Reader, runs: list[Run], period: Period) -> Counter[tuple[date, str]]:
    """Count the dates without rows by period and type."""
    counts: Counter[tuple[date, str]] = Counter()
    scales: dict[tuple[str, bool], list[int]] = {}
    for run in runs:
        scales.setdefault((run.type, run.all_day), []).extend(run.places)
    for (name, all_day), places in scales.items():
        places.sort()
        done = 0
        while done < len(places):
            day, following = _period_around(day_at(reader, places[done], all_day=all_day), period)
            stop = first_place(reader, midnight(reader, following), all_day=all_day) if following else places[-1] + 1
            done, before = bisect_left(places, stop, done + 1), done
            counts[day, name] += done - before
    return counts


def _period_around(day: date, period: Period) -> tuple[date, date | None]:
    """Return the first day of a day's period, and that of the next unless the calendar ends there."""
    if period in ("day", "week"):
        start = date.fromordinal(day.toordinal() - (day.weekday() if period == "week" else 0))
    else:
        start = day.replace(day=1, month=1 if period == "year" else day.month)
    if start.year == date.max.year:
        return start, None
    later = start + timedelta(days={"day": 1, "week": 7, "month": 31, "year": 366}[period])
    return start, later if period in ("day", "week") else later.replace(day=1)
