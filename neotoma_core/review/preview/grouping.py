"""Groups the entities that a new schema reads in the same way, so that a few of each group can stand for it.

An entity whose history is too involved to outline stands for itself.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache

from neotoma_core.model.history import EMPTY, Entry, Refs
from neotoma_core.model.schema.evolution import reads_alike
from neotoma_core.model.schema.lens import Lens, Reading
from neotoma_core.model.values.text import Json, same
from neotoma_core.review.evidence import SAMPLES
from neotoma_core.review.preview.new_refs import NewRefs
from neotoma_core.store import Reader, value_queries

Statement = tuple[dict[str, Json], Refs, int | None]
"""The fields of an observation that the two schemas may read differently, its refs, and its time if it gave one."""
_NESTED = (list, dict)
_SILENT: list[Statement] = [({}, EMPTY, None)]


class Groups:
    """The live entities of a type, as two of its schemas read them."""

    def __init__(self, reader: Reader, old: Lens, new: Lens, refs: NewRefs) -> None:
        self._old, self._new, self._refs, self._zone = old, new, refs, reader.zone
        self._renames, self._known = _naming(old) != _naming(new), dict[Hashable, Hashable]()
        self._histories = _histories(reader, old, new)
        self._alone = set(value_queries.with_edited_history(reader, old.type))
        for number, history in self._histories.items():
            if len(history) > 1 and _only_order_matters(history, old, new):
                history.sort(key=lambda statement: statement[2] or 0)
            elif len(history) > 1 or (refs.fields and history and self._has_rival_texts(history[0][0])):
                self._alone.add(number)

    def _has_rival_texts(self, fields: dict[str, Json]) -> bool:
        """Tell whether a record gives a new ref field values under two keys, of which only one may be resolved."""
        plan = self._new.plan(tuple(fields)) if len(fields) > 1 else ()
        fed = [field.name for _, field in plan if field and field in self._refs.fields]
        return len(set(fed)) < len(fed)

    def note_texts(self, entries_of: Callable[[int], list[Entry]]) -> None:
        """Note the texts of the new ref fields, in the order in which applying the schema meets them."""
        refs = self._refs
        for number in sorted(self._alone.union(self._histories)):
            if number in self._alone:
                unresolved = refs.unresolved_in(entries := entries_of(number))
                for entry in sorted(entries):
                    refs.note(entry.fields, entry.refs, unresolved)
            else:
                for fields, given, _ in self._histories[number]:
                    refs.note(fields, given, refs.fields)

    def representatives(self) -> list[tuple[int, int]]:
        """Return entities by number, each with how many it stands for. Together they stand for all."""
        weights = dict.fromkeys(self._alone, 1)
        groups: dict[Hashable, list[int]] = {}
        for number, history in self._histories.items():
            if number not in weights:
                outlines: tuple[Hashable, ...] = ()
                for fields, refs, _ in history or _SILENT:
                    outlines += (self._outline(fields, refs),)
                if None in outlines:
                    weights[number] = 1
                else:
                    groups.setdefault(outlines, []).append(number)
        for numbers in groups.values():
            examples = _examples(numbers, self._histories)
            weights |= dict.fromkeys(examples, 1) | {examples[0]: len(numbers) - len(examples) + 1}
        return sorted(weights.items())

    def _outline(self, fields: dict[str, Json], refs: Refs) -> Hashable:
        # Only text is remembered, since 1, 1.0 and true are one key to Python.
        text = next(iter(fields.items())) if len(fields) == 1 and not refs else None
        if text and type(text[1]) is not str:
            text = None
        if known := self._known.get(text):
            return known
        before = self._old.read(fields, refs, self._zone)
        bound = self._refs.bound(fields, refs, self._refs.fields) if self._refs.fields else refs
        after = self._new.read(fields, bound, self._zone)
        # With the same values, only an entity's name may change, and no outline shows that.
        found = None if self._renames and before == after else _outline(fields, before, after)
        return self._known.setdefault(text, found) if text else found


def _histories(reader: Reader, old: Lens, new: Lens) -> dict[int, list[Statement]]:
    """Return what each entity was told under the affected keys, in the order of writing, and once if always alike."""
    kept = {
        name
        for name, field in old.fields.items()
        if (now := new.fields.get(name))
        and reads_alike(field.definition, now.definition)
        and field.definition.aliases == now.definition.aliases
    }

    @cache
    def affected(keys: tuple[str, ...]) -> list[str]:
        sides = ((key, old.field(key) or new.field(key)) for key in keys)
        return [key for key, field in sides if not old.schema or (field and field.name not in kept)]

    histories: dict[int, list[Statement]] = defaultdict(list)
    for number, payload in value_queries.standing_payloads(reader, old.type):
        history, fields, refs = histories[number], payload.get("fields", EMPTY), payload.get("refs")
        if said := {key: fields[key] for key in affected(tuple(fields))}:
            history.append(
                (said, {key: refs[key] for key in said if key in refs} if refs else EMPTY, payload.get("at"))
            )
    for history in histories.values():
        if len(history) > 1 and all(same(one[0], history[0][0]) and one[1] == history[0][1] for one in history[1:]):
            del history[1:]
    return histories


def _only_order_matters(history: list[Statement], old: Lens, new: Lens) -> bool:
    """Tell whether statements give single values, in a known order, to one new field that keeps the latest."""
    key = next(iter(history[0][0]))
    if old.field(key) or not (field := new.field(key)) or field.list or field.merge != "latest":
        return False
    is_dated = history[0][2] is not None
    return all(
        len(fields) == 1 and type(fields.get(key)) in (str, int, float) and (at is not None) == is_dated
        for fields, _, at in history
    )


def _naming(lens: Lens) -> object:
    """Return the parts of a schema from which an entity's name is chosen."""
    texts = [name for name, field in lens.fields.items() if field.type == "text" and lens.name_field is None]
    return lens.schema is None, lens.name_field, lens.identity.keys, texts


def _outline(fields: dict[str, Json], before: Reading, after: Reading) -> Hashable:
    """Return all that a preview's counts take from two readings, or None if only reducing them can tell."""
    equal: tuple[bool, ...] = ()
    for was in before.values.values():
        for now in after.values.values():
            if type(was) in _NESTED or type(now) in _NESTED:
                return None
            equal += (was == now,)
    return tuple(fields), _sizes(before), _sizes(after), equal


def _sizes(reading: Reading) -> Hashable:
    sizes: tuple[Hashable, ...] = ()
    for name, value in reading.values.items():
        sizes += name, len(value) if type(value) is list else value is None
    for name, (value, reason) in reading.preserved.items():
        sizes += name, reason, len(value) if type(value) is list else value is None, type(value) is list
    return sizes


def _examples(numbers: list[int], histories: dict[int, list[Statement]]) -> list[int]:
    """Return the first few entities of a group, and the first few that say something different."""
    distinct: dict[str, int] = {}
    for number in numbers:
        distinct.setdefault(repr([fields for fields, _, _ in histories[number][-1:]]), number)
        if len(distinct) == SAMPLES:
            break
    return sorted({*numbers[:SAMPLES], *distinct.values()})
