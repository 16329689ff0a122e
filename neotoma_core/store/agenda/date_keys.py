"""The keys under which each type holds dates, as fields or as preserved values, and the dates under them."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from neotoma_core.model.values.date_roles import DateMeaning, meaning_of, span_keys
from neotoma_core.model.values.times import Unreadable, date_order, read_moment
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.reader import Reader

LEAP_YEAR = 4
"""The year given to a birthday that has none."""

_CHAT = ("message", "conversation")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_NO_YEAR = re.compile(r"--(\d\d)-?(\d\d)")
_SAMPLE = 3


class DateKey(NamedTuple):
    """A date field, or a preserved key that may hold dates."""

    type: str
    name: str
    slot: int
    is_field: bool
    meaning: DateMeaning


def date_keys(reader: Reader, types: Collection[str] | None) -> list[DateKey]:
    """Return the keys of some types, or of all, without an export's bookkeeping among the preserved ones."""
    keys = []
    sql = "select id, type, role, name from slots where role in (?, ?) order by type, name, role"
    for slot, entity_type, role, name in reader.db.execute(sql, (Role.FIELD, Role.PRESERVED)).fetchall():
        if entity_type in _CHAT or (types is not None and entity_type not in types):
            continue
        lens, meaning = reader.catalog.lens(entity_type), meaning_of(name)
        if role == Role.FIELD:
            is_dated = lens.fields.get(name) in lens.dated
        elif lens.field(name):  # What a field could not read is no date, except a birthday without its year.
            is_dated = meaning == "yearly"
        else:  # Beside a payment's own date, the bank's other dates for it say nothing new.
            is_dated = meaning in ("ends", "yearly") if lens.happens_on else meaning != "bookkeeping"
        if is_dated:
            keys.append(DateKey(entity_type, name, slot, role == Role.FIELD, meaning))
    return keys


def spans(keys: Iterable[DateKey]) -> dict[str, tuple[DateKey, DateKey]]:
    """Return the start and the end of each type that has both."""
    by_type: dict[str, dict[str, DateKey]] = {}
    for key in keys:
        by_type.setdefault(key.type, {})[key.name] = key
    pairs = ((held, span_keys(held)) for held in by_type.values())
    return {held[pair[0]].type: (held[pair[0]], held[pair[1]]) for held, pair in pairs if pair}


def dates_of(reader: Reader, key: DateKey, numbers: Collection[int]) -> list[tuple[int, date]]:
    """Return the dates of some entities under a key."""
    sql = f"select entity, value from vals where entity in {IN_LIST} and slot = ?"
    return _read(reader, key, reader.db.execute(sql, (listed(numbers), key.slot)))


def dates_near(
    reader: Reader, key: DateKey, first: date, last: date, among: Collection[int] | None
) -> list[tuple[int, date]]:
    """Return the dates under a key that lie in some days, and perhaps others."""
    if among is not None:
        return dates_of(reader, key, among)
    sql = "select entity, value from vals where slot = ?"
    if not key.is_field and (key.meaning == "yearly" or _is_spelt_otherwise(reader, key)):
        return _read(reader, key, reader.db.execute(sql, (key.slot,)))
    if key.meaning == "yearly":
        days = range(first.toordinal(), last.toordinal() + 1)[:366]
        months = {date.fromordinal(n).month for n in days}
        months_only = f"{sql} and substr(value, 6, 2) in {IN_LIST}"
        return _read(reader, key, reader.db.execute(months_only, (key.slot, listed(f"{n:02}" for n in months))))
    # A day either side covers the offset of any zone.
    edges = max(first.toordinal() - 1, 1), min(last.toordinal() + 1, date.max.toordinal())
    low, high = map(date.fromordinal, edges)
    return _read(reader, key, reader.db.execute(f"{sql} and value between ? and ?", (key.slot, str(low), f"{high}~")))


def _is_spelt_otherwise(reader: Reader, key: DateKey) -> bool:
    """Tell whether a key holds dates that do not sort, such as `14 Dec 2026`, going by its first and last values."""
    sql = f"select value from vals where slot = ? order by value {{}} limit {_SAMPLE}"
    values = (value for order in ("asc", "desc") for value in reader.db.column(sql.format(order), (key.slot,)))
    return any(not _ISO.match(value) and _moment(key, value, day_first=True) for value in values)


def _read(reader: Reader, key: DateKey, rows: Iterable[tuple[int, str]]) -> list[tuple[int, date]]:
    rows = list(rows)
    texts, day_first = {text for _, text in rows}, None
    if not key.is_field and date_order(texts)[1]:
        day_first = date_order(reader.db.column("select distinct value from vals where slot = ?", (key.slot,)))[0]
    moments = {text: _moment(key, text, day_first=day_first) for text in texts}
    return [(number, moment) for number, text in rows if (moment := moments[text])]


def _moment(key: DateKey, text: str, *, day_first: bool | None) -> date | None:
    if key.is_field:
        return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text + "Z")
    for spelling in _spellings(key, text):
        with suppress(Unreadable):
            moment = read_moment(spelling, day_first)
            return moment if date.min.year < moment.year < date.max.year else None
    return None


def _spellings(key: DateKey, text: str) -> Iterator[str]:
    yield text
    if key.meaning == "yearly":
        found = _NO_YEAR.fullmatch(text)
        yield f"{LEAP_YEAR:04}-{found[1]}-{found[2]}" if found else f"{text} {LEAP_YEAR:04}"
