"""Groups the entities that a new schema reads in the same way, so that a few of each group can stand for it."""

from collections.abc import Hashable, Iterator
from functools import cache

from neotoma_core.model.history import EMPTY, Refs
from neotoma_core.model.schema.evolution import reads_alike
from neotoma_core.model.schema.lens import Lens, Reading
from neotoma_core.model.values.text import Json, same
from neotoma_core.review.evidence import SAMPLES
from neotoma_core.store import Reader, value_queries

Statement = tuple[dict[str, Json], Refs]
"""The fields of an observation that the two schemas may read differently, and its refs."""


def representatives(reader: Reader, old: Lens, new: Lens) -> Iterator[tuple[int, int]]:
    """Yield entities by number, each with how many it stands for. Together they stand for the type's live ones.

    Only an entity that says the affected keys once, or always alike, can join a group. Any other stands for itself.
    """
    statements, alone = _statements(reader, old, new)
    renames, zone = _naming(old) != _naming(new), reader.zone
    groups: dict[Hashable, list[int]] = {}
    for number, (fields, refs) in statements.items():
        if number not in alone:
            before, after = old.read(fields, refs, zone), new.read(fields, refs, zone)
            # With the same values, only an entity's name may change, and no outline shows that.
            if (renames and before == after) or (outline := _outline(before, after)) is None:
                alone.add(number)
            else:
                groups.setdefault((tuple(fields), outline), []).append(number)
    weights = dict.fromkeys(alone, 1)
    for numbers in groups.values():
        examples = _examples(numbers, statements)
        weights |= dict.fromkeys(examples, 1) | {examples[0]: len(numbers) - len(examples) + 1}
    yield from sorted(weights.items())


def _statements(reader: Reader, old: Lens, new: Lens) -> tuple[dict[int, Statement], set[int]]:
    """Return what each entity says under the affected keys, and the entities whose history is more than that."""
    kept = {
        name
        for name, field in old.fields.items()
        if (now := new.fields.get(name))
        and reads_alike(field.definition, now.definition)
        and field.definition.aliases == now.definition.aliases
    }

    @cache
    def affected(keys: tuple[str, ...]) -> list[str]:
        sides = ((key, old.field(key), new.field(key)) for key in keys)
        return [key for key, was, now in sides if not old.schema or ((one := was or now) and one.name not in kept)]

    statements: dict[int, Statement] = {}
    alone = set(value_queries.with_edited_history(reader, old.type))
    for number, payload in value_queries.standing_payloads(reader, old.type):
        fields, refs = payload.get("fields", {}), payload.get("refs")
        said = {key: fields[key] for key in affected(tuple(fields))}
        statement = said, {key: refs[key] for key in said if key in refs} if refs else EMPTY
        first = statements.get(number)
        if first is None or not first[0]:
            statements[number] = statement
        elif said and (first[1] != statement[1] or not same(first[0], said)):
            alone.add(number)
    return statements, alone


def _naming(lens: Lens) -> object:
    """Return the parts of a schema from which an entity's name is chosen."""
    texts = [name for name, field in lens.fields.items() if field.type == "text" and lens.name_field is None]
    return lens.schema is None, lens.name_field, lens.identity.keys, texts


def _outline(before: Reading, after: Reading) -> Hashable:
    """Return all that a preview's counts take from two readings, or None if only reducing them can tell."""
    equal = None
    if before.values and after.values:
        if any(type(value) in (list, dict) for value in (*before.values.values(), *after.values.values())):
            return None
        equal = tuple(was == now for was in before.values.values() for now in after.values.values())
    return _sizes(before), _sizes(after), equal


def _sizes(reading: Reading) -> Hashable:
    sizes: list[Hashable] = []
    for name, value in reading.values.items():
        sizes += name, len(value) if type(value) is list else value is None
    for name, (value, reason) in reading.preserved.items():
        sizes += name, reason, len(value) if type(value) is list else value is None, type(value) is list
    return tuple(sizes)


def _examples(numbers: list[int], statements: dict[int, Statement]) -> list[int]:
    """Return the first few entities of a group, and the first few that say something different."""
    distinct: dict[str, int] = {}
    for number in numbers:
        distinct.setdefault(repr(statements[number][0]), number)
        if len(distinct) == SAMPLES:
            break
    return sorted({*numbers[:SAMPLES], *distinct.values()})
