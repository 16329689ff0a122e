"""Lists of entities, groups and timeline items."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.cells import cell_len

from neotoma_core.cli import terminal
from neotoma_core.cli.views import paging
from neotoma_core.model.values.text import fold
from neotoma_core.wording import Wording, decided, short, verbatim

if TYPE_CHECKING:
    from neotoma_core.results import Entity, Found, Link, Mentioning, Page, Relative, Timeline, TimelineItem, Totals

_ROOMY = 24
"""The width at which a column of longer values is still easy to read."""
_CHANGES = 4


def _cells(entity: Entity, wording: Wording) -> dict[str, str]:
    """Return an entity's values as text, with a star on the names of those that are preserved."""
    fields = {name: wording.of_field(entity.type, name, value, entity.names) for name, value in entity.fields.items()}
    return fields | {f"{name}*": verbatim(value) for name, value in entity.preserved.items()}


def found(page: Found, wording: Wording, asked: list[str]) -> None:
    """Print entities of one type, with the fields that were asked about and as many others as fit."""
    if page.items:
        _entity_table(page.items, wording, asked)
    paging.total(len(page.items), page.total, page.offset, "entity", "entities")
    paging.unreadable(page.unreadable)
    for notice in page.notices:
        terminal.line(str(notice))


def _entity_table(entities: list[Entity], wording: Wording, asked: list[str]) -> None:
    entity_type, rows = entities[0].type, [_cells(entity, wording) for entity in entities]
    schema, held = wording.schema(entity_type), dict.fromkeys(name for row in rows for name in row)
    meant = [wording.field(entity_type, given)[0] for given in asked]
    first = [name for field in meant for name in (field, f"{field}*")]
    columns = [("id", [entity.id for entity in entities]), ("name", [short(entity.name) for entity in entities])]
    left_out: list[str] = []
    for name in dict.fromkeys([*first, *(schema.fields if schema else ()), *held]):
        repeats_name = all(row.get(name) in (None, entity.name) for row, entity in zip(rows, entities, strict=True))
        if repeats_name or (schema and name == schema.name_field):
            continue
        column = (name, [short(row.get(name, "")) for row in rows])
        if name in first or _room([*columns, column]) <= terminal.width():
            columns.append(column)
        else:
            left_out.append(name)
    headers = [name for name, _ in columns]
    numbers = [
        name for name, field in (schema.fields if schema else {}).items() if field.type in ("integer", "decimal")
    ]
    terminal.table(headers, list(zip(*(cells for _, cells in columns), strict=True)), right=numbers)
    if left_out:
        terminal.line(f"No room for: {short(', '.join(left_out), 200)}. `neotoma get` shows all fields.")
    if any(name.endswith("*") for name in (*headers, *left_out)):
        terminal.line("* Preserved: kept as given, but not admitted by the schema.")


def _room(columns: list[tuple[str, list[str]]]) -> int:
    widths = (min(_ROOMY, max(map(cell_len, (name, *cells)))) for name, cells in columns)
    return sum(size + terminal.GAP for size in widths) - terminal.GAP


def matches(page: Page[Entity], wording: Wording, query: str) -> None:
    """Print the entities that a search found, each with a value that holds one of its words."""
    from neotoma_core.results import Matches

    words = fold(query).split()
    by_meaning, notes = (page.by_meaning, page.notes) if isinstance(page, Matches) else (0, [])
    worded = page.total - by_meaning - page.offset
    rows = [
        (e.id, e.type, short(e.name), _matching(e, wording, words) if place < worded else "(close in meaning)")
        for place, e in enumerate(page.items)
    ]
    terminal.table(("id", "type", "name", "match"), rows)
    paging.total(len(page.items), page.total, page.offset, "match", "matches")
    if by_meaning:
        terminal.line(f"Close in meaning, without the words: {by_meaning:,} of them.")
    for note in notes:
        terminal.note(note)


