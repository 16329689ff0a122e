"""Finds the payments that someone recorded and that a statement also lists."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cache, partial

from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.payments.naming import words
from neotoma_core.model.payments.twice import DAYS_AFTER, DAYS_BEFORE, Pair, one_to_one, paired
from neotoma_core.model.values.types import decimal_from_key
from neotoma_core.model.values.words import match_expression
from neotoma_core.store.cache import Cache
from neotoma_core.store.log.imported import Imported
from neotoma_core.store.log.past import Past
from neotoma_core.store.payments import payment_queries
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE, MERGED
from neotoma_core.store.query import queries
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.review import decision_queries

_NEAREST = 40
"""How many lines of one size a record is compared with, so that a day of equal fares does not take quadratic time."""
_LINES_READ = 300
_PAIRS = Cache[list[Pair]](8)


def card_id(pair: Pair) -> str:
    """Return the id of the suggestion to merge a pair."""
    return suggestion_id("duplicate", *sorted((pair.recorded.id, pair.listed.id)))


def pairs(reader: Reader) -> list[Pair]:
    """Return the pairs that the owner has not decided on. They are kept until a payment or a party changes."""
    stamps = queries.stamps(reader)
    if PAYMENT not in stamps or not payment_queries.has_amounts(reader.catalog.lens(PAYMENT)):
        return []
    rejected = frozenset(one for one, verdict in decision_queries.verdicts(reader).items() if verdict == "rejected")
    key = (*map(stamps.get, (PAYMENT, "contact", "company")), rejected, reader.zone.key)
    return _PAIRS.get(key, lambda: one_to_one(pair for pair in _candidates(reader) if card_id(pair) not in rejected))


def is_listed(entity: Tracked, imported: Imported) -> bool:
    """Tell whether a payment came from a file."""
    return entity.n in imported or any(claim.seq in imported for claim in entity.snapshot.origins.values())


def _candidates(reader: Reader) -> Iterator[Pair]:
    imported = Imported(reader.db)
    written = _started_by_hand(reader, imported, LIVE)
    any_other = f"select 1 from entities where status = {LIVE} and type = ? limit 1 offset ?"
    if not written or not reader.db.value(any_other, (PAYMENT, len(written))):
        return
    # A line that has taken in one record takes no second, and what the owner has split stays apart.
    merged = map(reader.entities.candidate, _started_by_hand(reader, imported, MERGED))
    taken, moved = {one.survivor for one in merged}, {frozenset((m.origin, m.target)) for m in Past(reader.db).moves}
    payment, spread = cache(partial(payment_queries.payment, reader)), cache(partial(_spread, reader, imported))
    for number, lines in _near_lines(reader, written):
        if not is_listed(reader.entities.candidate(number), imported):
            for line in map(payment, lines):
                is_free = line.id not in taken and frozenset((line.id, payment(number).id)) not in moved
                if is_free and (pair := paired(payment(number), line, spread)):
                    yield pair


def _started_by_hand(reader: Reader, imported: Imported, status: int) -> list[int]:
    """Return the payments that no import started. An entity's number is the position of its first entry."""
    sql = "select n as entity from entities where status = ? and type = ? and n >= ? and n < ?"
    return [n for run in imported.between() for n in reader.db.numbers(sql, (status, PAYMENT, *run))]


def _near_lines(reader: Reader, written: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Yield each record with the lines of the same size in the days around it, if there are any."""
    by_size: dict[Decimal, list[int]] = {}
    for number, key in payment_queries.values_of(reader, PAYMENT, "amount", written).items():
        by_size.setdefault(decimal_from_key(key).copy_abs(), []).append(number)
    by_size.pop(Decimal(0), None)
    dates, own = payment_queries.values_of(reader, PAYMENT, "date", written), set(written)
    for size, numbers in by_size.items():
        lines = [(_ordinal(day), n) for day, n in payment_queries.of_size(reader, size) if day and n not in own]
        days = [day for day, _ in lines]
        for number in numbers if lines else ():
            day = _ordinal(dates.get(number) or str(payment_queries.day_of(reader, reader.entities.candidate(number))))
            first = max(bisect_left(days, day - DAYS_BEFORE), bisect_left(days, day) - _NEAREST // 4)
            if near := lines[first : min(first + _NEAREST, bisect_right(days, day + DAYS_AFTER))]:
                yield number, [n for _, n in near]


def _ordinal(day: str) -> int:
    return date.fromisoformat(day).toordinal()


def _spread(reader: Reader, imported: Imported, word: str) -> int:
    """Count the different descriptions, digits apart, of the statements' lines that have a word."""
    if not (expression := match_expression(word)):
        return 0
    rows = reader.db.execute(
        "select n, entities.name from words cross join entities on n = words.rowid"
        " where words match ? and type = ? limit ?",
        (expression, PAYMENT, _LINES_READ),
    )
    return len({words(name) for number, name in rows if number in imported and word in words(name)})
