"""Lists of entities: by conditions, by words and by links."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import chain, islice

from neotoma_core.errors import NeotomaError
from neotoma_core.model.filters import Where, day_start
from neotoma_core.model.identity import marks_held
from neotoma_core.model.records import checked_text
from neotoma_core.model.schema.lens import LensField, Unpromoted
from neotoma_core.model.values.text import quoted, slug
from neotoma_core.results import Entity, Found, Link, Mention, Page, Relative
from neotoma_core.store.file.database import IN_LIST, in_form, listed
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import DELETED, LIVE, Role
from neotoma_core.store.query.reader import Reader, Window
from neotoma_core.store.query.selection import Selection, Sql, joined
from neotoma_core.store.query.unpromoted import UnpromotedValues
from neotoma_core.store.story.as_of import AsOf
from neotoma_core.store.story.past_values import PastValues

MAX_HOPS = 10
_MANY = 20_000
"""Beyond this many entities, walking a field's index finds a page sooner than sorting them does."""
_NAME = in_form("unaccented", "name")
_OWN_NAME = f"(select {_NAME} from entities where n = chosen.entity)"
_FIRST_OBSERVED = (
    "(select strftime('%Y-%m-%dT%H:%M:%S', at / 1000000, 'unixepoch')"
    " || iif(at % 1000000 > 0, printf('.%06d', at % 1000000), '')"
    " from moments where entity = chosen.entity and field = '' order by at limit 1)"
)


def select(
    reader: Reader,
    entity_type: str,
    where: Where,
    linked_to: str | None,
    hops: int,
    as_of: AsOf | None = None,
    unpromoted: Unpromoted | None = None,
) -> Selection:
    """Return the selection for a query, of the present unless `as_of` has a time."""
    lens = reader.lens(entity_type)
    then, past = as_of if as_of and not as_of.is_present else None, None
    if as_of and unpromoted:
        lens = (past := UnpromotedValues(as_of, lens, unpromoted)).lens
    values = past or (PastValues(then, lens.type) if then else None)
    if linked_to is None:
        return Selection(reader, lens, where, None, values)
    start = reader.live(linked_to)
    linked = _reached(then, start, hops) if then else reach(reader, start, hops).keys()
    selection = Selection(reader, lens, where, linked, values)
    selection.unlinked = _naming_without_link(reader, selection, start)
    return selection


def _reached(as_of: AsOf, start: Tracked, hops: int) -> set[int]:
    """Return the entities that were within some hops of one."""
    found = frontier = {start.n}
    for _ in range(_checked(hops)):
        frontier = as_of.linked(frontier) - found
        found = found | frontier
    return found - {start.n}


def _checked(hops: int) -> int:
    if type(hops) is not int or not 1 <= hops <= MAX_HOPS:
        raise NeotomaError(f"hops must be a whole number from 1 to {MAX_HOPS}, not {quoted(repr(hops))}.")
    return hops


def not_compared(reader: Reader, selection: Selection) -> Selection:
    """Return the entities that a selection could not judge."""
    return Selection(reader, selection.lens, None, selection.unreadable(), selection.past)


def _naming_without_link(reader: Reader, selection: Selection, target: Tracked) -> list[int]:
    """Return the entities whose refs hold a name or key of the target as text that was never resolved."""
    marks = marks_held(target.snapshot, target.lens)
    texts = [mark for field in (*target.lens.keys, target.lens.by_name or "") for mark in marks.get(field, ())]
    slots = [
        selection.slot(lens_field, Role.PRESERVED)
        for lens_field in selection.lens.refs
        if not lens_field.definition.targets or target.lens in map(reader.catalog.lens, lens_field.definition.targets)
    ]
    sql = f"select entity from vals where slot in {IN_LIST} and value in {IN_LIST}"
    return selection.having(sql, (listed(slots), listed(texts)))


def find(reader: Reader, selection: Selection, sort: str | Iterable[str] | None, window: Window) -> Found:
    """Return a page of a selection, in the order of creation unless it is sorted. Entities without a value go last."""
    numbers, total = page_of(reader, selection, sort, window)
    # What changes no value, such as a pin, is in no index, so the entities that are shown are all reduced again.
    shown = map(selection.past.as_of.observed if selection.past else reader.entities.candidate, numbers)
    items = [Entity(**reader.described(one.id, one.lens, one.state)) for one in shown]
    unreadable, later = len(selection.unreadable()), selection.observed_later
    return Found(items=items, total=total, offset=window.offset, unreadable=unreadable, observed_later=later)


