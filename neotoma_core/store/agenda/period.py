"""A period on the two scales of the time index, and dates that fall in it without having a row there."""

from datetime import date, datetime, time
from typing import NamedTuple

from neotoma_core.model.values.times import DAY, day_micros, from_micros, to_instant, to_micros
from neotoma_core.store.query.reader import Reader

END = 2**62


class Run(NamedTuple):
    """Places in time of one field of an entity, in order: instants, or dates as their midnights in UTC.

    For what began before a period and lasts into it, the one place is the period's start and `began` the real one.
    """

    entity: int
    type: str
    field: str
    all_day: bool
    places: list[int]
    began: int | None = None


def midnight(reader: Reader, day: date) -> int:
    """Return the start of a day in the reader's zone."""
    return to_micros(datetime.combine(day, time(), reader.zone))


def day_at(reader: Reader, place: int, *, all_day: bool) -> date:
    """Return the reader's day for a place."""
    return (from_micros(place) if all_day else from_micros(place).astimezone(reader.zone)).date()


def first_place(reader: Reader, instant: int, *, all_day: bool) -> int:
    """Return the first place that is at or after an instant. A date counts from the start of the reader's day."""
    if not all_day or abs(instant) == END:
        return instant
    day = day_at(reader, instant, all_day=False)
    return day_micros(day) + (DAY if midnight(reader, day) < instant else 0)


def place_of(reader: Reader, moment: date) -> tuple[int, bool]:
    """Return the place of a date or a time, and whether it is a whole day."""
    if isinstance(moment, datetime):
        return to_micros(to_instant(moment, reader.zone)), False
    return day_micros(moment), True


class Bounds(NamedTuple):
    """The places from `since` to just before `until`. Endless series stop at the `horizon`."""

    since: int
    until: int
    horizon: int

    def on_scale(self, reader: Reader, *, all_day: bool) -> "Bounds":
        """Return these instants as places of dates, or as they are."""
        return Bounds(*(first_place(reader, one, all_day=all_day) for one in self))
