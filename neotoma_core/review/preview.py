"""What a change would do, worked out by the same reduction but without a write."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from neotoma_core.model import ids
from neotoma_core.model.history import Entry
from neotoma_core.model.reducer import State, reduce
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Catalog, Lens, LensField, ref_text
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.text import Json, canonical, fold, same
from neotoma_core.model.values.types import elements
from neotoma_core.results import Entity, FieldChange, Preview, PreviewRow
from neotoma_core.review.evidence import SAMPLES, samples
from neotoma_core.store import Past, PreservedRow, Reader, Role, Tracked, in_bulk, names, queries, value_queries

LAST_SEQ = 2**62
"""The position of an entry that is only previewed: after all real ones."""
_TRIED = 60
"""How many entities are reduced in search of sample rows that change."""


class Previewer:
    """Works out one preview on one state of the store."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._past = reader, Past(reader.db)
        self._touched: set[int] = set()
        self._examples: list[int] = []
        self._new_names: dict[str, str] = {}
        self._target = lru_cache(maxsize=None)(self._find_target)

    def _find_target(self, text: str, field: LensField) -> str | None:
        """Return the id that a ref's text would get, without creating anything."""
        reader, types = self._reader, field.definition.targets
        found = names.targets(reader.db, reader.entities, text, field)
        if found or not names.starting_field(reader.catalog, text, field):
            return found[0].id if len(found) == 1 else None
        entity_id = ids.entity_id(types[0], f"new={fold(text)}")
        self._new_names[entity_id] = f"{text} (new {types[0]})"
        return entity_id

    def _refs(self, fields: Iterable[tuple[str, Json]], lens: Lens) -> dict[str, dict[str, str]]:
        refs: dict[str, dict[str, str]] = {}
        for key, given in fields:
            if (field := lens.field(key)) and field.type == "ref":
                texts = filter(None, map(ref_text, elements(given)))
                refs[key] = {text: target for text in texts if (target := self._target(text, field))}
        return refs

    def resolved(self, entry: Entry, lens: Lens, old: Lens | None) -> Entry:
        """Return an entry with the refs that a schema change would resolve."""
        fresh = [(k, v) for k, v in entry.fields.items() if not (old and _alike(old.field(k), lens.field(k)))]
        refs = {key: {**texts, **entry.refs.get(key, {})} for key, texts in self._refs(fresh, lens).items()}
        return entry._replace(refs={**entry.refs, **refs})

    def row(self, entity: Tracked | None, lens: Lens, state: State) -> PreviewRow:
        """Return an entity as it is, beside what a state would make of it."""
        before = entity and Entity(**self._reader.described(entity.id, entity.lens, entity.state))
        after = Entity(**self._reader.described(entity.id if entity else "new", lens, state))
        held = {target for field in lens.refs for target in elements(after.fields.get(field.name))}
        after.names |= {target: self._new_names[target] for target in held & self._new_names.keys()}
        old = before.fields if before else {}
        sides = ((name, old.get(name), after.fields.get(name)) for name in after.fields | old)
        changes = [FieldChange(field=name, before=was, after=now) for name, was, now in sides if not same(was, now)]
        return PreviewRow(before=before, after=after, changes=changes)

    def entries(self, entity: Tracked) -> list[Entry]:
        """Return the entries that an entity is reduced from."""
        return self._past.entries(entity.id, entity.lens)

    @in_bulk()
    def of_schema(self, title: str, schema: Schema) -> Preview:
        """Preview a new version of a schema."""
        reader = self._reader
        catalog = Catalog({**reader.catalog.schemas, schema.name: schema}.values())
        lens, old_schema = catalog.lens(schema.name), reader.catalog.schemas.get(schema.name)
        preview = self._preview = Preview(title=title, entities=0, diff=evolution.diff(old_schema, schema))
        touched = self._touched
        for old in dict.fromkeys(map(reader.catalog.lens, (schema.name, *schema.aliases))):
            if old.schema is None or old.defaults != lens.defaults:
                touched.update(queries.of_type(reader, old.type))
            for values, was_dated in self._affected(old, lens):
                groups = _grouped(values)
                touched.update(held.entity for group in groups for held in group)
                self._count(groups, was_dated, lens)
        leaving = set(old_schema.aliases if old_schema else ()) - set(schema.aliases)
        touched.update(queries.of_type(reader, schema.name, written_as=leaving) if leaving else ())
        preview.entities, preview.created = len(touched), len(self._new_names)
        rows = []
        for entity in map(reader.entities.candidate, dict.fromkeys([*self._examples, *sorted(touched)[:_TRIED]])):
            new = catalog.lens(entity.written_type)
            entries = (self.resolved(entry, new, entity.lens) for entry in self._past.entries(entity.id, new))
            rows.append(self.row(entity, new, reduce(entries, new)))
            if sum(bool(row.changes) for row in rows) == SAMPLES:
                break
        preview.rows = sorted(rows, key=lambda row: not row.changes)[:SAMPLES]
        return preview

    def _affected(self, old: Lens, lens: Lens) -> Iterator[tuple[Iterable[PreservedRow], bool]]:
        """Yield, name by name, the values that would be read differently, and whether they are on the timeline now."""
        reader, preview = self._reader, self._preview
        for name in value_queries.preserved_names(reader, old.type):
            field = lens.field(name)
            if (field or old.schema is None) and not _alike(old.field(name), field):
                numbers = value_queries.holders(reader, old.type, [name])
                if field and name not in old.fields:
                    both = sorted({*numbers} & {*value_queries.holders(reader, old.type, [field.name], Role.FIELD)})
                    preview.overlaps += len(both)
                    self._examples += both[:2]
                    numbers = sorted(set(numbers) - self._shadowed(old, lens, name, both))
                yield value_queries.preserved_values(reader, old.type, [name], numbers), False
        for name, field in old.fields.items():
            if not (_alike(field, new := lens.field(name)) and new and new.name == name):
                values = value_queries.given_values(reader, old, field, as_list=new is None or new.list)
                yield values, field in old.dated

    def _shadowed(self, old: Lens, lens: Lens, name: str, numbers: list[int]) -> set[int]:
        """Count, and return, the entities whose value stays preserved as the same record also sets the field."""
        found, reader, preview = set(), self._reader, self._preview
        for held in value_queries.preserved_values(self._reader, old.type, [name], numbers):
            if preserved := lens.read(value_queries.record_at(reader, held.seq), {}, reader.zone).preserved.get(name):
                found.add(held.entity)
                preview.failures += samples(reader, [held], preserved[1]) if len(preview.failures) < SAMPLES else []
        preview.unconverted += len(found)
        self._touched |= found
        return found

    def _count(self, groups: Iterable[list[PreservedRow]], was_dated: bool, lens: Lens) -> None:
        """Add groups of equal values to a preview's counts, reading each value once."""
        preview, zone = self._preview, self._reader.zone
        for group in groups:
            fields = {group[0].name: group[0].value}
            values, preserved = lens.read(fields, self._refs(fields.items(), lens) if lens.refs else {}, zone)
            preview.converted += 0 if preserved else len(group)
            if not (values or was_dated) and (field := lens.field(group[0].name)) and field in lens.dated:
                preview.events += sum(self._earlier_dates(held, lens, field) for held in group)
            for _, reason in preserved.values():
                preview.unconverted += len(group)
                if len(preview.failures) < SAMPLES:
                    preview.failures += samples(self._reader, group[:1], lens.reason(reason))
                    self._examples += [group[0].entity] if len(preview.failures) == 1 else []
            if was_dated and not any(lens.fields[name] in lens.dated for name in values):
                preview.lost_events += len(elements(group[0].value)) * len(group)
            for name, value in values.items():
                if not was_dated and lens.fields[name] in lens.dated:
                    preview.events += len(elements(value)) * len(group)
                    for held in group[: SAMPLES - len(preview.dated)]:
                        preview.dated += samples(self._reader, [held._replace(value=value)], name)

    def _earlier_dates(self, held: PreservedRow, lens: Lens, field: LensField) -> int:
        """Count the dates that a field would get from earlier observations, as its latest value cannot be read."""
        entity = self._reader.entities.candidate(held.entity)
        if entity.state.claims == 1 or field.name in entity.snapshot.fields:
            return 0
        return len(elements(snapshot_of(reduce(self.entries(entity), lens), lens).fields.get(field.name)))

    def of_entry(self, title: str, entity: Tracked | None, lens: Lens, entry: Entry) -> Preview:
        """Preview one more entry on an entity, or on a new one."""
        entries = [*(self.entries(entity) if entity else ()), self.resolved(entry, lens, None)]
        row = self.row(entity, lens, reduce(entries, lens))
        events = sum(len(elements(one.after)) for one in row.changes if lens.fields[one.field] in lens.dated)
        return Preview(title=title, entities=1, events=events, rows=[row])


def _alike(old: LensField | None, new: LensField | None) -> bool:
    return old is not None and new is not None and (old is new or evolution.reads_alike(old.definition, new.definition))


def _grouped(values: Iterable[PreservedRow]) -> list[list[PreservedRow]]:
    """Group the values of one name that are the same JSON."""
    groups: dict[str | tuple[str], list[PreservedRow]] = {}
    for held in values:
        groups.setdefault(held.value if type(held.value) is str else (canonical(held.value),), []).append(held)
    return list(groups.values())
