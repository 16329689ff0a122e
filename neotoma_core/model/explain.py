"""Says in words why a value won, and why the others did not."""

from typing import Literal, TypeAlias

from neotoma_core.model.history import AGENT_RANK, IMPORT_RANK, OWNER_RANK, stamp_of
from neotoma_core.model.reducer import EMPTY, NEVER, State, disagrees
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import Snapshot, Turn
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import elements, text_key

Rule: TypeAlias = Literal["latest", "earliest", "priority", "union", "pinned", "default", "preserved", "filed"]
Verdict: TypeAlias = Literal["current", "agrees", "superseded", "overruled", "preserved"]

_RULES = {
    "latest": "The most recently observed value wins.",
    "earliest": "The first value that was observed wins.",
    "priority": "The owner's word wins over an import's, and an import's over an agent's; then the latest wins.",
    "union": "Every element that was observed is kept, until it is removed.",
}
_MERGE = "A merge keeps the name of the entity that stays, and what only the other side had cleared."
_SPEAKERS = {AGENT_RANK: "an agent", IMPORT_RANK: "an import", OWNER_RANK: "the owner"}


def explain_policy(name: str, state: State, snapshot: Snapshot, lens: Lens, made_by: str | None) -> tuple[Rule, str]:
    """Return the rule that decided a field's value, and a sentence on it. A kind of decision may have made it."""
    field = lens.fields.get(name)
    if name in snapshot.filed:
        return "filed", "No observation gives this field a value, so a filing rule does."
    if state.cells.get(name, EMPTY).pin and made_by == "conflict":
        return "pinned", "The owner settled a conflict with this value, which holds until they release it."
    if state.cells.get(name, EMPTY).pin:
        return "pinned", "The owner corrected this value, which holds until they release it."
    if field is None or (name in snapshot.preserved_origins and name not in snapshot.fields):
        reason = lens.reason(snapshot.preserved_origins[name].reason if name in snapshot.preserved_origins else "")
        return "preserved", f"Kept as it was given: {reason}."
    if name in snapshot.fields and name not in snapshot.origins:
        return "default", "Nothing sets this field, so the schema's default applies."
    if made_by == "merge":
        return field.merge, _MERGE
    return field.merge, _RULES[field.merge]


def judge(turn: Turn, name: str, state: State, snapshot: Snapshot, lens: Lens, kept: set[int]) -> tuple[Verdict, str]:
    """Return what became of one observation's value for a field, and a sentence on it. Merges wrote those `kept`."""
    entry, cell = turn.entry, state.cells.get(name, EMPTY)
    if name not in turn.reading.values:
        preserved = snapshot.preserved_origins.get(name)
        is_part = preserved and cell.additions and _is_part(turn.reading.preserved[name][0], preserved.value)
        if name in lens.fields or is_part or (preserved and preserved.seq == entry.seq):
            return "preserved", f"Kept as it was given: {lens.reason(turn.reading.preserved[name][1])}."
        if preserved and preserved.value == turn.reading.preserved[name][0]:
            return "agrees", "Says the same."
        return "superseded", "A later value took its place."
    field, value, origin = lens.fields[name], turn.reading.values[name], snapshot.origins.get(name)
    winner = origin or cell.pin or cell.winner
    if winner and winner.seq == entry.seq:
        if entry.seq in kept:
            return "current", "Kept in the merge."
        return "current", "Cleared the field." if value is None else "Gave the current value."
    if cell.additions and origin and value and _is_part(value, origin.value):
        return "current", "Gave part of the list."
    if not disagrees(value, origin.value if origin else None, field):
        return (
            ("current", "Gave part of the list.") if field.merge == "union" and value else ("agrees", "Says the same.")
        )
    if cell.pin and entry.seq > cell.pin.seq:
        return "overruled", "The owner's correction overrules it."
    if cell.floor and cell.floor[1] in kept and stamp_of(entry) < cell.floor:
        return "superseded", "A merge kept another value."
    if cell.pin or stamp_of(entry) < (cell.floor or NEVER):
        return "superseded", "A correction, or clearing the field, took its place."
    if field.merge == "union":
        return "superseded", "Some or all of it has left the list."
    if field.merge == "earliest":
        return "superseded", "An earlier value stands."
    if field.merge == "priority" and winner and winner.rank > entry.rank:
        return "superseded", f"It came from {_SPEAKERS[entry.rank]}, and the value from {_SPEAKERS[winner.rank]}."
    return "superseded", "A later value took its place."


def _is_part(given: Json, whole: Json) -> bool:
    keys = set(map(text_key, elements(given)))
    return bool(keys) and keys <= set(map(text_key, elements(whole)))
