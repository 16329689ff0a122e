"""What recall asks of entities: which hold a word, what they are linked to, and what changed lately."""

from collections.abc import Iterable
from typing import NamedTuple

import orjson

from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.words import match_expression
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader

# An entity's own date, else that of its last change.
_WHEN = (
    "coalesce((select max(at) from moments where entity = n and field in ('date', 'start', 'sent_at')),"
    " (select max(at) from moments where entity = n and field = ''), 0)"
)
# The moment at which a message was sent or, if it gives none, first observed.
_SAID = (
    "(field = 'sent_at' or field = '' and not exists (select 1 from moments own where own.entity = moments.entity"
    " and (own.field = 'sent_at' or own.field = '' and own.seq < moments.seq)))"
)


class Hit(NamedTuple):
    """An entity that holds some words, with its text as it is indexed."""

    n: int
    type: str
    name: str
    body: str


class Tie(NamedTuple):
    """A link, seen from one of its ends."""

    n: int
    type: str
    relation: str
    is_field: bool


def live_types(reader: Reader) -> list[str]:
    """Return the types that have a live entity."""
    sql = (
        "select distinct type from slots where role = ?"
        f" and exists (select 1 from entities where status = {LIVE} and type = slots.type) order by 1"
    )
    return reader.db.column(sql, (Role.TYPE,))


def _expression(words: Iterable[str], in_name: bool = False) -> str:
    expression = match_expression(" ".join(words))
    return f"name : ({expression})" if expression and in_name else expression


def _start(stem: str) -> str:
    """Return what a stem's words start with: `deliveri` stands for delivery too."""
    return stem.removesuffix("i")


def holding(
    reader: Reader, words: Iterable[str], types: Iterable[str], limit: int = -1, *, in_name: bool = False
) -> list[Hit]:
    """Return the entities of some types that hold every word, the last written first."""
    if not (expression := _expression(words, in_name)):
        return []
    found, parameters = _matching(expression, types)
    sql = f"select n, type, entities.name, body {found} order by words.rowid desc limit ?"
    return [Hit(*row) for row in reader.db.execute(sql, (*parameters, limit))]


def _matching(expression: str, types: Iterable[str]) -> tuple[str, tuple[str, str]]:
    """Return the SQL, from `from` on, and the parameters for the entities of some types that match an expression."""
    sql = f"from words cross join entities on n = words.rowid where words match ? and +type in {IN_LIST}"
    if "message" not in (types := list(types)):
        # Most hits are messages, which their narrow table rules out without a read of their entities.
        sql += " and not exists (select 1 from messages where entity = words.rowid)"
    return sql, (expression, listed(types))


def holding_any(
    reader: Reader, words: Iterable[str], types: Iterable[str], limit: int, *, as_start: bool = False
) -> list[Hit]:
    """Return the entities of some types that hold any word, or one that starts with it, the first written first."""
    if not (expression := " OR ".join(_phrase(word, as_start) for word in words if match_expression(word))):
        return []
    found, parameters = _matching(expression, types)
    rows = reader.db.execute(f"select n, type, entities.name, body {found} limit ?", (*parameters, limit))
    return [Hit(*row) for row in rows]


def _phrase(word: str, as_start: bool) -> str:
    return match_expression(word).removesuffix("*") + "*" if as_start else match_expression(word)


def holders(reader: Reader, word: str, types: list[str], *, as_start: bool = False) -> dict[str, set[int]]:
    """Return, for those of some types that have any, the entities that hold a word or one that starts with it."""
    if not types or not match_expression(word):
        return {}
    found, parameters = _matching(_phrase(word, as_start), types)
    rows = reader.db.execute(f"select type, json_group_array(n) {found} group by 1", parameters)
    return {name: set(orjson.loads(numbers)) for name, numbers in rows}


def is_held(reader: Reader, word: str) -> bool:
    """Tell whether any entity holds a word."""
    expression = match_expression(word)
    return bool(expression and reader.db.value("select 1 from words where words match ? limit 1", (expression,)))


