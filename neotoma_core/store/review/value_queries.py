"""What suggestions are found from: preserved values, identifying values and conflicts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson

from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import is_blank
from neotoma_core.model.values.words import match_expression
from neotoma_core.results import Source
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import chain
from neotoma_core.store.projections import states
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.provenance import source_of
from neotoma_core.store.query.reader import Reader

_BATCH = 2_000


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


def holders(reader: Reader, entity_type: str, names: list[str], role: Role = Role.PRESERVED) -> list[int]:
    """Return the numbers of the live entities that hold a value under any of some names."""
    slots = listed(reader.slots.find(entity_type, role, name) for name in names)
    return sorted(set(reader.db.column(f"select entity from vals where slot in {IN_LIST}", (slots,))))


def preserved_values(reader: Reader, entity_type: str, names: list[str], numbers: list[int]) -> Iterator[PreservedRow]:
    """Yield what some entities preserve under some names."""
    lens = reader.catalog.lens(entity_type)
    known = [name for name in names if name in lens.fields]
    unknown = [name for name in names if name not in lens.fields]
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


def record_at(reader: Reader, seq: int) -> dict[str, Json]:
    """Return the fields of the entry at a position, as they were given."""
    return dict(chain.payload_at(reader.db, seq).get("fields", {}))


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
        numbers = db.column("select rowid from words where words match ? limit 30", (f"name: {word}",))
        if len(numbers) < 30:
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


def given_values(reader: Reader, lens: Lens, field: LensField, *, as_list: bool) -> Iterator[PreservedRow]:
    """Yield each entity's current value for a field as it was given, since another type would read it from that."""
    numbers = holders(reader, lens.type, [field.name], Role.FIELD)
    for first in range(0, len(numbers), _BATCH):
        rows = list(_states(reader, numbers[first : first + _BATCH]))
        seqs = [None if field.list and as_list else states.winner_seq(state, field.name) for _, state in rows]
        bodies = dict(reader.db.execute(f"select seq, body from payloads where seq in {IN_LIST}", (listed(seqs),)))
        for (number, state), seq in zip(rows, seqs, strict=True):
            said = orjson.loads(bodies.get(seq) or "{}").get("fields", {})
            keys = [key for key, one in lens.plan(tuple(said)) if one is field and not is_blank(said[key])]
            if seq and keys:
                yield PreservedRow(number, field.name, said[keys[0]], seq)
            elif claim := snapshot_of(states.decode(state), lens).origins.get(field.name):
                yield PreservedRow(number, field.name, claim.value, claim.seq)


def conflicted(reader: Reader) -> list[int]:
    """Return the numbers of the live entities on which a pin has overruled something."""
    return reader.db.column("select n from entities where conflicts")