def page_of(
    reader: Reader, selection: Selection, sort: str | Iterable[str] | None, window: Window
) -> tuple[list[int], int]:
    """Return only the numbers of the entities that `find` would list, and their total."""
    if sort is not None and not isinstance(sort, Iterable):
        raise NeotomaError('sort must name a field, such as "due_date" or "-due_date".')
    keys = [checked_text(key, "sort").strip() for key in (sort.split(",") if isinstance(sort, str) else sort or ())]
    order = [_order(selection, key) for key in keys if key]
    if selection.is_whole_type:
        total = reader.db.value(f"select count(*) from ({selection.sql.text})", selection.sql.parameters)
    else:
        total = len(selection.numbers)
    if selection.is_whole_type or any(keys):
        return _from_index(reader, selection, keys, window, total) or _sorted(reader, selection, order, window), total
    return sorted(selection.numbers)[window.slice], total


def _sorted(reader: Reader, selection: Selection, order: list[tuple[Sql, str]], window: Window) -> list[int]:
    reader.db.connection.create_function("day_start", 1, partial(day_start, zone=reader.zone))
    reader.db.connection.create_function("name_then", 1, lambda number: selection.entity(number).name)
    parts = []
    for prefix, chosen in selection.parts:
        name = in_form("unaccented", "name_then(entity)") if prefix else _OWN_NAME
        keys = [Sql(f"{key.text or name} as key{n}", key.parameters) for n, (key, _) in enumerate(order)]
        columns = joined(", ", [Sql("entity"), *keys])
        text = f"select * from ({prefix}select {columns.text} from ({chosen.text}) chosen)"
        parts.append(Sql(text, (*columns.parameters, *chosen.parameters)))
    rows, by = joined(" union all ", parts), "".join(f"key{n} {way} nulls last, " for n, (_, way) in enumerate(order))
    page = f"select entity from ({rows.text}) order by {by}entity limit ? offset ?"
    return reader.db.column(page, (*rows.parameters, *window))


def _from_index(reader: Reader, selection: Selection, keys: list[str], window: Window, total: int) -> list[int] | None:
    """Read a page straight from the value index, where that is in the wanted order and has enough rows."""
    if len(keys) != 1 or not (field := selection.lens.field(keys[0].lstrip("+-"))):
        return None
    if _is_sent_at(selection, field) and selection.is_whole_type:
        return _in_order_sent(reader, field, keys[0].startswith("-"), window, total)
    if selection.past or field.list or field.type not in ("date", "integer", "decimal", "email"):
        return None
    order = "value desc, entity" if keys[0].startswith("-") else "value, entity"
    sql, slot = f"select entity from vals where slot = ? order by {order}", selection.slot(field)
    if selection.is_whole_type:
        numbers = reader.db.column(f"{sql} limit ? offset ?", (slot, *window))
    elif total > _MANY and 0 < window.limit <= total - window.offset:
        with closing(reader.db.execute(sql, (slot,))) as rows:
            chosen = filter(selection.numbers.__contains__, chain.from_iterable(rows))
            numbers = list(islice(chosen, window.offset, window.offset + window.limit))
    else:
        return None
    return numbers if len(numbers) == window.limit else None


def _is_sent_at(selection: Selection, field: LensField) -> bool:
    return (selection.lens.type, field.name, field.type) == ("message", "sent_at", "datetime")


def _in_order_sent(
    reader: Reader, field: LensField, is_descending: bool, window: Window, total: int
) -> list[int] | None:
    """Read a page of all messages from the table that has their times, unless one lacks a text or has only a day."""
    has_a_day = "select 1 from moments where type = ? and all_day = 1 and field = 'sent_at'"
    if field.list or reader.db.value(has_a_day, (reader.slots.find("message", Role.TYPE, ""),)):
        return None
    if reader.db.value("select count(*) from messages") != total:
        return None
    order = "at desc, entity" if is_descending else "at, entity"
    return reader.db.column(f"select entity from messages order by {order} limit ? offset ?", window)


