"""Runs a set's query, and shows its total, its sums, its members and what it may have missed."""

import re
import shlex

from neotoma_core.model.values.text import counted
from neotoma_core.recall.asking import Section
from neotoma_core.recall.structure import lines, vocabulary
from neotoma_core.recall.structure.plan import Plan
from neotoma_core.recall.structure.wording import CHAT
from neotoma_core.results import Query
from neotoma_core.store import Reader, Selection, Tracked, Window, entity_queries, queries, totals


def listing(reader: Reader, plan: Plan, budget: int) -> Section:
    """Return the set that a plan selects."""
    lens = plan.lens
    selection = queries.select(reader, lens.type, plan.where, plan.linked_to, 1)
    filtered = list(dict.fromkeys(selection.filtered))
    # A ref's unresolved text is compared as it is written, so it does not count as unreadable.
    selection.filtered = [field for field in filtered if field.type != "ref"]
    limit = min(plan.limit or budget, budget // lines.SHORTEST + 1)
    found = queries.find(reader, selection, plan.sort, Window(limit, 0))
    members = [reader.entities.known(item.id) for item in found.items]
    wanted = min(plan.limit or found.total, found.total)
    head = f"## {_command(plan)}\nTotal: {found.total:,}."
    if plan.linked_to:
        head += f" Linked to {lines.flat(reader.live(plan.linked_to).name)}."
    if wanted == found.total:
        head += _sums(reader, selection)
    else:
        head += " The first is shown." if wanted == 1 else f" The first {wanted:,} are shown."
    if found.unreadable:
        head += f" {counted(found.unreadable, 'entity', 'entities')} could not be judged, as a value is unreadable."
    asked_for = {"amount", "currency", *plan.mentioned}
    if not plan.limit and (parted := _open_first(reader, plan, selection, limit)):
        members, head = parted[0], head + parted[1]
        asked_for.add(parted[2])
    dated_by = plan.sort.lstrip("-") if plan.sort and lens.field(plan.sort.lstrip("-")) in lens.dated else None
    if dated_by and dated_by not in lines.OWN_DATES and members:
        head += f" Listed by {dated_by}."
    doubts = _undated(reader, plan)
    strays = _unlinked(reader, plan)
    if strays:
        doubts.append(f"Not counted: {len(strays):,} with the name in the text but no link.")
    head = " ".join([head, *doubts])
    fixed = {one.partition("=")[0] for one in plan.where if "|" not in one} - {"status", "amount", "currency"}
    unread = wanted - len(members)
    # Members matter more than their details, which go first.
    details = [None, {"status", "value", "text", *asked_for, *(field.name for field in filtered)}, asked_for]
    for only in details[-1:] if unread else details:
        rows = [
            lines.entity_line(reader, one, "fits the query", only=only, skip=fixed, typed=False, dated_by=dated_by)
            for one in members
        ]
        if lines.size(head, rows) <= budget:
            break
    section = lines.fitted(head, rows, budget, "this query with `neotoma find`", unread)
    if strays and not section.notes:
        rows = [
            lines.entity_line(reader, reader.entities.candidate(n), "has the name in its text, but no link")
            for n in strays[:limit]
        ]
        left = budget - len(section.text) - 2
        more = lines.fitted("## Not counted", rows, left, "`neotoma search`", len(strays) - len(rows))
        section = lines.joined([section, more])
    section.query = Query(
        entity_type=lens.type, where=plan.where, linked_to=plan.linked_to, sort=plan.sort, total=found.total
    )
    section.notes += doubts + [
        f"Some values of {field.name} are text that is linked to no entity. They match only as written."
        for field in filtered
        if field.type == "ref" and entity_queries.values(reader, lens.type, field.name, unresolved=True, limit=1)
    ]
    # Which events someone attended may have been said more often than recorded; what is due or paid has not.
    is_exact = any(field.type not in ("ref", "text") for field in filtered)
    section.is_answer = bool(section.pieces) and (is_exact or lens.type in ("task", "transaction", "invoice", *CHAT))
    return section


def _command(plan: Plan) -> str:
    command = ["find", plan.lens.type, *(part for condition in plan.where for part in ("--where", condition))]
    command += ["--linked-to", plan.linked_to] if plan.linked_to else []
    command += [f"--sort={plan.sort}"] if plan.sort else []
    return lines.flat(shlex.join(command))


def _members(reader: Reader, plan: Plan, where: list[str]) -> set[int]:
    return queries.select(reader, plan.lens.type, where, plan.linked_to, 1).numbers


def _open_first(reader: Reader, plan: Plan, whole: Selection, limit: int) -> tuple[list[Tracked], str, str] | None:
    """Return a mixed set with its open members first, a sentence that counts both parts, and the status field."""
    status = vocabulary.closed_values(reader, plan.lens)
    if not status or not status[1]:
        return None
    current = _members(reader, plan, [*plan.where, *vocabulary.not_closed(reader, plan.lens)])
    closed = whole.numbers - current
    if not current or not closed:
        return None
    members: list[Tracked] = []
    for part in (current, closed):
        selection = Selection(reader, plan.lens, None, sorted(part))
        found = queries.find(reader, selection, plan.sort, Window(limit - len(members), 0))
        members += [reader.entities.known(item.id) for item in found.items]
    over = lines.flat(" or ".join(status[1])) if len(status[1]) < 4 else "closed"
    return members, f" First {len(current):,} not {over}, then the other {len(closed):,}.", status[0].name


def _undated(reader: Reader, plan: Plan) -> list[str]:
    """Count the entities that may well have taken place in a period, but do not say when they did."""
    for name in lines.OWN_DATES:
        rest = [one for one in plan.where if not re.match(f"{name}[<>]", one)]
        if rest != plan.where and (count := len(_members(reader, plan, [*rest, f"{name}="]))):
            return [f"Not counted: {count:,} with no {name}."]
    return []


def _unlinked(reader: Reader, plan: Plan) -> list[int]:
    """Return the entities that would fit if a name in their text were a link, as on a statement's `Transfer to Ana`."""
    found: set[int] = set()
    for words, conditions in plan.named:
        if holders := {hit.n for hit in entity_queries.holding(reader, words, [plan.lens.type])}:
            field = re.split("[=~]", conditions[0])[0]
            rest = [one for one in plan.where if one not in conditions]
            found |= holders & _members(reader, plan, [*rest, f"{field}="])
    return list(entity_queries.in_time_order(reader, found))


def _sums(reader: Reader, selection: Selection) -> str:
    amount = selection.lens.field("amount")
    if not amount or amount.list or amount.type not in ("integer", "decimal"):
        return ""
    groups = totals.totals(reader, selection, None, amount.name, Window(2**60, 0)).items
    sums = ", ".join(lines.flat(f"{group.sum} {group.currency or ''}") for group in groups)
    return f" Sum: {sums}." if sums else ""
