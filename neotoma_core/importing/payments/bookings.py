"""Pairs a pending payment with its booking, which often has another date and another text."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from neotoma_core.importers.tables.profiles.payments import PENDING_WORDS, pending_cells
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, as_text, fold
from neotoma_core.store import Reader, Tracked, lookups, queries, window

_TYPE = "transaction"
_SOONEST, _LATEST = timedelta(days=-1), timedelta(days=14)


class Payment(NamedTuple):
    """A stored payment, or a row of one of the import's files."""

    id: str
    file: int | None
    sum: Hashable
    day: date | None
    words: frozenset[str]
    pending: list[str]
    """The keys of the cells that call it pending."""
    entity_id: str | None = None


class Bookings(NamedTuple):
    """Rows by file and id: the pending ones that are booked already, and those that book a stored payment."""

    outdated: set[tuple[int | None, str]]
    replacing: dict[tuple[int | None, str], Payment]


def bookings(reader: Reader, drafts: Callable[[], Iterable[Draft]]) -> Bookings:
    """Pair the payments of an import with each other and with the stored ones."""
    lens, found = reader.catalog.lens(_TYPE), Bookings(set(), {})
    waiting = [one for one in map(_of_entity, lookups.holding(reader, _TYPE, PENDING_WORDS)) if one.pending]
    if not waiting and not any(pending_cells(draft.fields, lens) for draft in drafts()):
        return found
    rows = [_of_row(reader, draft, lens) for draft in drafts() if EXTERNAL_ID in draft.fields and not draft.entity_id]
    listed = {(row.file, row.id) for row in rows}
    ends = {row.file: row.day for row in sorted(rows, key=lambda row: row.day or date.min)}
    new = [row for row in rows if not lookups.with_id(reader.entities, _TYPE, row.id)]
    booked: dict[Hashable, list[Payment]] = {}
    for row in new:
        if not row.pending:
            booked.setdefault(row.sum, []).append(row)
    taken: set[str] = set()
    for pending in sorted([*waiting, *(row for row in new if row.pending)], key=lambda one: one.day or date.max):
        # A statement that lists both shows that they are two payments.
        rivals = [one for one in booked.get(pending.sum, ()) if (one.file, pending.id) not in listed]
        if pending.file is not None:
            end = ends[pending.file] or date.max
            rivals += [one for one in _stored_like(reader, pending) if one.day and one.day > end]
            rivals = [one for one in rivals if (pending.file, one.id) not in listed]
        if booking := _nearest(pending, [one for one in rivals if one.id not in taken]):
            taken.add(booking.id)
            if pending.file is None:
                found.replacing[booking.file, booking.id] = pending
            else:
                found.outdated.update((file, pending.id) for file in ends)
    return found


def _nearest(pending: Payment, rivals: list[Payment]) -> Payment | None:
    """Return the booking within two weeks that shares most words. Without a date, only a shared word can tell."""

    def fits(one: Payment) -> bool:
        if pending.day and one.day:
            return _SOONEST <= one.day - pending.day <= _LATEST
        return bool(pending.words & one.words) or not (pending.words and one.words)

    return min(
        filter(fits, rivals), key=lambda one: (-len(pending.words & one.words), one.day or date.max), default=None
    )


def _stored_like(reader: Reader, pending: Payment) -> Iterator[Payment]:
    if pending.day:
        days = [f"date>={pending.day + _SOONEST}", f"date<={pending.day + _LATEST}"]
        for one in queries.find(reader, queries.select(reader, _TYPE, days, None, 1), None, window(None, 0)).items:
            if (stored := _of_entity(reader.entities.known(one.id))).sum == pending.sum and not stored.pending:
                yield stored


def _of_row(reader: Reader, draft: Draft, lens: Lens) -> Payment:
    reading = lens.read(draft.fields, {}, reader.zone)
    preserved = {key: value for key, (value, _) in reading.preserved.items()}
    return _payment(reading.values, preserved, lens)._replace(file=draft.notes["source"])


def _of_entity(entity: Tracked) -> Payment:
    return _payment(entity.snapshot.fields, entity.snapshot.preserved, entity.lens)._replace(entity_id=entity.id)


def _payment(fields: Mapping[str, Json], preserved: Mapping[str, Json], lens: Lens) -> Payment:
    account, currency, text = (fold(as_text(fields.get(name) or "")) for name in ("account", "currency", "description"))
    key, amount, day = as_text(fields.get(EXTERNAL_ID)), fields.get("amount"), fields.get("date")
    return Payment(
        id=key,
        file=None,
        sum=(account, currency, Decimal(amount)) if amount is not None and _is(lens, "amount", "decimal") else key,
        day=date.fromisoformat(day) if day and _is(lens, "date", "date") else None,
        words=frozenset(f"{text} {fold(as_text(preserved.get('counterparty', '')))}".split()),
        pending=pending_cells({**preserved, **fields}, lens),
    )


def _is(lens: Lens, name: str, kind: str) -> bool:
    return lens.fields[name].type == kind and not lens.fields[name].list