def said(reader: Reader, words: Iterable[str]) -> list[tuple[int, str, str | None]]:
    """Return the number, speaker and sender of each message that holds every word, the latest first."""
    if not (expression := _expression(words)):
        return []
    value = "(select value from vals where entity = n and slot = ?)"
    sql = (
        f"select n, coalesce({value}, ''), {value} from words cross join entities on n = words.rowid"
        f" where words match ? and +type = 'message' order by {_WHEN} desc, n desc"
    )
    slots = [reader.slots.find("message", Role.FIELD, name) for name in ("speaker", "sent_by")]
    return list(reader.db.execute(sql, (*slots, expression)))


def superseded(reader: Reader, entity_type: str, stems: list[str], depth: int) -> list[tuple[int, Json]]:
    """Return, from a type's last changes, the fields that hold a stem and were followed by another change."""
    sql = (
        "select entity, json_extract(body, '$.fields') from"
        " (select entity, seq, field from moments where type = ? order by seq desc limit ?) m"
        " join payloads using (seq) where field = ''"
        " and exists (select 1 from moments where entity = m.entity and field = '' and seq != m.seq)"
        " and exists (select 1 from json_each(?) where instr(lower(body), value))"
    )
    rows = reader.db.execute(sql, (reader.slots.find(entity_type, Role.TYPE, ""), depth, listed(map(_start, stems))))
    return [(n, orjson.loads(fields)) for n, fields in rows if fields]


def free_links(reader: Reader, n: int) -> list[tuple[str, int]]:
    """Return the relation and live target of each link from an entity that is no ref field."""
    sql = (
        "select distinct relation, target from links join entities on n = target"
        f" where source = ? and is_field != 1 and +status = {LIVE} and +type != 'message' order by 1, 2"
    )
    return list(reader.db.execute(sql, (n,)))


def linked_as(reader: Reader, stem: str, limit: int) -> list[int]:
    """Return the ends of the latest free links whose relation holds a stem."""
    sql = (
        "select source, target from (select * from links order by source desc limit 5000) join entities on n = target"
        f" where not is_field and instr(relation, ?) and +status = {LIVE} limit ?"
    )
    return [n for ends in reader.db.execute(sql, (_start(stem), limit)) for n in ends]


def ties(reader: Reader, n: int, types: Iterable[str] | None = None) -> list[Tie]:
    """Return an entity's links, in either direction, to live entities of some types, or of any but messages."""
    wanted = "+type != 'message'" if types is None else "+type in (select value from json_each(?2))"
    live = f"+status = {LIVE} and {wanted}"
    sql = (
        f"select n, type, relation, is_field = 1 from links join entities on n = target where source = ?1 and {live}"
        " union all"
        f" select n, type, relation, is_field = 1 from links join entities on n = source where target = ?1 and {live}"
        " order by 1, 3"
    )
    return [Tie(*row) for row in reader.db.execute(sql, (n,) if types is None else (n, listed(types)))]


def in_time_order(reader: Reader, numbers: Iterable[int]) -> dict[int, int]:
    """Return the time of some entities' own date, or else of their last change, the earliest first."""
    return dict(
        reader.db.execute(f"select n, {_WHEN} from entities where n in {IN_LIST} order by 2, 1", (listed(numbers),))
    )


def first_change(reader: Reader, n: int) -> int:
    """Return when an entity was first observed."""
    return int(reader.db.value("select min(at) from moments where entity = ? and field = ''", (n,)) or 0)


def last_change(reader: Reader, n: int) -> int:
    """Return when an entity last changed."""
    return int(reader.db.value("select max(at) from moments where entity = ? and field = ''", (n,)) or 0)


def with_value(reader: Reader, entity_type: str, field: str, among: Iterable[int]) -> set[int]:
    """Return those of some entities that have a readable value in a field."""
    sql = f"select entity from vals where entity in {IN_LIST} and +slot = ?"
    return set(reader.db.numbers(sql, (listed(among), reader.slots.find(entity_type, Role.FIELD, field))))


def sharing(reader: Reader, entity_type: str, field: str, among: Iterable[int]) -> set[int]:
    """Return the entities that have, in a field, a value that one of some others has."""
    held = f"select value from vals where entity in {IN_LIST} and +slot = ?"
    slot = reader.slots.find(entity_type, Role.FIELD, field)
    sql = f"select entity from vals where slot = ? and value in ({held})"
    return set(reader.db.numbers(sql, (slot, listed(among), slot)))


