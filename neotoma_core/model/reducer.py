"""The reducer: a pure function from an entity's entries and a lens to its state.

Each field is a cell that keeps only what its policy needs to judge the next claim. Observations may be applied in any
order, and twice, with one result. That is why a write never has to read the entity's history.
"""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from neotoma_core.model.history import CLAIMS, VISIBILITY, Entry, stamp_of
from neotoma_core.model.schema.lens import Lens, LensField, Reading
from neotoma_core.model.values.text import Json, same
from neotoma_core.model.values.types import elements, text_key

REDUCER_VERSION = 5
"""Raise this when values are read differently or a projection changes: stores then rebuild as they open."""

Stamp: TypeAlias = tuple[int, int]
NEVER: Stamp = (-(2**63), 0)


class Claim(NamedTuple):
    """A value for a field, from the entry at `seq`."""

    at: int
    seq: int
    value: Json
    rank: int


class PreservedClaim(NamedTuple):
    """A preserved value, from the entry at `seq`."""

    at: int
    seq: int
    value: Json
    reason: str


class Member(NamedTuple):
    """An element of a union: when it was last and first observed, as it was first spelt, and why it is preserved."""

    at: int
    seq: int
    first_at: int
    first_seq: int
    value: Json
    reason: str | None = None
    bare: bool = False


class Cell(NamedTuple):
    """What the reducer remembers about one field. Claims from before `floor` were cleared or corrected away.

    `additions` are the lists that add to the value before them, though the field is no union. Each is one member.
    """

    winner: Claim | None = None
    members: Mapping[str, Member] | None = None
    preserved: PreservedClaim | None = None
    floor: Stamp | None = None
    removed: Mapping[str, Stamp] | None = None
    pin: Claim | None = None
    dissent: Claim | None = None
    additions: Mapping[str, Member] | None = None


class State(NamedTuple):
    """An entity after reduction. `latest` is the newest time of observation, and `claims` counts what built it."""

    cells: Mapping[str, Cell] = MappingProxyType({})
    latest: int = NEVER[0]
    claims: int = 0
    deleted: bool = False


EMPTY = Cell()
ONLY_WINNER = EMPTY[1:]
"""What follows the winner in a cell that holds nothing else."""
_tuple = tuple.__new__
"""Makes a named tuple from all its parts in half the time of its constructor. Bulk writes make millions."""
_first_stamp = attrgetter("first_at", "first_seq")


def reduce(entries: Iterable[Entry], lens: Lens) -> State:
    """Reduce an entity's entries, given in any order."""
    read = [(entry, lens.read(entry.fields, entry.refs, entry.zone)) for entry in sorted(entries)]
    state = State()
    for entry, reading in read:
        state = step(state, entry, reading, lens)
    return with_late_dissent(state, read, lens)


def with_late_dissent(state: State, read: Iterable[tuple[Entry, Reading]], lens: Lens) -> State:
    """Record as conflicts the claims that were written after a pin, but backdated to before it."""
    pinned = {name: cell for name, cell in state.cells.items() if cell.pin}
    if not pinned:
        return state
    for entry, reading in read:
        if entry.kind in CLAIMS:
            for name in pinned.keys() & reading.values.keys():
                claim = Claim(entry.at, entry.seq, reading.values[name], entry.rank)
                pinned[name] = _hear_dissent(pinned[name], claim, lens.fields[name])
    return state._replace(cells={**state.cells, **pinned})


def commutes(entry: Entry, reading: Reading, lens: Lens) -> bool:
    """Tell whether `step` gives the right state for this entry even after entries that were observed later."""
    # After a late `null`, an `earliest` field needs the first value since, which no cell remembers.
    return entry.kind == "observation" and not any(
        value is None and lens.fields[name].merge == "earliest" for name, value in reading.values.items()
    )


def step(state: State, entry: Entry, reading: Reading, lens: Lens) -> State:
    """Apply one entry to a state."""
    at, seq, kind = entry.at, entry.seq, entry.kind
    cells, claims, deleted = dict(state.cells), state.claims, state.deleted
    if kind in CLAIMS:
        claims += 1
        adding = _adding(entry, lens) if "adds" in entry.payload else ()
        is_plain = kind == "observation" and not adding
        for name, value in reading.values.items():
            claim, field = _tuple(Claim, (at, seq, value, entry.rank)), lens.fields[name]
            if is_plain and name not in cells and value is not None and field.merge != "union":
                cells[name] = _tuple(Cell, (claim, None, None, None, None, None, None, None))
                continue
            cell = cells.get(name, EMPTY)
            if kind == "correction":
                cell = cell._replace(winner=None, floor=(at, seq))
                if entry.payload.get("pin"):
                    cell = cell._replace(pin=claim, dissent=None)
            if name in adding and type(value) is list:
                cell = _add(cell, Member(at, seq, at, seq, value))
            else:
                cell = _unite(cell, claim, field) if field.merge == "union" else _choose(cell, claim, field)
            cells[name] = _hear_dissent(cell, claim, field) if cell.pin else cell
        for name, (value, reason) in reading.preserved.items():
            cell = cells.get(name, EMPTY)
            if name in adding:
                cells[name] = _add(cell, Member(at, seq, at, seq, value, reason))
            else:
                cells[name] = _preserve(cell, PreservedClaim(at, seq, value, reason), lens.fields.get(name))
    elif kind == "removal":
        for name in reading.values.keys() | reading.preserved.keys():
            cells[name] = _remove(cells.get(name, EMPTY), (at, seq), name, reading, lens)
    elif kind == "release":
        for name in reading.values.keys() & cells.keys():
            cells[name] = cells[name]._replace(pin=None, dissent=None)
    elif kind in VISIBILITY:
        deleted = kind == "delete"
    return State(cells, at if at > state.latest else state.latest, claims, deleted)


