"""Search that also accepts a part of a name, or the name of a type."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.values.text import fold
from neotoma_core.results import Entity, Page, TypeSummary
from neotoma_core.ui.display import Display
from neotoma_core.ui.widgets import listing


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


def types_named(query: str, types: Iterable[TypeSummary]) -> list[TypeSummary]:
    """Return the types that a search names, in the singular or the plural."""
    words = f" {fold(wording.label(query)).strip('?.!')} "

    def forms(name: str) -> tuple[str, ...]:
        return name, f"{name}s", f"{name}es", f"{name.removesuffix('y')}ies"

    return [one for one in types if any(f" {form} " in words for form in forms(fold(wording.label(one.name))))]
