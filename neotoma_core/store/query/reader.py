"""What every query needs: the schemas, the reader's zone, and entities as results."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from zoneinfo import ZoneInfo

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.ids import rule_id
from neotoma_core.model.records import type_name
from neotoma_core.model.reducer import State
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import name_of, snapshot_of
from neotoma_core.model.values.text import Json, nearest, quoted
from neotoma_core.model.values.types import elements
from neotoma_core.results import Mention
from neotoma_core.store.agents import access
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import catalog
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.projections.tables import ANY_STATUS, DELETED, LIVE
from neotoma_core.store.query import names


class Window(NamedTuple):
    """The part of a list that was asked for."""

    limit: int
    offset: int

    @property
    def slice(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


def window(limit: object, offset: object) -> Window:
    """Check a limit and an offset. No limit means the whole list."""
    checked = []
    for name, number in (("limit", 2**60 if limit is None else limit), ("offset", offset)):
        if type(number) is not int or number < 0:
            raise NeotomaError(f"{name} must be a whole number, 0 or more, not {quoted(repr(number))}.")
        checked.append(min(number, 2**60))
    return Window(*checked)


def as_mention(entity: Tracked) -> Mention:
    """Return an entity's id, type and name, as a result."""
    return Mention(id=entity.id, type=entity.lens.type, name=entity.name)


class Reader:
    """Reads one state of the store."""

    def __init__(self, db: Database, zone: ZoneInfo) -> None:
        self.db, self.zone = db, zone
        self.catalog = catalog.current(db)
        self.entities = Entities(db, self.catalog)
        self.slots = self.entities.slots

    def resolve(self, given: object) -> Tracked:
        """Return the entity, deleted or not, that an id or a name stands for."""
        return names.resolve(self.db, self.entities, given)

    def live(self, given: object) -> Tracked:
        """Return the entity that an id or a name stands for, unless it is deleted."""
        return names.live(self.resolve(given))

    def lens(self, entity_type: object) -> Lens:
        """Return the lens of a type that has a schema or has had an entity."""
        if (lens := self.catalog.lens(type_name(entity_type))).type in self.db.hidden:
            raise access.hidden_type(lens.type)
        if lens.schema or self.db.value(f"select 1 from entities where {ANY_STATUS} and type = ?", (lens.type,)):
            return lens
        near = nearest(lens.type, {*self.catalog.schemas, *self.counts()})
        hint, fix = (f" Did you mean {near}?", "") if near else ("", "`neotoma schema list` shows the types.")
        raise NotFound(
            f"There is no type {quoted(lens.type)}.{hint}", code="no_type", fix=fix, type=lens.type, near=near
        )

    def counts(self) -> dict[str, int]:
        """Return how many live entities each type has."""
        return dict(self.db.execute(f"select type, count(*) from entities where status = {LIVE} group by type"))

    def names(self, entity_ids: Iterable[str]) -> dict[str, str]:
        """Return the current names of some entities."""
        return {entity_id: name for entity_id, name, _ in self._targets(entity_ids)}

    def _targets(self, entity_ids: Iterable[str]) -> list[tuple[str, str, bool]]:
        """Return the id and the name of some entities, and whether each is deleted."""
        if not (wanted := set(entity_ids)):
            return []
        sql = (
            f"select a.id, b.name, b.status = {DELETED} from entities a"
            f" join entities b on b.id = coalesce(a.survivor, a.id) where a.id in {IN_LIST} order by 1"
        )
        return self.db.execute(sql, (listed(wanted),)).fetchall()

    def described(self, entity_id: str, lens: Lens, state: State) -> dict[str, Json]:
        """Return a state as the data of an `Entity`."""
        snapshot = snapshot_of(state, lens)
        targets = self._targets(refs_in(snapshot.fields, lens))
        return {
            "id": entity_id,
            "type": lens.type,
            "name": name_of(snapshot, lens),
            "fields": {name: snapshot.fields[name] for name in lens.fields if name in snapshot.fields},
            "preserved": dict(sorted(snapshot.preserved.items())),
            "reasons": {
                name: lens.reason(preserved.reason) for name, preserved in sorted(snapshot.preserved_origins.items())
            },
            "names": {target: name for target, name, _ in targets},
            "deleted_refs": [target for target, _, is_deleted in targets if is_deleted],
            "pinned": sorted(name for name, cell in state.cells.items() if cell.pin),
            "deleted": state.deleted,
            "filed": {name: rule_id(number) for name, number in snapshot.filed.items()},
        }

    def numbered(self, numbers: Iterable[int]) -> list[dict[str, Json]]:
        """Return entities, by number, as the data of an `Entity` each."""
        return [self.described(e.id, e.lens, e.state) for e in map(self.entities.candidate, numbers)]


def refs_in(values: Mapping[str, Json], lens: Lens) -> list[str]:
    """Return the ids in the ref fields among some values."""
    return [target for field in lens.refs for target in elements(values.get(field.name))]
