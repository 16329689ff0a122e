"""Counts and samples of the difference between entities before and after a change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from neotoma_core.model.history import CLAIMS, Entry
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import NOTHING, Snapshot
from neotoma_core.model.values.text import Json, canonical, quoted, same
from neotoma_core.model.values.types import elements, is_blank, text_key
from neotoma_core.results import Entity, FieldChange, Preview, PreviewRow, Sample
from neotoma_core.review.evidence import SAMPLES
from neotoma_core.store import LIVE, Reader, Tracked, value_queries

Pair = tuple[Tracked | None, Tracked]


class Comparison:
    """Builds a preview from entities as they are, and as they would be."""

    def __init__(self, before: Reader, after: Reader, title: str) -> None:
        self._before, self._after = before, after
        self._preview = Preview(title=title, entities=0)
        self._started: dict[str, str] = {}
        self._rows: dict[tuple[bool, ...], list[Pair]] = {}

    def add(
        self, old: Tracked | None, new: Tracked, entries: Sequence[Entry], weight: int = 1, *, is_subject: bool = False
    ) -> None:
        """Count an entity for `weight` like it. `entries` are its history, if its schema changes.

        The subject of a decision counts as touched, and is shown, even if its values stay.
        """
        preview, old = self._preview, old if old and old.status == LIVE else None
        is_live = new.status == LIVE
        was, now = old.snapshot if old else NOTHING, new.snapshot if is_live else NOTHING
        self._count_dates(old, new, now, weight)
        if old is None and is_live and not is_subject:
            preview.created += weight
            self._started[new.id] = f"{new.name} (new {new.lens.type})"
        elif old and not is_live:
            preview.entities += weight
            if new.survivor:
                preview.joined += weight
                into = self._after.entities.known(new.survivor)
                self._sample(preview.joins, old, into.name, old.n, f"{old.lens.type} into {into.lens.type}")
        elif is_live:
            failed, left, overlaps, is_read = self._count_values(old, new, entries, weight) if old else (False,) * 4
            has_changes = not same(was.fields, now.fields)
            if is_subject or has_changes or failed or is_read or not old or _differs(old, new):
                preview.entities += weight
                rows = self._rows.setdefault((is_subject, left, overlaps, has_changes, failed), [])
                rows += [(old, new)] if len(rows) < SAMPLES else []

    def _count_dates(self, old: Tracked | None, new: Tracked, now: Snapshot, weight: int) -> None:
        before = Counter(moment for _, moment in _dates(old.snapshot, old.lens)) if old else Counter[str]()
        for name, moment in _dates(now, new.lens):
            before[moment] -= 1
            if before[moment] < 0:
                self._preview.events += weight
                self._sample(self._preview.dated, new, moment, now.origins[name].seq, name)
        self._preview.lost_events += (+before).total() * weight

    def _count_values(self, old: Tracked, new: Tracked, entries: Sequence[Entry], weight: int) -> tuple[bool, ...]:
        """Count an entity's values. Tell whether any stays preserved, leaves, overlaps or is read anew."""
        preview, was, now, lens = self._preview, old.snapshot, new.snapshot, new.lens
        changed = [name for name in now.origins if not same(was.fields.get(name), now.fields[name])]
        if old.lens.schema == lens.schema:
            resolved = (name for name in changed if not same(was.preserved.get(name, ()), now.preserved.get(name, ())))
            preview.converted += sum(name in was.preserved for name in resolved) * weight
            return (False,) * 4
        retyped = {name for name in lens.fields if _kind(old.lens, name) != _kind(lens, name)}
        read = retyped.intersection(now.origins).union(changed)
        failed = [
            name
            for name, value in now.preserved.items()
            if name in retyped or not same(was.preserved.get(name), value) or _reason(old, name) != _reason(new, name)
        ]
        for name in failed:
            seq = now.preserved_origins[name].seq
            self._sample(preview.failures, new, now.preserved[name], seq, _reason(new, name))
        left = list(_leaving(old, new, entries))
        for value, seq, note in left:
            self._sample(preview.leaving, old, value, seq, note)
        held = {field.name for name in was.origins if (field := lens.field(name))}
        overlaps = any((to := lens.field(key)) and to.name in held for key in was.preserved if not old.lens.field(key))
        preview.converted += len(read) * weight
        preview.unconverted += len(failed) * weight
        preview.lost += len(left) * weight
        preview.overlaps += overlaps * weight
        return bool(failed), bool(left), overlaps, bool(read)

    def _sample(self, samples: list[Sample], entity: Tracked, value: Json, seq: int, note: str) -> None:
        if len(samples) < SAMPLES and not any(same(one.value, value) for one in samples):
            source = value_queries.source_at(self._after, seq)
            samples.append(Sample(value=value, entity_id=entity.id, entity_name=entity.name, source=source, note=note))

    def result(self) -> Preview:
        """Return the preview. Its rows show each kind of outcome once before any twice, the riskiest first."""
        kinds = [pairs for _, pairs in sorted(self._rows.items(), key=lambda item: item[0], reverse=True)]
        taken = [pairs[turn] for turn in range(SAMPLES) for pairs in kinds if turn < len(pairs)][:SAMPLES]
        self._preview.rows = [self._row(*pair) for pairs in kinds for pair in pairs if pair in taken]
        return self._preview

    def _row(self, old: Tracked | None, new: Tracked) -> PreviewRow:
        before = old and Entity(**self._before.described(old.id, old.lens, old.state))
        after = Entity(**self._after.described(new.id, new.lens, new.state))
        after.names |= {target: self._started[target] for target in after.names.keys() & self._started.keys()}
        was = before.fields if before else {}
        sides = ((name, was.get(name), after.fields.get(name)) for name in after.fields | was)
        changes = [FieldChange(field=name, before=one, after=two) for name, one, two in sides if not same(one, two)]
        return PreviewRow(before=before, after=after, changes=changes)


