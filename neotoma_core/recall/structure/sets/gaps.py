"""What a set's figure could not see."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from neotoma_core.model.filters import Condition
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.recall.structure import lines
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.sets import figures
from neotoma_core.recall.structure.sets.query import SetQuery
from neotoma_core.results import Notice
from neotoma_core.store import Imported, Reader, Selection, entity_queries

_SLACK = timedelta(days=6)
"""A statement's first and last lines may fall this far inside the period that it covers."""
_MOST_MONTHS, _MONTHS_NAMED, _MOST_ACCOUNTS = 60, 6, 8


def gaps(question: Question, query: SetQuery, members: Selection, alike: set[int]) -> list[Notice]:
    """Return the reasons for which a figure may not be the whole truth."""
    reader, found = question.reader, list[Notice]()
    if words := query.passed_over:
        cause = f"Not understood, and so not applied: {quoted(' '.join(words))}."
        found.append(Notice(code="not_understood", cause=cause, details={"words": words}))
    if query.lens.type == PAYMENT and query.dated:
        found += _uncovered(reader, query, question.today)
        found += _other_way(reader, query, members)
        found += _unfiled(reader, query)
    if alike:
        label = " and ".join(one.label for one in query.narrowings if one.alike)
        cause = f"Not counted: {len(alike):,} that may be {label} too"
        both = figures.sums(reader, query, members.numbers | alike) if not query.limit else ""
        cause += f"; with them, {both}." if both else "."
        found.append(_not_counted(cause, "alike", len(alike)))
    found += _undated(reader, query)
    if query.operation in ("sum", "average") and query.measure:
        name = query.measure.name
        have = entity_queries.with_value(reader, query.lens.type, name, members.numbers)
        if count := len(members.numbers - have):
            found.append(_not_counted(f"Not summed: {count:,} with no readable {name}.", "no_value", count))
    elif query.operation in ("sum", "average"):
        cause = f"Nothing was summed, as the schema of {query.lens.type} has no number."
        found.append(Notice(code="no_measure", cause=cause, fix="`neotoma review pending` may offer to admit one."))
    return found


def look_alikes(reader: Reader, query: SetQuery) -> set[int]:
    """Return the entities that fit all but one name, and look as if they fitted that."""
    found: set[int] = set()
    for place, one in enumerate(query.narrowings):
        if one.alike:
            others = replace(query, names=query.names[:place] + query.names[place + 1 :])
            found |= one.alike & others.select(reader).numbers
    return found


def _not_counted(cause: str, why: str, count: int) -> Notice:
    return Notice(code="not_counted", cause=cause, details={"why": why, "count": count})


def _undated(reader: Reader, query: SetQuery) -> Iterator[Notice]:
    """Count the entities that may well have taken place in a period, but do not say when they did."""
    if query.dated and (query.first or query.after) and lines.is_own_date(query.lens, name := query.dated.name):
        rest = [one for one in query.conditions if one.field != name]
        if count := len(query.select(reader, [*rest, Condition(name, "=", "")]).numbers):
            yield _not_counted(f"Not counted: {count:,} with no {name}.", "undated", count)


def _unfiled(reader: Reader, query: SetQuery) -> Iterator[Notice]:
    """Count the payments of the period that have no category, where one is asked for."""
    filed = [one.field for name in query.narrowings for one in name.where if one.operator == "="]
    for name in dict.fromkeys(one for one in filed if query.lens.fields[one].type != "ref" and not query.limit):
        rest = [one for one in query.conditions if one.field != name]
        if count := len(query.select(reader, [*rest, Condition(name, "=", "")]).numbers):
            yield _not_counted(f"No {name} is set on {counted(count, 'other payment')}.", "unfiled", count)


def _other_way(reader: Reader, query: SetQuery, members: Selection) -> Iterator[Notice]:
    """Name the refunds from a shop, or the payments to a customer."""
    is_bounded = any(one.field == "amount" for one in query.where)
    if query.sign and query.names and not query.limit and not is_bounded:
        opposite = replace(query, sign=-query.sign)
        if numbers := opposite.select(reader).numbers:
            way = "in" if opposite.sign > 0 else "out"
            cause = (
                f"Not counted: {counted(len(numbers), 'payment')} {way}, of {figures.sums(reader, opposite, numbers)}"
            )
            net = f"; net, {figures.sums(reader, query, numbers | members.numbers)}" if members.numbers else ""
            yield _not_counted(f"{cause}{net}.", "other_direction", len(numbers))


def _uncovered(reader: Reader, query: SetQuery, today: date) -> Iterator[Notice]:
    """Say which days of the period no statement covers, as far as its lines show."""
    assert query.dated
    imported, name = Imported(reader.db), query.dated.name

    def listed(since: date, until: date) -> date | None:
        rows = entity_queries.dated_between(reader, PAYMENT, name, str(since), str(until))
        return next((date.fromisoformat(day[:10]) for day, n in rows if n in imported), None)

    if not (start := listed(date.min, date.max)):
        return
    end = listed(date.max, date.min) or start
    first, last = query.first or start, min(query.after - timedelta(days=1) if query.after else today, today)
    details = {"first": str(start), "last": str(end), "is_whole_period": last < start or first > end}
    if (
        first < start - _SLACK
        or last > end + _SLACK
        or details["is_whole_period"]
        or (query.operation == "sum" and not query.first)
    ):
        yield Notice(code="not_covered", cause=f"The statements cover only {start} to {end}.", details=details)
    months = [one for one in _months(max(first, start), min(last, end)) if not listed(*one)]
    if months:
        names = [f"{month:%B %Y}" for month, _ in months]
        more = f" and {counted(len(names) - _MONTHS_NAMED, 'more month')}" * (len(names) > _MONTHS_NAMED)
        details |= {"is_whole_period": not listed(first, last)}
        cause = f"No statement covers {', '.join(names[:_MONTHS_NAMED])}{more}."
        yield Notice(code="not_covered", cause=cause, details=details | {"months": [f"{m:%Y-%m}" for m, _ in months]})
    elif query.first and query.operation == "sum":
        yield from _idle_accounts(reader, name, _months(max(first, start), min(last, end)))


def _idle_accounts(reader: Reader, dated: str, months: list[tuple[date, date]]) -> Iterator[Notice]:
    """Name the accounts that have no line in a month in which others have."""
    accounts = entity_queries.values(reader, PAYMENT, "account", limit=_MOST_ACCOUNTS + 1)
    if not 1 < len(accounts) <= _MOST_ACCOUNTS or not months:
        return
    held = entity_queries.months_by(reader, PAYMENT, dated, "account", str(months[0][0]), str(months[-1][1]))
    for account in accounts:
        if idle := [month for month, _ in months if (account, f"{month:%Y-%m}") not in held]:
            when = f"{idle[0]:%B %Y}" + f" or {counted(len(idle) - 1, 'other month')}" * (len(idle) > 1)
            details = {"account": account, "months": [f"{month:%Y-%m}" for month in idle]}
            yield Notice(code="not_covered", cause=f"The account {account} has no line in {when}.", details=details)


def _months(first: date, last: date) -> list[tuple[date, date]]:
    """Return the first and the last day of each of the latest months that a period touches."""
    numbers = range(first.year * 12 + first.month - 1, last.year * 12 + last.month) if first <= last else range(0)
    starts = [(date(n // 12, n % 12 + 1, 1), date((n + 1) // 12, (n + 1) % 12 + 1, 1)) for n in numbers[-_MOST_MONTHS:]]
    return [(start, after - timedelta(days=1)) for start, after in starts]
