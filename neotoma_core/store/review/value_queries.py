"""What suggestions are found from: preserved values, identifying values and conflicts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import orjson

from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.words import match_expression
from neotoma_core.results import Source
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import chain
from neotoma_core.store.projections import states
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.provenance import source_of
from neotoma_core.store.query.reader import Reader

_WIDE = 30
_COMMON = 30
"""A word in this many names leads to none of them."""
_UNDONE = "select seq from log where change in (select id from changes where undone)"


class PreservedRow(NamedTuple):
    """A preserved value, with its entity's number and the position of the entry that gave it."""

    entity: int
    name: str
    value: Json
    seq: int


def preserved_names(reader: Reader, entity_type: str) -> Counter[str]:
    """Return the names under which a type's live entities hold preserved values, and how many entities do."""
    rows = reader.db.execute(
        "select name, (select count(distinct entity) from vals where slot = slots.id) from slots"
        " where role = ? and type = ? order by name",
        (Role.PRESERVED, entity_type),
    )
    return +Counter(dict(rows))


def names_held(reader: Reader, entity_type: str, role: Role) -> list[str]:
    """Return the names under which a type's entities have ever held a field's value, or a preserved one."""
    return reader.db.column("select name from slots where role = ? and type = ? order by 1", (role, entity_type))


def first_schema(reader: Reader, entity_type: str) -> int:
    """Return the position in the log at which a type got its schema."""
    sql = "select min(schemas.seq) from schemas join changes on id = change where type = ? and not undone"
    return reader.db.value(sql, (entity_type,)) or 0


def dates_in_digits(reader: Reader, entity_type: str, role: Role, name: str) -> list[str]:
    """Return the different values under a name that look like 25/01/2026."""
    sql = "select distinct value from vals where slot = ? and value glob '*[0-9][-/.][0-9]*[-/.][0-9][0-9][0-9][0-9]*'"
    return reader.db.column(sql, (reader.slots.find(entity_type, role, name),))


def holders(reader: Reader, entity_type: str, names: list[str], role: Role = Role.PRESERVED) -> list[int]:
    """Return the numbers of the live entities that hold a value under any of some names."""
    slots = listed(reader.slots.find(entity_type, role, name) for name in names)
    return sorted(set(reader.db.numbers(f"select entity from vals where slot in {IN_LIST}", (slots,))))


def preserved_values(reader: Reader, entity_type: str, names: list[str], numbers: list[int]) -> Iterator[PreservedRow]:
    """Yield what some entities preserve under some names."""
    lens = reader.catalog.lens(entity_type)
    # A wide entity is read once and kept, as each of its many names will be asked for.
    sql = "select 1 from slots where type = ? and role = ? limit 1 offset ?"
    is_wide = reader.db.value(sql, (entity_type, Role.PRESERVED, _WIDE))
    known = [name for name in names if is_wide or name in lens.fields]
    unknown = [name for name in names if name not in known]
    if unknown:
        for number, state in _states(reader, numbers):
            for name, seq, value in states.unknown_values(state, unknown):
                yield PreservedRow(number, name, value, seq)
    for number in numbers if known else ():
        preserved = reader.entities.candidate(number).snapshot.preserved_origins
        for name in filter(preserved.__contains__, known):
            yield PreservedRow(number, name, preserved[name].value, preserved[name].seq)


def _states(reader: Reader, numbers: list[int]) -> Iterable[tuple[int, Json]]:
    return reader.db.execute(f"select n, state from entities where n in {IN_LIST}", (listed(numbers),))


def source_at(reader: Reader, seq: int) -> Source:
    """Return the source of the entry at a position."""
    actor = reader.db.value("select actor from log join changes on id = change where log.seq = ?", (seq,))
    return source_of(reader.db, chain.payload_at(reader.db, seq), actor)


def count_sources(reader: Reader, seqs: Iterable[int]) -> int:
    """Count the imports and direct writes that some entries came from."""
    return int(reader.db.value(f"select count(distinct change) from log where seq in {IN_LIST}", (listed(seqs),)))


def marks(reader: Reader, lens: Lens, field: str, held_by: int = 1) -> tuple[str, ...]:
    """Return, in order, the identifying values of a field that at least `held_by` entities were given."""
    sql = "select value from marks where slot = ? group by value having count(*) >= ? order by 1"
    return tuple(reader.db.column(sql, (reader.slots.find(lens.type, Role.MARK, field), held_by)))


def names_around(reader: Reader, lens: Lens, name: str) -> set[str]:
    """Return a few names that may resemble one: its neighbours in the alphabet, and those that share a rare word."""
    db, slot = reader.db, reader.slots.find(lens.type, Role.MARK, lens.by_name or "")
    found = set[str]()
    for side, order in (("<", "desc"), (">", "asc")):
        sql = f"select value from marks where slot = ? and value {side} ? order by value {order} limit 5"
        found.update(db.column(sql, (slot, name)))
    for word in filter(None, map(match_expression, name.split()[:4])):
        holders = partial(db.column, f"select rowid from words where words match ? limit {_COMMON}", (f"name: {word}",))
        numbers = db.memo.get(("named", word), holders, keep=lambda numbers: len(numbers) == _COMMON)
        if len(numbers) < _COMMON:
            sql = f"select value from marks where entity in {IN_LIST} and +slot = ?"
            found.update(db.column(sql, (listed(numbers), slot)))
    return found - {name}


def holders_of_text(reader: Reader, entity_type: str, field: str, text: str) -> list[int]:
    """Return the live entities that preserve some text, given as its key, under a field."""
    key = (reader.slots.find(entity_type, Role.PRESERVED, field), text)
    return reader.db.column("select entity from vals where slot = ? and value = ? order by 1", key)


def unresolved_names(reader: Reader, lens: Lens, field: LensField, types: list[str]) -> list[str]:
    """Return a ref field's unresolved texts that are a name or a key of some entity of the given types."""
    wanted = listed(reader.catalog.lens(name).type for name in types)
    slots = reader.db.column(f"select id from slots where role = ? and type in {IN_LIST}", (Role.MARK, wanted))
    return reader.db.column(
        "select text from (select distinct value as text from vals where slot = ?)"
        f" where exists (select 1 from marks where slot in {IN_LIST} and value = text)",
        (reader.slots.find(lens.type, Role.PRESERVED, field.name), listed(slots)),
    )


def standing_payloads(reader: Reader, entity_type: str) -> Iterator[tuple[int, dict[str, Json]]]:
    """Yield the payloads that were written to a type's live entities and are not undone, each with its entity."""
    rows = reader.db.execute(
        "select n, body from entities cross join entries on entity = n cross join payloads using (seq)"
        f" where status = {LIVE} and type = ? and seq not in ({_UNDONE}) order by n, entries.seq",
        (entity_type,),
    )
    return ((number, orjson.loads(body)) for number, body in rows)


def with_edited_history(reader: Reader, entity_type: str) -> list[int]:
    """Return a type's live entities that are made of more than the observations that were written to them."""
    return reader.db.column(
        f"select n from entities where +status = {LIVE} and +type = ? and n in ("
        " select entity from entries where seq in (select seq from log where kind != 'observation')"
        f" union select entity from entries where seq in ({_UNDONE}) and entity in (select target from mentions)"
        " union select n from entities where id in (select origin from moves union select target from moves))",
        (entity_type,),
    )


def conflicted(reader: Reader) -> list[int]:
    """Return the numbers of the live entities on which a pin has overruled something."""
    return reader.db.column("select n from entities where conflicts")
