"""Finds entities by a name or a part of one, and types by their names."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from rapidfuzz import fuzz

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.values.text import clip, fold
from neotoma_core.model.values.types import elements
from neotoma_core.results import Entity, Page, TypeSummary
from neotoma_core.ui.display import Display
from neotoma_core.ui.widgets import listing

_MATCHES, _STEM, _READ, _ALIKE = 20, 3, 200, 80


class Named(NamedTuple):
    """The entities that have some text as their name or as a key, and those whose names resemble it."""

    exact: list[Entity]
    similar: list[Entity]
    has_more: bool


def by_name(memory: Memory, typed: str, types: Sequence[str]) -> Named:
    """Look a name up among all the entities of some types, or of any."""
    display, exact = Display(memory), dict[str, Entity]()
    for schema in filter(None, map(display.schema, types or [one.name for one in listing.types_held(memory)])):
        for name in filter(None, (schema.name_field, *schema.identity.keys)):
            with suppress(NeotomaError):  # The text may not fit a key, such as an email.
                exact |= {one.id: one for one in memory.find(schema.name, {name: typed}, limit=_MATCHES).items}
    # Without types, the index of words goes first: it is quicker than a scan, and covers types without a schema.
    page = None if types else memory.search(typed, _MATCHES)
    page = page if page and page.total else by_part_of_name(memory, typed, types, _MATCHES)
    exact |= {one.id: one for one in page.items if fold(one.name) == fold(typed)}
    found = page.items
    if not found and not exact:  # A slip of the finger, or the words in another order.
        starting = by_part_of_name(memory, typed[:_STEM], types, _READ).items
        found = [one for one in starting if fuzz.token_set_ratio(typed, one.name, processor=fold) >= _ALIKE][:_MATCHES]
    found = sorted(found, key=lambda one: (not fold(one.name).startswith(fold(typed)), fold(one.name)))
    return Named(list(exact.values()), [one for one in found if one.id not in exact], page.total > _MATCHES)


def details(entity: Entity, display: Display) -> list[str]:
    """Return the first values that tell an entity from its namesakes."""
    fields = display.fields(entity.type)
    values = (display.words(value, fields.get(name), entity.names) for name, value in entity.fields.items())
    return [clip(words, 40) for words in values if words != entity.name][:2]


def described(entity: Entity, display: Display) -> str:
    """Return an entity as an option of a select box."""
    return " · ".join([clip(entity.name, 60) or "Unnamed", wording.label(entity.type), *details(entity, display)])


def by_part_of_name(memory: Memory, query: str, types: Sequence[str], limit: int, offset: int = 0) -> Page[Entity]:
    """List the entities of some types, or of all, whose name contains some text. This scans, unlike a search."""
    display, items, total = Display(memory), list[Entity](), 0
    for name in types or [one.name for one in listing.types_held(memory)]:
        if (schema := display.schema(name)) and schema.name_field:
            with suppress(NeotomaError):  # A name that is no text cannot be asked what it contains.
                where = [f"{schema.name_field}~{query}"]
                found = memory.find(name, where, limit=limit - len(items), offset=max(0, offset - total))
                items, total = items + found.items, total + found.total
    return Page[Entity](items=items, total=total, offset=offset)


def called_first(entities: Iterable[Entity], query: str) -> list[Entity]:
    """Put first the people and firms that have just this text as a value, such as a nickname."""

    def is_called(entity: Entity) -> bool:
        values = (one for value in (*entity.fields.values(), *entity.preserved.values()) for one in elements(value))
        return entity.type in ("contact", "company") and fold(query) in (fold(v) for v in values if isinstance(v, str))

    return sorted(entities, key=lambda one: not is_called(one))


def types_named(query: str, types: Iterable[TypeSummary]) -> list[TypeSummary]:
    """Return the types that a search names, in the singular or the plural."""
    words = f" {fold(wording.label(query)).strip('?.!')} "

    def forms(name: str) -> tuple[str, ...]:
        return name, f"{name}s", f"{name}es", f"{name.removesuffix('y')}ies"

    return [one for one in types if any(f" {form} " in words for form in forms(fold(wording.label(one.name))))]
