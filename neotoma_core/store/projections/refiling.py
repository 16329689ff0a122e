"""Finds the entities that other filing rules may file differently, from the value index."""

from collections.abc import Iterable

from neotoma_core.model.filing.conditions import Test
from neotoma_core.model.filing.index import anchor
from neotoma_core.model.filing.rules import Reading, Rules
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import label
from neotoma_core.model.values.types import LONG_KEY
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.projections.tables import LIVE, Role


def touched(db: Database, old: Rules | None, lens: Lens) -> set[int]:
    """Return the live entities of a lens's type on which its rules and some earlier ones may differ."""
    before, after = (rules.readings if rules else {} for rules in (old, lens.rules))
    changed = {n for n in before | after if n not in before or n not in after or before[n].effect != after[n].effect}
    found = _holding(db, _filed_slots(db, lens), changed) | may_fit(
        db, lens, [after[n] for n in changed if n in after and after[n].values]
    )
    if old and lens.rules and (renamed := {one for one, _ in old.names.items() ^ lens.rules.names.items()}):
        found |= _holding(db, _slots(db, lens, Role.FIELD, [field.name for field in lens.refs]), renamed)
    return found


def _filed_slots(db: Database, lens: Lens) -> list[int]:
    return db.column("select id from slots where type = ? and role = ?", (lens.type, Role.FILED))


def count_filed(db: Database, lens: Lens, rule: int) -> int:
    """Return how many entities have a value from a rule."""
    sql = f"select count(distinct entity) from vals where slot in {IN_LIST} and value = ?"
    return int(db.value(sql, (listed(_filed_slots(db, lens)), rule)))


def may_fit(db: Database, lens: Lens, readings: list[Reading]) -> set[int]:
    """Return every entity that fits any of some rules, and few that do not."""
    found: set[int] = set()
    for reading in readings:
        # The index lacks a default that a rule has replaced.
        if not (test := anchor(one for one in reading.tests if one.field.name not in lens.defaults)):
            return set(db.numbers(f"select n as entity from entities where status = {LIVE} and type = ?", (lens.type,)))
        found |= _meeting(db, lens, test)
    return found


def _meeting(db: Database, lens: Lens, test: Test) -> set[int]:
    name = [test.field.name]
    slots = [slot for role in (Role.FIELD, Role.PRESERVED, Role.ANSWERED) for slot in _slots(db, lens, role, name)]
    names = lens.rules.names if lens.rules and test.field.type == "ref" else {}
    wanted: list[object] = [*test.keys, *(one for one, called in names.items() if test.finds(called))]
    if test.operator != "=":
        # The index holds only the start of a long text, and a phone number as its digits.
        keys = map(str, db.column(f"select distinct value from vals where slot in {IN_LIST}", (listed(slots),)))
        wanted += [key for key in keys if len(key) > LONG_KEY or test.field.type == "phone" or test.finds(key)]
    return _holding(db, slots, wanted)


def _slots(db: Database, lens: Lens, role: Role, names: list[str]) -> list[int]:
    rows = db.execute("select id, name from slots where type = ? and role = ?", (lens.type, role))
    return [slot for slot, name in rows if label(name) in map(label, names)]


def _holding(db: Database, slots: list[int], values: Iterable[object]) -> set[int]:
    sql = f"select entity from vals where slot in {IN_LIST} and value in {IN_LIST}"
    return set(db.numbers(sql, (listed(slots), listed(values))))
