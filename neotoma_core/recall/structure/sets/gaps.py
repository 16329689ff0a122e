"""What a set's figure could not see."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from neotoma_core.model.filters import Condition
from neotoma_core.model.identity import marks_held
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.statuses import STATUS_KEYS
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.recall.structure import lines
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.sets import figures, in_force
from neotoma_core.recall.structure.sets.query import SetQuery
from neotoma_core.results import Notice
from neotoma_core.store import Reader, Selection, Tracked, entity_queries, statements

_SLACK = timedelta(days=6)
"""A statement's first and last lines may fall this far inside the period that it covers."""
_MOST_MONTHS, _MONTHS_NAMED, _MOST_ACCOUNTS = 60, 6, 8
_MOST_COMPARED = 100


def gaps(question: Question, query: SetQuery, members: Selection, alike: set[int]) -> list[Notice]:
    """Return the reasons for which a figure may not be the whole truth."""
    reader, found = question.reader, list[Notice]()
    if words := query.passed_over:
        cause = f"Not understood, and so not applied: {quoted(' '.join(words))}."
        found.append(Notice(code="not_understood", cause=cause, details={"words": words}))
    if words := query.doubted:
        cause = f"No {query.lens.type} has {quoted(' '.join(words))}, so this may be something else."
        found.append(Notice(code="not_understood", cause=cause, details={"words": words}))
    if query.lens.type == PAYMENT and query.dated and query.dated.name == "date":
        found += _uncovered(reader, query, question.today)
        found += _other_way(reader, query, members)
        found += _unfiled(reader, query)
    if alike:
        label = " and ".join(one.label for one in query.narrowings if one.alike)
        cause = f"Not counted: {len(alike):,} that may be {label} too"
        both = figures.sums(reader, query, members.numbers | alike) if not query.limit else ""
        cause += f"; with them, {both}." if both else "."
        found.append(_not_counted(cause, "alike", len(alike)))
    if others := [name for one in query.narrowings for name in one.beside]:
        cause = f"Filed under payees of their own, and not counted: {', '.join(others[:_MOST_ACCOUNTS])}."
        found.append(_not_counted(cause, "other_payees", len(others)))
    found += [*_undated(reader, query), *_recorded_later(query, members), *_namesakes(reader, query, members)]
    found += in_force.notices(reader, query, members)
    if query.operation in ("sum", "average") and query.measure:
        name = query.measure.name
        have = entity_queries.with_value(reader, query.lens.type, name, members.numbers)
        if count := len(members.numbers - have):
            found.append(_not_counted(f"Not summed: {count:,} with no readable {name}.", "no_value", count))
        if query.other_measures and members.numbers:
            said = "; ".join(
                f"{one.name} {figures.sums(reader, replace(query, measure=one), members.numbers)}"
                for one in query.other_measures[:_MOST_ACCOUNTS]
            )
            found.append(Notice(code="other_measures", cause=f"Other sums: {said}."))
    elif query.operation in ("sum", "average"):
        cause = f"Nothing was summed, as the schema of {query.lens.type} has no number."
        found.append(Notice(code="no_measure", cause=cause))
    return found


def look_alikes(reader: Reader, query: SetQuery) -> set[int]:
    """Return the entities that fit all but one name, and look as if they fitted that."""
    found: set[int] = set()
    for place, one in enumerate(query.narrowings):
        if one.alike:
            others = replace(query, names=query.names[:place] + query.names[place + 1 :])
            found |= one.alike & others.select(reader).numbers
    return found


def may_hide_all(notice: Notice) -> bool:
    """Tell whether a notice is a reason for which an empty set is not known to be empty."""
    return bool(notice.details.get("is_whole_period")) or notice.details.get("why") in ("later", "undated")


def _recorded_later(query: SetQuery, members: Selection) -> Iterator[Notice]:
    """Count what may have been there on the day asked about, though the store did not have it yet."""
    if count := members.observed_later:
        yield _not_counted(f"Not counted: {count:,} dated by then, but first recorded later.", "later", count)
        return
    past = members.past if query.as_of and not members.numbers and not query.lens.happens_on else None
    if past and (count := len(past.stale - past.replayed.keys())):
        yield _not_counted(f"Not counted: {count:,} first recorded later.", "later", count)