def _differs(old: Tracked, new: Tracked) -> bool:
    is_called_alike = (old.lens.type, old.name) == (new.lens.type, new.name)
    return not (is_called_alike and same(old.snapshot.preserved, new.snapshot.preserved))


def _kind(lens: Lens, name: str) -> tuple[str, bool] | None:
    return (field.type, field.list) if (field := lens.fields.get(name)) else None


def _reason(entity: Tracked, name: str) -> str:
    return entity.lens.reason(entity.snapshot.preserved_origins[name].reason)


def _dates(snapshot: Snapshot, lens: Lens) -> Iterator[tuple[str, str]]:
    for field in lens.dated:
        if field.name in snapshot.origins:
            yield from ((field.name, moment) for moment in elements(snapshot.fields[field.name]))


def _leaving(old: Tracked, new: Tracked, entries: Iterable[Entry]) -> Iterator[tuple[Json, int, str]]:
    """Yield what an entity shows now, and would show neither in a field nor as preserved, with its entry and why."""
    gone: dict[tuple[str, str], tuple[Json, int, str]] = {}
    staying = set()
    for entry in sorted(entry for entry in entries if entry.kind in CLAIMS):
        for key, given in entry.fields.items():
            for element in elements(given):
                if element is not None and not is_blank(element) and (shown := _shown(old, entry, key, element)):
                    if _shown(new, entry, key, element):
                        staying.add(shown)
                    else:
                        gone[shown] = element, entry.seq, key
    for value, seq, key in (one for shown, one in gone.items() if shown not in staying):
        name = field.name if (field := new.lens.field(key)) else key
        kept = new.snapshot.fields.get(name) if name in new.snapshot.origins else new.snapshot.preserved.get(name)
        if field and field.type == "ref" and name in new.snapshot.origins:
            yield value, seq, f"{name} keeps the link from another write instead"
        else:
            yield value, seq, f"{name} is cleared by another write" if kept is None else _instead(name, kept)


def _instead(name: str, kept: Json) -> str:
    return f"{name} keeps {quoted(kept)} from another write instead"


def _shown(entity: Tracked, entry: Entry, key: str, element: Json) -> tuple[str, str] | None:
    """Return the name and the form under which an entity shows one element of an entry, if it does."""
    snapshot, field = entity.snapshot, entity.lens.field(key)
    if field and field.name in snapshot.origins:
        held = snapshot.fields[field.name]
        read = entity.lens.read({key: element}, entry.refs, entry.zone).values.get(field.name)
        keys = set(map(field.key, elements(held))) | (set() if field.list else {field.key(held)})
        for value in (read or []) if field.list else [read]:
            if value is not None and field.key(value) in keys:
                return field.name, canonical(field.key(value))
    for name in (key, field.name) if field else (key,):
        if text_key(element) in map(text_key, elements(snapshot.preserved.get(name))):
            return name, text_key(element)
    return None
