"""Which values two versions of a schema may read differently."""

from collections.abc import Iterator
from typing import NamedTuple

from neotoma_core.model.schema.evolution import reads_alike
from neotoma_core.model.schema.lens import Catalog, Lens
from neotoma_core.model.values.text import label


class Scope(NamedTuple):
    """What a change of one type's schema can affect.

    `labels` are the keys that must be read again: every spelling of each field that changed. Only an entity with a
    cell under one of the labels in `held` is affected, or every entity if that is None. If the change `is_local`,
    those keys play no part in naming, identity or filing.
    """

    labels: frozenset[str]
    held: frozenset[str] | None
    is_local: bool


_EVERYTHING = Scope(frozenset(), None, False)


def scopes(old: Catalog, new: Catalog) -> Iterator[tuple[Lens, Lens, Scope]]:
    """Yield each type that other schemas may read differently, as its old lens, its new one, and what is affected."""
    names = {name for one in (old, new) for schema in one.schemas.values() for name in (schema.name, *schema.aliases)}
    # Some of its entities were written under a name that now means another type.
    parted = {old.lens(name).type for name in names if old.lens(name).type != new.lens(name).type}
    for name in sorted({old.lens(name).type for name in names}):
        before, after = old.lens(name), new.lens(name)
        if scope := _EVERYTHING if name in parted else _scope(before, after):
            yield before, after, scope


def _scope(old: Lens, new: Lens) -> Scope | None:
    if old.schema == new.schema:
        return None
    if not (old.schema and new.schema) or _outline(old, new) != _outline(new, old):
        return _EVERYTHING
    changed = {key for key in old.spellings.keys() | new.spellings.keys() if not _read_alike(key, old, new)}
    if not changed:
        return None
    before = {old.spellings[key][0] for key in changed & old.spellings.keys()}
    labels = _with_all_spellings(changed, old, new)
    is_filed = _is_filed(labels, old) or _is_filed(labels, new)
    # An empty list leaves no cell, and neither does a default or a value that a rule gives.
    if old.defaults != new.defaults or any(one.list or one.name in old.defaults for one in before):
        held = None
    else:
        held = None if is_filed and before else frozenset(changed | {label(one.name) for one in before})
    return Scope(labels, held, not (is_filed or _is_naming(labels, new)))


def of_field(lens: Lens, name: str) -> Scope:
    """Return what other values for one field can affect."""
    labels = _with_all_spellings({label(name)}, lens, lens)
    return Scope(labels, labels, not (_is_filed(labels, lens) or _is_naming(labels, lens)))


def _outline(lens: Lens, other: Lens) -> tuple[object, ...]:
    """Return what bears on every entity of a type."""
    order = [name for name in lens.fields if name in other.fields]
    return lens.name_field, lens.identity, lens.happens_on, order


def _read_alike(key: str, old: Lens, new: Lens) -> bool:
    if key not in old.spellings or key not in new.spellings:
        return False
    (one, place), (other, new_place) = old.spellings[key], new.spellings[key]
    return (one.name, place) == (other.name, new_place) and reads_alike(one.definition, other.definition)


def _with_all_spellings(labels: set[str], old: Lens, new: Lens) -> frozenset[str]:
    spellings = [*old.spellings.items(), *new.spellings.items()]
    fields = {field for key, (field, _) in spellings if key in labels}
    found = {key for key, (field, _) in spellings if field in fields}
    return frozenset(found) if found == labels else _with_all_spellings(found, old, new)


def _is_naming(labels: frozenset[str], lens: Lens) -> bool:
    # An entity whose creation was undone may keep its `title` as a name.
    return not labels.isdisjoint(map(label, (*lens.marked, lens.name_field or "", lens.happens_on or "", "title")))


def _is_filed(labels: frozenset[str], lens: Lens) -> bool:
    readings = lens.rules.readings.values() if lens.rules else ()
    names = (name for one in readings for name in (*(test.field.name for test in one.tests), *one.rule.values))
    return not labels.isdisjoint(map(label, names))
