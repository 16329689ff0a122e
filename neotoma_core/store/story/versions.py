"""An entity's versions, and which of them is in force on a day."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from neotoma_core.model.values.date_roles import is_to_do
from neotoma_core.model.versions import Standing, period_keys, terms
from neotoma_core.store.agenda.date_keys import date_keys
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query.reader import Reader

_REVISED = 500


class Version(NamedTuple):
    """An entity with the values that hold from `since` through `until`. `keys` are those that give the period."""

    since: date | None
    until: date | None
    state: Standing
    entity: Tracked
    keys: set[str]


def of(reader: Reader, entity: Tracked, day: date) -> list[Version]:
    """Return an entity's versions in order of time, or none if its values have no period."""
    if not (keys := period_keys(entity.snapshot, entity.lens)):
        return []
    found = []
    for term in terms(Past(reader.db).entries(entity.id, entity.lens), entity.lens, keys):
        then = Tracked(entity.n, entity.id, entity.written_type, entity.lens)
        then.state, then.snapshot = entity.state, term.snapshot
        found.append(Version(term.since, term.until, term.standing_on(day), then, keys))
    return found


def about_to_change(reader: Reader, types: Collection[str], day: date) -> list[int]:
    """Return the entities that have one version in force on a day and another to come, among those last revised."""
    revised = _revised(reader, types)
    return [one.n for one in revised if {"in_force", "coming"} <= {version.state for version in of(reader, one, day)}]


def in_force(reader: Reader, entity_type: str, day: date) -> list[Tracked]:
    """Return the entities of a type that have several versions, each as the one in force on a day has it."""
    found = (of(reader, one, day) for one in _revised(reader, [entity_type]) if not one.deleted)
    return [one.entity for several in found if several[1:] for one in several if one.state == "in_force"]


def _revised(reader: Reader, types: Collection[str]) -> list[Tracked]:
    keys = (key for key in date_keys(reader, types) if key.meaning in ("begins", "ends") and not is_to_do(key.name))
    sql = (
        f"select entity from entries where entity in (select entity from vals where slot in {IN_LIST})"
        " group by entity having count(*) > 1 order by max(seq) desc limit ?"
    )
    numbers = reader.db.column(sql, (listed(key.slot for key in keys), _REVISED))
    return list(map(reader.entities.candidate, numbers))
