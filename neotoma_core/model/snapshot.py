"""An entity's state as people see it: its name, its fields and its preserved values."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from neotoma_core.model import reducer
from neotoma_core.model.history import AGENT_RANK, EMPTY, Entry, stamp_of
from neotoma_core.model.reducer import NEVER, ONLY_WINNER, Cell, Claim, Member, PreservedClaim, State, disagrees, step
from neotoma_core.model.schema.lens import Lens, LensField, Reading
from neotoma_core.model.values.text import Json, as_text, clip, label, same
from neotoma_core.model.values.types import elements

NAME_LENGTH = 120
_ONLY_MEMBERS = ONLY_WINNER[1:]


class Filing(NamedTuple):
    """An entity's values before its filing rules, and the number of the rule that filled each field."""

    observed: "Snapshot"
    rules: dict[str, int]


class Snapshot(NamedTuple):
    """An entity's values. `origins` and `preserved_origins` hold the claim behind each that was observed."""

    fields: dict[str, Json]
    preserved: dict[str, Json]
    origins: dict[str, Claim]
    preserved_origins: dict[str, PreservedClaim]
    filing: Filing | None = None

    @property
    def observed(self) -> "Snapshot":
        """The values without those that filing rules gave. Identity, history and conditions go by these."""
        return self.filing.observed if self.filing else self

    @property
    def filed(self) -> Mapping[str, int]:
        """The fields that filing rules filled, each with its rule's number."""
        return self.filing.rules if self.filing else EMPTY


NOTHING = Snapshot({}, {}, {}, {})


def snapshot_of(state: State, lens: Lens) -> Snapshot:
    """Return the values that a state holds, with those that filing rules add."""
    observed = observed_in(state, lens)
    return lens.rules.file(observed, state.cells) if lens.rules and state.claims else observed


def observed_in(state: State, lens: Lens) -> Snapshot:
    """Return the values that a state holds."""
    if not state.claims:
        return NOTHING
    fields, preserved, origins, preserved_values = dict(lens.defaults), {}, {}, {}
    for name, cell in state.cells.items():
        if cell[1:] == ONLY_WINNER and (only := cell.winner) and only.value is not None:  # As nearly every cell is.
            fields[name], origins[name] = only.value, only
            continue
        if cell.members and cell[2:] == _ONLY_MEMBERS and len(cell.members) == 1:
            [one] = cell.members.values()
            if one.reason is None:
                fields[name] = value = [one.value]
                origins[name] = Claim(one.at, one.seq, value, 0)
                continue
        if cell.additions:
            cell = with_additions(cell, lens.fields.get(name))
        claim, preserved_claim = cell.winner, cell.preserved
        if cell.members or cell.pin or cell.removed or (preserved_claim and (claim or cell.floor)):
            claim, preserved_claim = _current(cell, lens.fields.get(name))
        if claim and claim.value is not None:
            fields[name], origins[name] = claim.value, claim
        if preserved_claim and preserved_claim.value is not None:
            preserved[name], preserved_values[name] = preserved_claim.value, preserved_claim
    return Snapshot(fields, preserved, origins, preserved_values)


def with_additions(cell: Cell, field: LensField | None) -> Cell:
    """Return a cell whose value, and whose preserved value, have the lists that were added to them since."""
    if cell.additions and len(cell.additions) == 1 and not any(cell[:-1]):  # The usual case, in a bulk write too.
        [only] = cell.additions.values()
        if only.reason is not None:
            return Cell(None, None, PreservedClaim(only.at, only.seq, only.value, only.reason))
    since = max(cell.floor or NEVER, stamp_of(cell.winner) if cell.winner else NEVER)
    added = sorted((cell.additions or {}).values(), key=lambda one: (one.first_at, one.first_seq))
    if read := [one for one in added if one.reason is None and stamp_of(one) > since]:
        key = partial(reducer.element_key, field) if field and field.list else reducer.preserved_key
        value = _extended(cell, [*filter(None, [cell.winner]), *read], key)
        cell = cell._replace(winner=Claim(*max(map(stamp_of, read)), value, AGENT_RANK))
    base = [cell.preserved] if cell.preserved and stamp_of(cell.preserved) >= since else []
    if kept := [one for one in added if one.reason is not None and stamp_of(one) > max([since, *map(stamp_of, base)])]:
        value = _extended(cell, [*base, *kept], reducer.preserved_key)
        # What could not be read of one list stays in view when a later list adds more that can.
        cell = cell._replace(preserved=PreservedClaim(*max(map(stamp_of, kept + read)), value, kept[-1].reason or ""))
    return cell


def _extended(cell: Cell, lists: list[Claim | PreservedClaim | Member], key: Callable[[Json], str]) -> Json:
    """Return the first list as it was given, followed by the new elements of the others."""
    first, *others = (_not_removed(cell, one, key) for one in lists)
    if not others:
        return first
    whole = list(elements(first))
    seen = set(map(key, whole))
    for element in (element for other in others for element in elements(other)):
        if key(element) not in seen:
            seen.add(key(element))
            whole.append(element)
    return whole or None