def _order(selection: Selection, key: str) -> tuple[Sql, str]:
    """Return what to sort by, which is empty for the entity's name, and in which direction.

    A ref goes by its target's name, and a choice as the schema lists its choices. A message without a time goes by
    when it was first observed.
    """
    name, direction = (key[1:], "desc") if key[0] == "-" else (key.removeprefix("+"), "asc")
    if name == "name" and not selection.lens.field(name):
        return Sql(""), direction
    field = selection.field(name)
    value = Sql(in_form("unaccented", "value") if field.type == "text" else "value")
    if field.type == "ref":
        value = Sql(f"(select {_NAME} from entities where id = value)")
    elif field.type == "datetime":
        value = Sql("case length(value) when 10 then day_start(value) else value end")
    elif field.type == "choice":
        cases = "".join(f" when ? then {place}" for place in range(len(field.definition.choices)))
        value = Sql(f"case value{cases} end", tuple(map(field.key, field.definition.choices)))
    pick = "max" if direction == "desc" else "min"
    text = f"(select {pick}({value.text}) from vals where entity = chosen.entity and slot = ?)"
    if _is_sent_at(selection, field):
        text = f"coalesce({text}, {_FIRST_OBSERVED})"
    return Sql(text, (*value.parameters, selection.slot(field))), direction


def deleted(reader: Reader, window: Window) -> Page[Entity]:
    """Return the deleted entities, oldest first."""
    numbers = reader.db.column("select n from entities where status = ? order by n", (DELETED,))
    items = [Entity(**data) for data in reader.numbered(numbers[window.slice])]
    return Page[Entity](items=items, total=len(numbers), offset=window.offset)


def reach(reader: Reader, start: Tracked, hops: int, relation: str | None = None) -> dict[int, int]:
    """Return the live entities within some hops of one, along links in either direction, with their distances."""
    distances, frontier = {start.n: 0}, [start.n]
    only = "and (?2 is null or relation = ?2)"
    sql = (
        "select target from links join entities on n = target"
        f" where source in (select value from json_each(?1)) and +status = {LIVE} {only}"
        f" union select source from links where target in (select value from json_each(?1)) {only}"
    )
    for distance in range(1, _checked(hops) + 1):
        frontier = [n for n in reader.db.column(sql, (listed(frontier), relation)) if n not in distances]
        distances.update(dict.fromkeys(frontier, distance))
    del distances[start.n]
    return distances


def links_of(reader: Reader, number: int) -> list[tuple[str, bool, Mention]]:
    """Return an entity's links with live ones: each relation, whether it leads away, and its other end."""
    rows = reader.db.execute(
        "select relation, 1, id, type, name from links join entities on n = target where source = ?1"
        f" and +status = {LIVE} union select relation, 0, id, type, name from links join entities on n = source"
        " where target = ?1 order by 1, 2, 3",
        (number,),
    )
    return [(how, bool(out), Mention(id=other, type=kind, name=name)) for how, out, other, kind, name in rows]


def related(
    reader: Reader, start: Tracked, hops: int, relation: str | None, entity_type: str | None, window: Window
) -> Page[Relative]:
    """Return the entities linked to one, nearest first."""
    relation = None if relation is None else slug(checked_text(relation, "A relation"))
    distances = reach(reader, start, hops, relation)
    numbers = list(distances)
    if entity_type is not None:
        key = (listed(numbers), reader.lens(entity_type).type)
        numbers = reader.db.column(f"select n from entities where n in {IN_LIST} and +type = ?", key)
    shown = sorted(numbers, key=lambda n: (distances[n], n))[window.slice]
    distances[start.n] = 0
    items = []
    for number, data in zip(shown, reader.numbered(shown), strict=True):
        rows = reader.db.execute(
            "select distinct source, relation, target from links where (source = ?1 or target = ?1)"
            " and (?2 is null or relation = ?2) order by 2, 1, 3",
            (number, relation),
        )
        links = [
            Link(from_id=reader.entities.candidate(a).id, relation=name, to_id=reader.entities.candidate(b).id)
            for a, name, b in rows.fetchall()
            if distances.get(a + b - number) == distances[number] - 1
        ]
        items.append(Relative(**data, hops=distances[number], links=links))
    return Page[Relative](items=items, total=len(numbers), offset=window.offset)


def stamps(reader: Reader) -> dict[str, int]:
    """Return, for each type that has had an entity, a stamp that changes whenever one of them does."""
    rows = reader.db.execute("select type, stamp from slots where role = ? order by 1", (Role.TYPE,))
    return {name: stamp for name, stamp in rows if reader.catalog.lens(name).type == name}


def of_type(reader: Reader, entity_type: str) -> list[int]:
    """Return the live entities of a type."""
    return reader.db.column(f"select n from entities where status = {LIVE} and type = ?", (entity_type,))
