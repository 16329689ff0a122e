"""Puts the timeline in order for the long histories that were given late observations, without waiting for a lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from neotoma_core.errors import NeotomaError
from neotoma_core.model import lineage
from neotoma_core.model.snapshot import NOTHING
from neotoma_core.store.file.database import FAULTS, Database
from neotoma_core.store.log import catalog
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Entities
from neotoma_core.store.projections.projector import Projector
from neotoma_core.store.projections.tables import LIVE, Role

_UNSETTLED = "select n from entities where unsettled"
_IN_ORDER = (
    "(select * from main.moments where field != '' or entity not in (select n from main.entities where unsettled)"
    " union all select * from temp.late_moments)"
)


@contextmanager
def in_order(db: Database) -> Iterator[None]:
    """Read one state of the store with its timeline in order: for good if the lock is free, and else for this read."""
    with db.transaction():
        if not db.value(_UNSETTLED):
            yield
            return
    _settle(db)
    with db.transaction():
        if not db.value(_UNSETTLED) or db.value("select 1 from temp.sqlite_master where name = 'late_moments'"):
            yield
            return
        with db.savepoint(keep=False):
            _overlay(db)
            yield


def _settle(db: Database) -> None:
    try:
        with db.impatient(0), db.transaction(write=True), db.unscreened():
            Projector(db, catalog.current(db)).reduce_again(db.column(_UNSETTLED))
    except NeotomaError as error:
        if error.code not in FAULTS:
            raise


def _overlay(db: Database) -> None:
    """Put a temporary view in the place of `moments`, or under an agent's own view of it."""
    with db.unscreened():
        db.execute("create temp table late_moments as select * from main.moments where 0")
        db.insert("temp.late_moments", list(_changes(db)))
    view = db.value("select sql from temp.sqlite_master where name = 'moments'")
    rows = view[view.index("select") :] if view else "select * from main.moments"
    db.execute("drop view if exists temp.moments")
    db.execute(f"create temp view moments as {rows.replace('main.moments', _IN_ORDER)}")


def _changes(db: Database) -> Iterator[tuple[int, str, int, int, bool, int, bool]]:
    """Yield the rows that the changes of the unsettled entities will have on the timeline."""
    entities, past = Entities(db, catalog.current(db)), Past(db)
    for entity in map(entities.candidate, db.column(f"{_UNSETTLED} and +status = {LIVE}")):
        lens, events = entity.lens, past.events(entity.id)
        slot = entities.slots.find(lens.type, Role.TYPE, "")
        for turn in lineage.story(past.entries(entity.id, lens), events, lens):
            if turn.changed or turn.entry in events:
                has_own_date = turn.before is NOTHING and lens.happens_on in turn.after.observed.fields
                yield entity.n, "", turn.entry.seq, turn.entry.at, False, slot, has_own_date
