"""The dates in a period that the time index has no row for: series, birthdays, preserved dates and long events."""

from calendar import isleap
from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta

from neotoma_core.model.values.date_roles import SHORT_SPAN_DAYS
from neotoma_core.model.values.times import DAY
from neotoma_core.store.agenda import series
from neotoma_core.store.agenda.date_keys import DateKey, date_keys, dates_near, dates_of, spans
from neotoma_core.store.agenda.period import END, Bounds, Run, day_at, midnight, place_of
from neotoma_core.store.agenda.series import EVENT, Expansion
from neotoma_core.store.query.reader import Reader

BIRTHDAYS_WITHIN = 5 * 366 * DAY
"""In a longer period, birthdays would bury all else, and only the day of birth is shown."""


def implied(reader: Reader, bounds: Bounds, types: Collection[str] | None, among: Collection[int] | None) -> Expansion:
    """Return what falls in a period beside the index's rows. Birthdays and preserved dates need both its ends."""
    scales = {all_day: bounds.on_scale(reader, all_day=all_day) for all_day in (True, False)}
    result = series.expand(reader, scales, among) if types is None or EVENT in types else Expansion()
    if bounds.since == -END or bounds.since >= bounds.until:
        return result
    keys, first = date_keys(reader, types), day_at(reader, bounds.since, all_day=False)
    for start, end in spans(keys).values():
        ongoing = _ongoing(reader, start, end, first, scales, among)
        result.runs += (one for one in ongoing if one.entity not in result.series)
    if bounds.until == END:
        return result
    last = day_at(reader, bounds.until, all_day=False)
    for key in keys:
        repeats = key.meaning == "yearly" and bounds.until - bounds.since <= BIRTHDAYS_WITHIN
        if key.is_field and not repeats:
            continue
        for number, stored in dates_near(reader, key, first, last, among):
            moments = [*([] if key.is_field else [stored]), *(_anniversaries(stored, first, last) if repeats else ())]
            for place, all_day in (place_of(reader, moment) for moment in moments):
                if scales[all_day].since <= place < scales[all_day].until:
                    result.runs.append(Run(number, key.type, key.name, all_day, [place]))
    return result


def _anniversaries(born: date, first: date, last: date) -> Iterator[date]:
    for year in range(max(first.year, born.year + 1), last.year + 1):
        is_missing = (born.month, born.day) == (2, 29) and not isleap(year)
        yield date(year, born.month, born.day - is_missing)


def last_day(reader: Reader, entity_type: str, first: date, end: date) -> date | None:
    """Return the last day of what lasts from a day to an end, or None if that is a term, such as a policy's year."""
    place, all_day = place_of(reader, end)
    # What ends at midnight is not on the day that begins then.
    last = max(first, day_at(reader, place - (not all_day), all_day=all_day))
    return last if entity_type == EVENT or (last - first).days <= SHORT_SPAN_DAYS else None


def _ongoing(
    reader: Reader, start: DateKey, end: DateKey, first: date, scales: dict[bool, Bounds], among: Collection[int] | None
) -> Iterator[Run]:
    """Yield what began before a period and lasts into it."""
    reach = (date.max - first).days if start.type == EVENT else min(SHORT_SPAN_DAYS + 1, (date.max - first).days)
    ends = dict(dates_near(reader, end, first, first + timedelta(days=reach), among))
    for number, began in dates_of(reader, start, ends):
        place, all_day = place_of(reader, began)
        since, until, _ = scales[all_day]
        if not place < since < until:
            continue
        today, stop = day_at(reader, since, all_day=all_day), ends[number]
        last = last_day(reader, start.type, day_at(reader, place, all_day=all_day), stop)
        is_over = isinstance(stop, datetime) and place_of(reader, stop)[0] <= (
            midnight(reader, today) if all_day else since
        )
        if last and last >= today and not is_over:
            yield Run(number, start.type, start.name, all_day, [since], place)
