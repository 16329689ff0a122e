"""An entity's state as the text in its row."""

from collections.abc import Callable

import orjson

from neotoma_core.model.reducer import ONLY_WINNER, Cell, Claim, Member, PreservedClaim, State
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import snapshot_of, with_additions
from neotoma_core.model.values.text import Json

_PRESERVED = Cell._fields.index("preserved")


def encode(state: State) -> str:
    """Return a state as JSON that is the same however the state was reached."""
    return joined([{}, state.latest, state.claims, state.deleted], state)


def parted(text: str, is_wanted: Callable[[str], bool]) -> tuple[list[Json], State]:
    """Return a state's JSON without the wanted cells, and a state of those cells alone."""
    cells, *others = rest = orjson.loads(text)
    return rest, State({name: _cell(*cells.pop(name)) for name in list(cells) if is_wanted(name)}, *others)


def joined(rest: list[Json], part: State) -> str:
    """Return the text of a state that `parted` took cells from, with those of another in their place."""
    cells = rest[0]
    for name, cell in part.cells.items():  # A slice is a plain tuple, which orjson writes without calling back.
        cells[name] = (cell[0] and cell[0][:],) if cell[1:] == ONLY_WINNER else _trimmed(cell)
    return orjson.dumps(rest, default=tuple, option=orjson.OPT_SORT_KEYS).decode()


def has_plain_value(rest: list[Json], name: str | None) -> bool:
    """Tell whether a state's JSON has a cell that holds a value and nothing else."""
    cell = rest[0].get(name, ())
    return len(cell) == 1 and bool(cell[0]) and cell[0][2] is not None


def _trimmed(cell: Cell) -> list[object]:
    parts: list[object] = list(cell)
    while parts[-1] is None:
        parts.pop()
    return parts


def decode(text: str) -> State:
    """Return the state that `encode` wrote."""
    cells, *rest = orjson.loads(text)
    return State({name: _cell(*parts) for name, parts in cells.items()}, *rest)


def _cell(
    winner: Json,
    members: Json = None,
    preserved: Json = None,
    floor: Json = None,
    removed: Json = None,
    pin: Json = None,
    dissent: Json = None,
    additions: Json = None,
) -> Cell:
    return Cell(
        winner and Claim(*winner),
        members and {key: Member(*member) for key, member in members.items()},
        preserved and PreservedClaim(*preserved),
        floor and tuple(floor),
        removed and {key: (at, seq) for key, (at, seq) in removed.items()},
        pin and Claim(*pin),
        dissent and Claim(*dissent),
        additions and {key: Member(*member) for key, member in additions.items()},
    )


def unknown_values(text: str, names: list[str]) -> list[tuple[str, int, Json]]:
    """Return the name, position and value of some fields that the schema lacks, without decoding the whole state."""
    cells, *_ = orjson.loads(text)
    claims = ((name, _preserved(cells[name])) for name in names if name in cells)
    return [(name, seq, value) for name, (_, seq, value, _) in claims if value is not None]


def _preserved(parts: list[Json]) -> Json:
    return parts[_PRESERVED] if len(parts) < len(Cell._fields) else with_additions(_cell(*parts), None).preserved


def cell_names(text: str) -> tuple[str, ...]:
    """Return every name that a state has a cell for."""
    return tuple(orjson.loads(text)[0])


def written_values(text: str, lens: Lens, wanted: Callable[[str], bool]) -> list[tuple[str, Json]]:
    """Return the wanted values of a state, preserved ones too, without the ids in its refs."""
    values = []
    for name, cell in orjson.loads(text)[0].items():
        if len(cell) == 1:  # Nearly every cell holds just its winner, and then the state need not be decoded.
            if wanted(name) and lens.fields[name].type != "ref":
                values.append((name, cell[0][2]))
        elif wanted(name):
            snapshot = snapshot_of(State({name: _cell(*cell)}, claims=1), lens)
            if name in snapshot.fields and lens.fields[name].type != "ref":
                values.append((name, snapshot.fields[name]))
            if name in snapshot.preserved:
                values.append((name, snapshot.preserved[name]))
    return values
