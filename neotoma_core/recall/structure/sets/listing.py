"""Runs a set's query, and shows its figure, what it may have missed, and its members."""

import re
import shlex
from dataclasses import replace
from datetime import date, timedelta

from neotoma_core.model.filters import Condition
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.statuses import is_cancelled
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.recall.asking import Section, query_of
from neotoma_core.recall.dated_lines import occurrence_line
from neotoma_core.recall.statuses import closed_values, not_closed
from neotoma_core.recall.structure import lines
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.sets import figures, gaps
from neotoma_core.recall.structure.sets.query import SetQuery
from neotoma_core.recall.text.quoting import flat
from neotoma_core.recall.text.words import CHAT
from neotoma_core.results import Notice, Query
from neotoma_core.store import Occurrence, Reader, Selection, Tracked, Window, entity_queries, occurrences, queries

_FITS = "fits the query"
_AHEAD = timedelta(days=366)
_VOID = re.compile("cancel|void|called.off|storniert|annul", re.IGNORECASE)
_MOST_GROUPED = 20_000


def listing(question: Question, query: SetQuery, budget: int) -> Section:
    """Return the set that a query selects."""
    reader, lens = question.reader, query.lens
    if query.limit and query.sign and query.names and not query.select(reader).numbers:
        query = replace(query, sign=0)  # The last payment "to" an employer is one from them.
    query, notes = _without_cancelled(question, query)
    ran = query_of(lens.type, query.conditions, query.sort, query.linked_to)
    ran.operation, ran.at, ran.matching = query.operation, query.as_of, [one.label for one in query.matching]
    selection = query.select(reader)
    limit = min(query.limit or budget, budget // lines.SHORTEST + 1)
    numbers, total = queries.page_of(reader, selection, query.sort, Window(limit, 0))
    repeated = _occurrences(question, query)
    ran.total, ran.unreadable = total if repeated is None else len(repeated), len(selection.unreadable())
    wanted = min(query.limit or ran.total, ran.total)
    if wanted == ran.total and repeated is None:
        notes += _sum_up(reader, query, selection, ran)
    alike = gaps.look_alikes(reader, query)
    notes = [*gaps.gaps(question, query, selection, alike), *notes]
    members = list(map(selection.entity, numbers))
    asked_for, order = {"amount", "currency", *query.mentioned}, ""
    if (
        not query.limit
        and not query.as_of
        and repeated is None
        and (parted := _open_first(reader, query, selection, limit))
    ):
        members, order = parted[0], parted[1]
        asked_for.add(parted[2])
    elif query.operation == "count" and not query.by and repeated is None:
        order = figures.by_status(reader, query, selection)
    ran.answer = _headline(reader, query, selection, ran, members, notes)
    said = " ".join(filter(None, [figures.breakdown(query, ran.groups), *(one.cause for one in notes)]))
    heading = lines.Heading(ran.answer, f"{said} {_trace(ran, wanted)}{order}")
    if len(str(heading)) * 2 > budget:
        heading = heading._replace(summary=f"{said} Total: {ran.total:,}.")
    if repeated is None:
        rows = _rows(reader, query, members, asked_for, heading, budget if wanted == len(members) else 0)
    else:
        rows = [occurrence_line(reader, one, _FITS) for one in repeated[:limit]]
    section = lines.fitted(heading, rows, budget, ["find"], wanted - len(rows))
    if (
        not section.pieces
        and len(short := str(heading._replace(summary=said))) <= budget
        and not section.text.startswith("#")
    ):
        section.text = short
    if alike and not section.notes:
        section = lines.joined([section, _not_counted(reader, alike, limit, budget - len(section.text) - 2)])
    section.query = ran
    section.notes += notes + _unlinked_texts(reader, query)
    # Which events someone attended may have been said more often than recorded; what is due or paid has not.
    is_exact = any(lens.fields[one.field].type not in ("ref", "text") for one in query.conditions)
    is_exact = (is_exact and lens.type != "event") or bool(query.first or query.after or query.limit)
    is_exact |= lens.type in ("task", PAYMENT, "invoice", *CHAT) or (lens.type == "event" and len(query.where) > 1)
    section.is_answer = bool(section.pieces) and is_exact and not (query.passed_over or query.doubted)
    section.is_answer |= not ran.total and bool(query.first or query.after) and lens.type == "task"
    section.is_settled = bool(section.pieces) and not (query.passed_over or query.doubted)
    # Whatever else has the word "owe" is owed the other way.
    section.is_settled |= lens.type == "invoice" and any(one.is_negated for one in query.narrowings)
    return section


def _without_cancelled(question: Question, query: SetQuery) -> tuple[SetQuery, list[Notice]]:
    """Leave what was cancelled out of a figure, and out of a list of events, unless a status is asked for."""
    is_figure = query.operation != "list" or bool(query.limit)
    status = closed_values(question.reader, query.lens) if is_figure or query.lens.type == "event" else None
    if not status or any(one.field == status[0].name for one in query.conditions):
        return query, []
    field = status[0]
    values = field.definition.choices or entity_queries.values(question.reader, query.lens.type, field.name)
    # An offer that was declined was made all the same, whereas an invitation that was is no meeting.
    is_void = is_cancelled if query.lens.type == "event" else _VOID.match
    void = [Condition(field.name, "!=", one) for one in values if is_void(one)]
    held = replace(query, where=[*query.where, *void])
    count = len(query.select(question.reader).numbers - held.select(question.reader).numbers)
    details = {"why": "cancelled", "count": count}
    return held, [Notice(code="not_counted", cause=f"Not counted: {count:,} cancelled.", details=details)] * bool(count)


def _occurrences(question: Question, query: SetQuery) -> list[Occurrence] | None:
    """Return each time that some events take place in the period, if any of them repeats."""
    reader, dated = question.reader, query.dated
    bounds = [one for one in query.where if dated and one.field == dated.name and one.operator[0] in "<>"]
    if (
        query.lens.type != "event"
        or "recurrence" not in query.lens.fields
        or not (bounds or query.operation == "count")
    ):
        return None
    numbers = query.select(reader, [one for one in query.conditions if one not in bounds]).numbers
    if not entity_queries.with_value(reader, "event", "recurrence", numbers):
        return None
    days = [(one.operator, date.fromisoformat(one.text) + timedelta(one.operator in ("<=", ">"))) for one in bounds]
    first = max((day for sign, day in days if sign[0] == ">"), default=date(1900, 1, 1))
    horizon = max(first, question.today) + _AHEAD if first >= question.today else question.today + timedelta(1)
    after = min((day for sign, day in days if sign[0] == "<"), default=horizon)
    found = [
        one for one in occurrences.between(reader, first, after, among=numbers) if one.is_own and not one.cancelled
    ]
    return found[::-1] if (query.sort or "").startswith("-") else found


def _sum_up(reader: Reader, query: SetQuery, selection: Selection, ran: Query) -> list[Notice]:
    """Fill in a query's groups and sums, and return what may have been counted twice."""
    dated = query.dated and not query.dated.list and f"{query.dated.name}:month"
    ran.by = query.by or (dated if dated and ran.total <= _MOST_GROUPED else None)
    if not ran.by and not query.measure:
        return []
    summed = figures.grouped(reader, query, selection, ran.by)
    ran.groups, ran.counted_twice, ran.duplicate_ids = summed.items, summed.counted_twice, summed.duplicate_ids
    if query.measure:
        ran.summed, ran.sums = query.measure.name, figures.by_currency(summed.items)
    if query.operation in ("sum", "average") and len(whole := figures.as_one_currency(ran.sums)) < len(ran.sums):
        count = next(one.count for one in ran.sums if not one.currency)
        cause = f"Taken to be in {whole[0].currency}: {count:,} with no currency."
        return [*summed.notices, Notice(code="no_currency", cause=cause, details={"count": count})]
    return summed.notices


def _headline(
    reader: Reader, query: SetQuery, selection: Selection, ran: Query, members: list[Tracked], notes: list[Notice]
) -> str:
    scope = figures.scope(query)
    has_no_value = any(one.details == {"why": "no_value", "count": ran.total} for one in notes)
    if has_no_value or (not ran.total and (ran.unreadable or any(map(gaps.may_hide_all, notes)))):
        return f"Not known{': ' * bool(scope)}{scope}"
    figure = figures.headline(reader, query, selection, ran.total, ran.groups)
    if extreme := figures.extreme(query, ran.groups):
        figure = f"{extreme}, of {figure}"
    if query.limit == 1 and members and query.sort and query.lens.type != "event":
        name, fields = query.sort.lstrip("-"), members[0].snapshot.fields
        wanted = {name, "currency", *query.mentioned, *([query.measure.name] if query.measure else [])}
        values = lines.facts(reader, members[0], {key: fields[key] for key in fields if key in wanted}, {})
        figure = f"{query.order}: {', '.join(one.text for one in values)}, of {figure}" if values else figure
    if query.doubted:
        figure = f"not known, unless {quoted(' '.join(query.doubted))} means these: {figure}"
    elif query.passed_over and query.operation != "list":
        figure = f"ignoring {quoted(' '.join(query.passed_over))}: {figure[:1].lower()}{figure[1:]}"
    return f"{figure[:1].upper()}{figure[1:]}{': ' * bool(scope)}{scope}"


def _trace(ran: Query, wanted: int) -> str:
    """Return the command that lists a set, with what it gave."""
    command = ["find", ran.entity_type, *(part for condition in ran.where for part in ("--where", condition))]
    command += ["--linked-to", ran.linked_to] if ran.linked_to else []
    command += ["--at", f"{ran.at}T23:59:59"] if ran.at else []
    command += [f"--sort={ran.sort}"] if ran.sort else []
    only = f", for {' and '.join(ran.matching)} only" * bool(ran.matching)
    said = f"From `{flat(shlex.join(command))}`{only}. Total: {ran.total:,}."
    said += f" Sum: {figures.written(ran.sums, is_figure=False)}." * bool(ran.sums)
    if wanted != ran.total:
        said += " The first is shown." if wanted == 1 else f" The first {wanted:,} are shown."
    unjudged = f" {counted(ran.unreadable, 'entity', 'entities')} could not be judged, as a value is unreadable."
    return said + unjudged * bool(ran.unreadable)


def _rows(
    reader: Reader, query: SetQuery, members: list[Tracked], asked_for: set[str], heading: lines.Heading, budget: int
) -> list[lines.Line]:
    """Return the members with as many of their details as fit. Members matter more, so details go first."""
    sorted_by = query.lens.field((query.sort or "").lstrip("-"))
    is_dated = (
        sorted_by in query.lens.dated and sorted_by and all(sorted_by.name in one.snapshot.fields for one in members)
    )
    is_task = sorted_by and sorted_by.name == "due_date"
    dated_by = sorted_by.name if sorted_by and (is_dated or is_task) else None
    fixed = {one.field for one in query.conditions if one.operator == "=" and "|" not in one.text}
    fixed -= {"status", "amount", "currency"}
    filtered = {one.field for one in query.conditions}
    details = [None, {"status", "state", "value", "text", *asked_for, *filtered}, asked_for]
    for only in details if budget else details[-1:]:
        rows = [
            lines.entity_line(reader, one, _FITS, only=only, skip=fixed, typed=False, dated_by=dated_by)
            for one in members
        ]
        if lines.size(heading, rows) <= budget:
            break
    return rows


def _not_counted(reader: Reader, alike: set[int], limit: int, budget: int) -> Section:
    order = list(entity_queries.in_time_order(reader, alike))[-limit:]
    rows = [lines.entity_line(reader, reader.entities.candidate(n), "looks as if it belonged") for n in order]
    return lines.fitted(lines.Heading("Not counted"), rows, budget, ["search"], len(alike) - len(rows))


def _unlinked_texts(reader: Reader, query: SetQuery) -> list[Notice]:
    fields = dict.fromkeys(query.lens.fields[one.field] for one in query.conditions)
    cause = "Some values of {} are text that is linked to no entity. They match only as written."
    return [
        Notice(code="not_counted", cause=cause.format(field.name), details={"why": "unlinked"})
        for field in fields
        if field.type == "ref" and entity_queries.values(reader, query.lens.type, field.name, unresolved=True, limit=1)
    ]


def _open_first(reader: Reader, query: SetQuery, whole: Selection, limit: int) -> tuple[list[Tracked], str, str] | None:
    """Return a mixed set with its open members first, a sentence that counts both parts, and the status field."""
    status = closed_values(reader, query.lens)
    if not status or not status[1]:
        return None
    conditions: list[Condition] = [*query.conditions, *not_closed(reader, query.lens)]
    current = query.select(reader, conditions).numbers
    closed = whole.numbers - current
    if not current or not closed:
        return None
    members: list[Tracked] = []
    for part in (current, closed):
        selection = Selection(reader, query.lens, None, sorted(part))
        numbers, _ = queries.page_of(reader, selection, query.sort, Window(limit - len(members), 0))
        members += map(reader.entities.candidate, numbers)
    over = flat(" or ".join(status[1])) if len(status[1]) < 4 else "closed"
    return members, f" First {len(current):,} not {over}, then the other {len(closed):,}.", status[0].name
