"""A type's value index as it would be if some preserved names were fields, for one query."""

from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Lens, Unpromoted
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.story.as_of import AsOf
from neotoma_core.store.story.past_values import PastValues


class UnpromotedValues(PastValues):
    """The entities that hold such a name stand in the table of the changed ones, read through `lens`."""

    def __init__(self, as_of: AsOf, lens: Lens, wanted: Unpromoted) -> None:
        schema = lens.schema or Schema(name=lens.type)
        self.lens = Lens(lens.type, schema.model_copy(update={"fields": {**schema.fields, **wanted.fields}}))
        self._wanted = wanted
        super().__init__(as_of, lens.type)

    def _differing(self) -> tuple[set[int], list[Tracked]]:
        reader, keys = self.as_of.reader, (key for field in self._wanted.fields.values() for key in field.aliases)
        stale, live = (set[int](), []) if self.as_of.is_present else super()._differing()
        slots = listed(reader.slots.find(self.lens.type, Role.PRESERVED, key) for key in keys)
        holders = set(reader.db.numbers(f"select entity from vals where slot in {IN_LIST}", (slots,))) - stale
        return stale | holders, list(map(self._read, [*live, *map(reader.entities.candidate, sorted(holders))]))

    def _read(self, entity: Tracked) -> Tracked:
        snapshot, zone = entity.snapshot, self.as_of.reader.zone
        fields, preserved = dict(snapshot.fields), dict(snapshot.preserved)
        # Of two spellings the later counts, as it would in a field.
        for key, claim in sorted(snapshot.preserved_origins.items(), key=lambda pair: (pair[1].at, pair[1].seq)):
            if (field := self.lens.field(key)) and field.name in self._wanted.fields and key in snapshot.preserved:
                reading = self.lens.read({key: claim.value}, {}, zone)
                is_clear = self._wanted.is_clear(claim.value, field)
                for values, name in ((preserved, key), (preserved, field.name), (fields, field.name)):
                    values.pop(name, None)
                if is_clear and reading.values.get(field.name) is not None:
                    fields[field.name] = reading.values[field.name]
                if reading.preserved or not is_clear:
                    preserved[field.name] = claim.value
        read = Tracked(entity.n, entity.id, entity.written_type, self.lens)
        read.state, read.snapshot = entity.state, snapshot._replace(fields=fields, preserved=preserved)
        return read