def _namesakes(reader: Reader, query: SetQuery, members: Selection) -> Iterator[Notice]:
    """Name the members of a sum that may be stored twice, as when an update to a bill became a record of its own."""
    lens, names = query.lens, list[str]()
    if not query.measure or not lens.by_name or lens.type == PAYMENT or len(members.numbers) > _MOST_COMPARED:
        return
    for one in map(reader.entities.candidate, sorted(members.numbers)):
        name = marks_held(one.snapshot, lens).get(lens.by_name, [""])[0]
        numbers = sorted(set(reader.entities.holders(lens.type, lens.by_name, name)) - {one.n})
        others = map(reader.entities.candidate, numbers[-_MOST_COMPARED:])
        names += [one.name] * any(not other.deleted and _may_be_one(one, other) for other in others)
    if names := list(dict.fromkeys(names)):
        cause = f"Stored more than once, so perhaps counted wrongly: {', '.join(names[:_MOST_ACCOUNTS])}."
        yield Notice(code="counted_twice", cause=cause, details={"names": names})


def _may_be_one(one: Tracked, other: Tracked) -> bool:
    """Tell whether namesakes differ in nothing but their state, and in what only one of them says."""
    own, theirs = one.snapshot.fields, other.snapshot.fields
    return all(own[key] == theirs[key] for key in own.keys() & theirs.keys() if key not in STATUS_KEYS)


def _not_counted(cause: str, why: str, count: int) -> Notice:
    return Notice(code="not_counted", cause=cause, details={"why": why, "count": count})


def _undated(reader: Reader, query: SetQuery) -> Iterator[Notice]:
    """Count the entities that may well have taken place in a period, but do not say when they did."""
    if query.undated:
        yield _not_counted(f"Not counted: {query.undated:,} first recorded as closed.", "undated", query.undated)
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
    is_named = any(not one.is_negated for one in query.narrowings)
    if query.sign and is_named and not query.limit and not is_bounded:
        opposite = replace(query, sign=-query.sign)
        if numbers := opposite.select(reader).numbers:
            way = "in" if opposite.sign > 0 else "out"
            cause = (
                f"Not counted: {counted(len(numbers), 'payment')} {way}, of {figures.sums(reader, opposite, numbers)}"
            )
            net = f"; net, {figures.sums(reader, query, numbers | members.numbers)}" if members.numbers else ""
            yield _not_counted(f"{cause}{net}.", "other_direction", len(numbers))


def _uncovered(reader: Reader, query: SetQuery, today: date) -> Iterator[Notice]:
    """Say which parts of the period the statements do not cover, as far as their lines show."""
    if not (accounts := statements.accounts(reader)):
        return
    days = set[str]().union(*(one.days for one in accounts))
    start, end = date.fromisoformat(min(days)), date.fromisoformat(max(days))
    first, last = query.first or start, min(query.after - timedelta(days=1) if query.after else today, today)
    is_outside, is_unbounded = last < start or first > end, query.operation != "list" and not query.first
    if first < start - _SLACK or last > end + _SLACK or is_outside or is_unbounded:
        details = {"first": str(start), "last": str(end), "is_whole_period": is_outside}
        yield Notice(code="not_covered", cause=f"The statements cover only {start} to {end}.", details=details)
    asked = _months(max(first, start), min(last, end))
    if missing := sorted(set(asked) - {day[:7] for day in days}):
        yield _missing("No statement covers", missing, asked)
    for one in accounts[:_MOST_ACCOUNTS] if len(accounts) > 1 else ():
        held = {day[:7] for day in one.days}
        # Where no period is asked about, an account that was not open yet or is shut has no gap.
        if idle := [m for m in asked if m not in (*held, *missing) and (query.first or min(held) < m < max(held))]:
            yield _missing(f"The statements like {quoted(one.name)} have no line in", idle, asked, account=one.name)


def _missing(said: str, months: list[str], asked: list[str], **about: str) -> Notice:
    names = ", ".join(f"{date.fromisoformat(f'{month}-01'):%B %Y}" for month in months[:_MONTHS_NAMED])
    more = f" and {counted(len(months) - _MONTHS_NAMED, 'more month')}" * (len(months) > _MONTHS_NAMED)
    details = {"months": months, "is_whole_period": months == asked}
    return Notice(code="not_covered", cause=f"{said} {names}{more}.", details=details | about)


def _months(first: date, last: date) -> list[str]:
    """Return the latest months that a period touches."""
    numbers = range(first.year * 12 + first.month - 1, last.year * 12 + last.month) if first <= last else range(0)
    return [f"{n // 12:04}-{n % 12 + 1:02}" for n in numbers[-_MOST_MONTHS:]]