def _current(cell: Cell, field: LensField | None) -> tuple[Claim | None, PreservedClaim | None]:
    claim, preserved = _union(cell) if cell.members else (cell.winner, cell.preserved)
    # A later readable value answers an unreadable one; the history still has both.
    if preserved and not cell.members:
        answered = max(cell.floor or NEVER, stamp_of(claim) if claim else NEVER)
        preserved = None if stamp_of(preserved) < answered else preserved
    if cell.pin:
        claim = cell.pin
    if cell.removed and field and field.list:
        if claim and (cell.pin or not cell.members):
            claim = claim._replace(value=_not_removed(cell, claim, partial(reducer.element_key, field)))
        if preserved and not cell.members:
            preserved = preserved._replace(value=_not_removed(cell, preserved, reducer.preserved_key))
    return claim, preserved


def _not_removed(cell: Cell, said: Claim | PreservedClaim | Member, key: Callable[[Json], str]) -> Json:
    removed = cell.removed or {}
    kept = [value for value in elements(said.value) if removed.get(key(value), NEVER) < stamp_of(said)]
    return said.value if len(kept) == len(elements(said.value)) else kept or None


def _union(cell: Cell) -> tuple[Claim | None, PreservedClaim | None]:
    """Return the elements that stand, sorted by when each was first observed and then by value."""
    members = list((cell.members or {}).items())
    if cell.floor or cell.removed:
        floor, removed = cell.floor or NEVER, cell.removed or {}
        members = [(key, one) for key, one in members if stamp_of(one) >= max(floor, removed.get(key, NEVER))]
    if len(members) > 1:
        members.sort(key=lambda m: (m[1].first_at, m[1].value if type(m[1].value) is int else 0, m[0]))
    good = [member for _, member in members if member.reason is None]
    claim = Claim(*max(map(stamp_of, good)), [m.value for m in good], 0) if good else None
    if len(good) == len(members):
        return claim, None
    bad = [member for _, member in members if member.reason is not None]
    given = bad[0].value if len(bad) == 1 and bad[0].bare else [member.value for member in bad]
    return claim, PreservedClaim(*max(map(stamp_of, bad)), given, bad[0].reason or "")


def conflicts_of(state: State) -> dict[str, Claim]:
    """Return, for each pinned field, the last claim that the pin overruled."""
    return {name: cell.dissent for name, cell in state.cells.items() if cell.dissent}


def unnamed(entity_type: str) -> str:
    """Return the name of an entity that has none."""
    return f"Unnamed {entity_type}"


def name_of(snapshot: Snapshot, lens: Lens) -> str:
    """Return what to call an entity: its name field, else a key or, if its type has no name field, its first text."""
    name = snapshot.fields.get(lens.name_field or "")
    if name is None and snapshot is not NOTHING:
        name = next(_stand_ins(snapshot, lens), None)
    return unnamed(lens.type) if name is None else clip(name if type(name) is str else as_text(name), NAME_LENGTH)


def _stand_ins(snapshot: Snapshot, lens: Lens) -> Iterator[Json]:
    preserved = sorted(snapshot.preserved.items())
    for wanted in (label(lens.name_field or "name"), "name", "title"):
        yield from (value for key, value in preserved if label(key) == wanted)
    for key in lens.identity.keys:
        yield from elements(snapshot.fields.get(key))
    if lens.schema is None or lens.name_field is None:
        texts = [snapshot.fields.get(name) for name, field in lens.fields.items() if field.type == "text"]
        values = (*texts, *dict(preserved).values())
        yield from (value for value in values if type(value) is str and value[0].isalpha())


def differences(before: Snapshot, after: Snapshot, lens: Lens) -> list[str]:
    """Return the names of the fields and preserved values that differ, filing rules apart."""
    after = after.observed
    if before is NOTHING or (before := before.observed) is NOTHING:
        return sorted({*after.fields, *after.preserved} if after.preserved else after.fields)
    names = {
        n
        for n in before.preserved.keys() | after.preserved.keys()
        if not same(before.preserved.get(n), after.preserved.get(n))
    }
    for name in before.fields.keys() | after.fields.keys():
        old, new = before.fields.get(name), after.fields.get(name)
        if not same(old, new) and (lens.fields[name].list or disagrees(new, old, lens.fields[name])):
            names.add(name)
    return sorted(names)


def lost_in_merge(keep: Snapshot, drop: Snapshot, merged: Snapshot, lens: Lens) -> dict[str, Json]:
    """Return what must be said again after a merge: the kept name, and values that the other side once cleared."""
    lost: dict[str, Json] = {}
    merged = merged.observed
    for name, field in lens.fields.items():
        had = [side.fields[name] for side in (keep, drop) if name in side.origins]
        if field.merge == "union":
            whole = {field.key(value): value for values in (merged.fields.get(name, ()), *had) for value in values}
            if len(whole) > len(merged.fields.get(name, ())):
                lost[name] = list(whole.values())
        elif had and (name not in merged.origins or (name == lens.name_field and merged.fields[name] != had[0])):
            lost[name] = had[0]
    return lost


class Turn(NamedTuple):
    """One entry in an entity's life, with the state that it led to and the names that it changed."""

    entry: Entry
    reading: Reading
    state: State
    before: Snapshot
    after: Snapshot
    changed: list[str]


def trace(entries: Iterable[Entry], lens: Lens) -> Iterator[Turn]:
    """Reduce an entity's entries one at a time, in the order in which they were observed."""
    state, before = State(), NOTHING
    for entry in sorted(entries):
        reading = lens.read(entry.fields, entry.refs, entry.zone)
        state = step(state, entry, reading, lens)
        after = observed_in(state, lens)
        yield Turn(entry, reading, state, before, after, differences(before, after, lens))
        before = after