def has_value(reader: Reader, entity_type: str, field: str, keys: Iterable[str], unresolved: bool = False) -> bool:
    """Tell whether any entity has one of some values in a field."""
    slot = reader.slots.find(entity_type, Role.PRESERVED if unresolved else Role.FIELD, field)
    return bool(reader.db.value(f"select 1 from vals where slot = ? and value in {IN_LIST}", (slot, listed(keys))))


def values(reader: Reader, entity_type: str, field: str, *, unresolved: bool = False, limit: int = 2_000) -> list[str]:
    """Return the keys of a field's distinct values, stepping through the index so that repeats cost nothing."""
    sql = (
        "with recursive found(value) as (select min(value) from vals where slot = ?1 union all"
        " select (select min(value) from vals where slot = ?1 and value > found.value) from found"
        " where value is not null limit ?2) select value from found where value is not null"
    )
    slot = reader.slots.find(entity_type, Role.PRESERVED if unresolved else Role.FIELD, field)
    return [str(value) for value in reader.db.column(sql, (slot, limit))]


def preserved_names(reader: Reader, entity_type: str) -> list[str]:
    """Return the names under which a type's entities hold values that its schema does not admit."""
    sql = "select name from slots where type = ? and role = ? and exists (select 1 from vals where slot = slots.id)"
    return reader.db.column(sql, (entity_type, Role.PRESERVED))


def has_negative_amount(reader: Reader, lens: Lens) -> bool:
    """Tell whether any entity of a type with a decimal amount has one below zero."""
    slot = reader.slots.find(lens.type, Role.FIELD, "amount")
    return bool(
        reader.db.value("select 1 from vals where slot = ? and value < ?", (slot, lens.fields["amount"].key("0")))
    )


def sent_before(reader: Reader, until: int, limit: int) -> list[str]:
    """Return the ids of the last messages that were sent before a time."""
    sql = (
        "select id from moments cross join entities on n = entity where moments.type = ? and all_day in (0, 1)"
        f" and at < ? and {_SAID} and +status = {LIVE} order by at desc, n limit ?"
    )
    return reader.db.column(sql, (reader.slots.find("message", Role.TYPE, ""), until, limit))


def changed(reader: Reader, types: Iterable[str], since: int, until: int) -> list[tuple[int, int]]:
    """Return the entities that changed in a period, each with its last change in it, the latest first.

    A payee that was started with its filing rule is no news. No two changes have the same time.
    """
    slots = listed(reader.slots.find(name, Role.TYPE, "") for name in types)
    sql = (
        f"select entity, max(at) from moments where type in {IN_LIST} and all_day = 0 and at >= ? and at < ?"
        " and field = '' and at not in (select recorded_at from filing_rules join changes on id = change)"
        " group by entity order by 2 desc, 1 desc"
    )
    return list(reader.db.execute(sql, (slots, since, until)))


def latest_said(reader: Reader, since: int, until: int, limit: int) -> tuple[list[int], int]:
    """Return the last messages that were sent in a period or, lacking a time, observed in it, and the count of all."""
    within = "from messages where at >= ? and at < ?"
    total = reader.db.value(f"select count(*) {within}", (since, until))
    # Read from the end, where the latest mostly are, so that few rows enter the sort.
    latest = (
        f"select entity from (select * {within} order by entity desc limit -1) order by at desc, entity desc limit ?"
    )
    return reader.db.column(latest, (since, until, limit)) if total else [], total


def most_linked(reader: Reader, types: Iterable[str]) -> list[tuple[int, int]]:
    """Return the linked entities of some types with their numbers of links, the most linked first."""
    sql = (
        "select n, (select count(*) from links where target = n) + (select count(*) from links where source = n) as k"
        f" from entities where status = {LIVE} and type in {IN_LIST} and k order by k desc, n"
    )
    return list(reader.db.execute(sql, (listed(types),)))


def some(reader: Reader, entity_type: str, limit: int = -1) -> list[int]:
    """Return live entities of a type, the last written first."""
    sql = f"select n from entities where status = {LIVE} and type = ? order by n desc limit ?"
    return reader.db.column(sql, (entity_type, limit))
