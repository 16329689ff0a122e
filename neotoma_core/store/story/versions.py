"""An entity's versions, and which of them is in force on a day."""

from datetime import date
from typing import NamedTuple

from neotoma_core.model.versions import Standing, period_keys, terms
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query.reader import Reader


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