def _matching(entity: Entity, wording: Wording, words: list[str]) -> str:
    for name, text in _cells(entity, wording).items():
        lowered = text.lower()
        places = [place for word in words if (place := lowered.find(word)) >= 0]
        if places and text != entity.name:
            start = max(0, min(places) - 20)
            return f"{name.removesuffix('*')}: {'…' if start else ''}{short(text[start : start + 61], 60)}"
    return ""


def deleted(page: Page[Entity], wording: Wording) -> None:
    """Print the entities that are hidden."""
    terminal.table(("id", "type", "name"), [(one.id, one.type, short(one.name)) for one in page.items])
    paging.total(len(page.items), page.total, page.offset, "deleted entity", "deleted entities")


def relatives(page: Page[Relative], wording: Wording) -> None:
    """Print linked entities, each with the links that lead to it."""

    def worded(link: Link, own_id: str) -> str:
        if link.from_id == own_id:
            return f"{link.relation} -> {short(wording.name_of(link.to_id), 40)}"
        return f"{link.relation} <- {short(wording.name_of(link.from_id), 40)}"

    rows = [
        (one.id, one.type, short(one.name), str(one.hops), "; ".join(worded(link, one.id) for link in one.links))
        for one in page.items
    ]
    terminal.table(("id", "type", "name", "hops", "links"), rows, right=["hops"])
    paging.total(len(page.items), page.total, page.offset, "entity", "entities")


def mentions(page: Page[Mentioning], wording: Wording) -> None:
    """Print the records that mention an entity, each with its quote."""

    def quote(one: Mentioning) -> str:
        # A quote that is the name and no more needs its record beside it.
        return f"{short(one.name, 40)}, {one.field}: {one.quote}" if one.name != one.quote == one.matched else one.quote

    rows = [(one.id, one.type, one.at.astimezone(wording.zone).date().isoformat(), quote(one)) for one in page.items]
    terminal.table(("id", "type", "date", "quote"), rows)
    paging.total(len(page.items), page.total, page.offset, "mention")


def totals(page: Totals, wording: Wording, entity_type: str, by: str | None) -> None:
    """Print counts and sums."""
    field = wording.field(entity_type, by)[1] if by else None
    is_time = field is not None and field.type == "datetime"
    rows = [
        (
            wording.time(group.label) if is_time else group.label,
            f"{group.count:,}",
            group.sum or "",
            group.currency or "",
        )
        for group in page.items
    ]
    terminal.table((by or "group", "count", "sum", "currency"), rows, right=["count", "sum"])
    paging.total(len(page.items), page.total, page.offset, "group")
    paging.unreadable(page.unreadable)
    for notice in page.notices:
        terminal.line(str(notice))


def timeline(page: Timeline, wording: Wording) -> None:
    """Print dates and changes."""
    rows = [
        (wording.time(item.at), item.entity_id, short(item.entity_name, 60), _happening(item, wording, page.names))
        for item in page.items
    ]
    terminal.table(("when", "id", "name", "what"), rows)
    paging.total(len(page.items), page.total, page.offset, "item")
    for caveat in page.caveats:
        terminal.note(caveat)


def _happening(item: TimelineItem, wording: Wording, names: dict[str, str]) -> str:
    def worded(field: str, value: object) -> str:
        return short(wording.of_field(item.entity_type, field, value, names), 40)

    if item.kind == "dated":
        remarks = ", still on" * item.ongoing + ", cancelled" * item.cancelled
        return f"{item.entity_type} {item.field}: {worded(item.field or '', item.value)}{remarks}"
    if item.created:
        return f"new {item.entity_type}" + (f" {short(item.merged_name)}, since merged" if item.merged_name else "")
    parts = [decided(item.observation.decision)] if item.observation.decision else []
    for one in item.changes[:_CHANGES]:
        values = [one.after] if one.before is None else [one.before, one.after]
        parts.append(f"{one.field}: {' -> '.join(worded(one.field, value) for value in values)}")
    more = [f"and {len(item.changes) - _CHANGES:,} more"] if len(item.changes) > _CHANGES else []
    return "; ".join([*parts, *more]) or item.observation.kind
