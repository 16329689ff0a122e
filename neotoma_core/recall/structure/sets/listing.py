"""Runs a set's query, and shows its total, its sums, its members and what it may have missed."""

import shlex

from neotoma_core.model.filters import Condition
from neotoma_core.model.values.text import counted
from neotoma_core.recall.asking import Section, query_of
from neotoma_core.recall.quoting import flat
from neotoma_core.recall.statuses import closed_values, not_closed
from neotoma_core.recall.structure import lines
from neotoma_core.recall.structure.sets.query import SetQuery
from neotoma_core.recall.words import CHAT
from neotoma_core.results import Notice, Query, Totals
from neotoma_core.store import Reader, Selection, Tracked, Window, entity_queries, queries, totals


def listing(reader: Reader, query: SetQuery, budget: int) -> Section:
    """Return the set that a query selects."""
    lens = query.lens
    ran = query_of(lens.type, query.where, query.sort, query.linked_to)
    selection = queries.select(reader, lens.type, ran.where, ran.linked_to, 1)
    filtered = list(dict.fromkeys(selection.filtered))
    limit = min(query.limit or budget, budget // lines.SHORTEST + 1)
    found = queries.find(reader, selection, query.sort, Window(limit, 0))
    members = [reader.entities.known(item.id) for item in found.items]
    wanted = min(query.limit or found.total, found.total)
    ran.total, ran.unreadable = found.total, found.unreadable
    head = f"Total: {found.total:,}."
    if query.linked_to:
        head += f" Linked to {flat(reader.live(query.linked_to).name)}."
    summed = _sums(reader, selection) if wanted == found.total else None
    if summed:
        ran.sums, ran.counted_twice, ran.duplicate_ids = summed.items, summed.counted_twice, summed.duplicate_ids
        sums = ", ".join(flat(f"{group.sum} {group.currency or ''}") for group in ran.sums)
        head += f" Sum: {sums}." if sums else ""
        head += "".join(f" {one.cause}" for one in summed.notices)
    elif wanted != found.total:
        head += " The first is shown." if wanted == 1 else f" The first {wanted:,} are shown."
    if found.unreadable:
        head += f" {counted(found.unreadable, 'entity', 'entities')} could not be judged, as a value is unreadable."
    asked_for = {"amount", "currency", *query.mentioned}
    if not query.limit and (parted := _open_first(reader, query, selection, limit)):
        members, head = parted[0], head + parted[1]
        asked_for.add(parted[2])
    dated_by = query.sort.lstrip("-") if query.sort and lens.field(query.sort.lstrip("-")) in lens.dated else None
    if dated_by and dated_by not in lines.OWN_DATES and members:
        head += f" Listed by {dated_by}."
    doubts = _undated(reader, query)
    unlinked = _unlinked(reader, query)
    if unlinked:
        doubts.append(f"Not counted: {len(unlinked):,} with the name in the text but no link.")
    heading = lines.Heading(_command(ran), " ".join([head, *doubts]))
    fixed = {one.field for one in query.where if one.operator == "=" and "|" not in one.text}
    fixed -= {"status", "amount", "currency"}
    unread = wanted - len(members)
    # Members matter more than their details, which go first.
    details = [None, {"status", "value", "text", *asked_for, *(field.name for field in filtered)}, asked_for]
    for only in details[-1:] if unread else details:
        rows = [
            lines.entity_line(reader, one, "fits the query", only=only, skip=fixed, typed=False, dated_by=dated_by)
            for one in members
        ]
        if lines.size(heading, rows) <= budget:
            break
    section = lines.fitted(heading, rows, budget, ["find"], unread)
    if unlinked and not section.notes:
        rows = [
            lines.entity_line(reader, reader.entities.candidate(n), "has the name in its text, but no link")
            for n in unlinked[:limit]
        ]
        left = budget - len(section.text) - 2
        more = lines.fitted(lines.Heading("Not counted"), rows, left, ["search"], len(unlinked) - len(rows))
        section = lines.joined([section, more])
    section.query = ran
    doubts += [
        f"Some values of {field.name} are text that is linked to no entity. They match only as written."
        for field in filtered
        if field.type == "ref" and entity_queries.values(reader, lens.type, field.name, unresolved=True, limit=1)
    ]
    section.notes += [Notice(code="not_counted", cause=doubt) for doubt in doubts]
    section.notes += summed.notices if summed else []
    # Which events someone attended may have been said more often than recorded; what is due or paid has not.
    is_exact = any(field.type not in ("ref", "text") for field in filtered)
    section.is_answer = bool(section.pieces) and (is_exact or lens.type in ("task", "transaction", "invoice", *CHAT))
    return section


def _command(query: Query) -> str:
    command = ["find", query.entity_type, *(part for condition in query.where for part in ("--where", condition))]
    command += ["--linked-to", query.linked_to] if query.linked_to else []
    command += [f"--sort={query.sort}"] if query.sort else []
    return flat(shlex.join(command))


def _members(reader: Reader, query: SetQuery, where: list[Condition]) -> set[int]:
    return queries.select(reader, query.lens.type, map("".join, where), query.linked_to, 1).numbers


def _open_first(reader: Reader, query: SetQuery, whole: Selection, limit: int) -> tuple[list[Tracked], str, str] | None:
    """Return a mixed set with its open members first, a sentence that counts both parts, and the status field."""
    status = closed_values(reader, query.lens)
    if not status or not status[1]:
        return None
    current = _members(reader, query, [*query.where, *not_closed(reader, query.lens)])
    closed = whole.numbers - current
    if not current or not closed:
        return None
    members: list[Tracked] = []
    for part in (current, closed):
        selection = Selection(reader, query.lens, None, sorted(part))
        found = queries.find(reader, selection, query.sort, Window(limit - len(members), 0))
        members += [reader.entities.known(item.id) for item in found.items]
    over = flat(" or ".join(status[1])) if len(status[1]) < 4 else "closed"
    return members, f" First {len(current):,} not {over}, then the other {len(closed):,}.", status[0].name


def _undated(reader: Reader, query: SetQuery) -> list[str]:
    """Count the entities that may well have taken place in a period, but do not say when they did."""
    for name in lines.OWN_DATES:
        rest = [one for one in query.where if one.field != name or one.operator[0] not in "<>"]
        if rest != query.where and (count := len(_members(reader, query, [*rest, Condition(name, "=", "")]))):
            return [f"Not counted: {count:,} with no {name}."]
    return []


def _unlinked(reader: Reader, query: SetQuery) -> list[int]:
    """Return the entities that would fit if a name in their text were a link, as on a statement's `Transfer to Ana`."""
    found: set[int] = set()
    for words, conditions in query.named:
        if holders := {hit.n for hit in entity_queries.holding(reader, words, [query.lens.type])}:
            rest = [one for one in query.where if one not in conditions]
            found |= holders & _members(reader, query, [*rest, Condition(conditions[0].field, "=", "")])
    return list(entity_queries.in_time_order(reader, found))


def _sums(reader: Reader, selection: Selection) -> Totals | None:
    amount = selection.lens.field("amount")
    if not amount or amount.list or amount.type not in ("integer", "decimal"):
        return None
    return totals.totals(reader, selection, None, amount.name, Window(2**60, 0))
