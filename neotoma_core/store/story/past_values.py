"""A type's value index as it was at a time: the present one, with the changed entities in a table of their own."""

from neotoma_core.model.values.types import elements, text_key
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.story.as_of import AsOf

PREFIX = "with vals as not materialized (select * from temp.past_vals) "
"""Makes a query of the value index read the values of the changed entities instead."""


class PastValues:
    """`stale` has the entities whose rows in the index do not hold, and `replayed` those that were there, as they were.

    A connection holds the values of one type and time, until the next are made.
    """

    def __init__(self, as_of: AsOf, entity_type: str) -> None:
        self.as_of, self._type = as_of, entity_type
        self.stale, live = self._differing()
        self.replayed = {one.n: one for one in live}
        self.slots: dict[tuple[Role, str], int] = {}
        """The slots of the names that the changed entities held."""
        db = as_of.reader.db
        db.execute(
            "create table if not exists temp.past_vals"
            " (entity integer, slot integer, value, primary key (entity, slot, value)) without rowid"
        )
        db.execute("create index if not exists temp.past_vals_value on past_vals (slot, value)")
        db.execute("delete from temp.past_vals")
        db.insert("temp.past_vals", [row for one in live for row in self._rows(one)], ignore=True)

    def _differing(self) -> tuple[set[int], list[Tracked]]:
        return self.as_of.differing(self._type)

    def _rows(self, entity: Tracked) -> list[tuple[int, int, object]]:
        rows: list[tuple[int, int, object]] = []
        for name, value in entity.snapshot.fields.items():
            field, slot = entity.lens.fields[name], self._slot(Role.FIELD, name)
            rows += [(entity.n, slot, field.key(one)) for one in (value if field.list else [value])]
        for name, value in entity.snapshot.preserved.items():
            rows += [(entity.n, self._slot(Role.PRESERVED, name), text_key(one)) for one in elements(value) or [value]]
        return rows

    def _slot(self, role: Role, name: str) -> int:
        """Return a name's slot, or a negative number if the index has never held a value under it."""
        if (role, name) not in self.slots:
            self.slots[role, name] = self.as_of.reader.slots.find(self._type, role, name) or -1 - len(self.slots)
        return self.slots[role, name]


class ValuesInForce(PastValues):
    """The present index, with some entities as one of their versions has them."""

    def __init__(self, as_of: AsOf, entity_type: str, versions: list[Tracked]) -> None:
        self._versions = versions
        super().__init__(as_of, entity_type)

    def _differing(self) -> tuple[set[int], list[Tracked]]:
        return {one.n for one in self._versions}, self._versions