def _adding(entry: Entry, lens: Lens) -> set[str]:
    """Return the names to which an entry adds. A field with a policy other than `latest` follows that instead."""
    fields = lens.plan(tuple(entry.payload["adds"]))
    return {field.name if field else key for key, field in fields if not field or field.merge == "latest"}


def _add(cell: Cell, addition: Member) -> Cell:
    key = ("=" if addition.reason is None else "?") + text_key(addition.value)
    if cell is EMPTY:
        return Cell(additions={key: addition})
    return cell._replace(additions=_united(cell.additions, {key: addition}))


def _choose(cell: Cell, claim: Claim, field: LensField) -> Cell:
    """Keep the claim that the `latest`, `earliest` or `priority` policy prefers."""
    held, stamp = cell.winner, (claim.at, claim.seq)
    if cell.floor and stamp < cell.floor:
        return cell
    if field.merge == "earliest":
        if claim.value is None:
            return cell._replace(winner=None, floor=stamp)
        wins = held is None or stamp < stamp_of(held)
    elif field.merge == "priority":
        wins = held is None or (claim.rank, stamp) > (held.rank, stamp_of(held))
    else:
        wins = held is None or stamp > stamp_of(held)
    return Cell(claim, *cell[1:]) if wins else cell


def _unite(cell: Cell, claim: Claim, field: LensField) -> Cell:
    """Add a claim's elements to a union, or clear it."""
    if claim.value is None:
        return cell._replace(floor=max(cell.floor or NEVER, (claim.at, claim.seq)))
    at, seq = claim.at, claim.seq
    arrivals = {}
    for value in claim.value:
        arrivals[element_key(field, value)] = _tuple(Member, (at, seq, at, seq, value, None, False))
    return _admit(cell, arrivals)


def _admit(cell: Cell, arrivals: dict[str, Member]) -> Cell:
    if cell is EMPTY:
        return _tuple(Cell, (None, arrivals, None, None, None, None, None, None))
    return cell._replace(members=_united(cell.members, arrivals))


def _united(held: Mapping[str, Member] | None, arrivals: dict[str, Member]) -> dict[str, Member]:
    members = dict(held or {})
    for key, new in arrivals.items():
        old = members.get(key, new)
        at, seq = max(stamp_of(old), stamp_of(new))
        members[key] = (old if _first_stamp(old) <= _first_stamp(new) else new)._replace(at=at, seq=seq)
    return members


def _preserve(cell: Cell, preserved: PreservedClaim, field: LensField | None) -> Cell:
    """Keep the latest value that the schema does not admit or, in a union, every one."""
    if field and field.merge == "union":
        at, seq, given, reason = preserved
        bare = type(given) is not list
        return _admit(cell, {preserved_key(v): Member(at, seq, at, seq, v, reason, bare) for v in elements(given)})
    if cell is EMPTY:
        return Cell(None, None, preserved)
    is_later = cell.preserved is None or stamp_of(preserved) > stamp_of(cell.preserved)
    return cell._replace(preserved=preserved) if is_later else cell


def _remove(cell: Cell, stamp: Stamp, name: str, reading: Reading, lens: Lens) -> Cell:
    keys = [element_key(lens.fields[name], value) for value in elements(reading.values.get(name))]
    keys += [preserved_key(value) for value in elements(reading.preserved.get(name, (None,))[0])]
    return cell._replace(removed={**(cell.removed or {}), **dict.fromkeys(keys, stamp)})


def _hear_dissent(cell: Cell, claim: Claim, field: LensField) -> Cell:
    """Remember the last-written claim that disagrees with the owner's pin."""
    newest = max(cell.pin.seq if cell.pin else 0, cell.dissent.seq if cell.dissent else 0)
    if cell.pin and claim.seq > newest and disagrees(claim.value, cell.pin.value, field):
        return cell._replace(dissent=claim)
    return cell


def disagrees(value: Json, held: Json, field: LensField) -> bool:
    """Tell whether a claim says something that the held value does not."""
    if value is None or held is None:
        return value is not held
    if field.merge == "union":
        return not {field.key(element) for element in value} <= {field.key(element) for element in held}
    return field.key(value) != field.key(held) if field.type == "decimal" and not field.list else not same(value, held)


def element_key(field: LensField, value: Json) -> str:
    """Return the key under which a cell knows an element of a list."""
    return f"={field.key(value)}"


def preserved_key(value: Json) -> str:
    """Return the key under which a cell knows a preserved element."""
    return f"?{text_key(value)}"
