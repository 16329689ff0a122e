"""Lists of entities: Browse's table, and the results of a search."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from neotoma_core import Memory, wording
from neotoma_core.exporting.spreadsheet import flattened
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import fold
from neotoma_core.results import Entity, TypeSummary
from neotoma_core.ui import address
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display, mention, type_badge
from neotoma_core.ui.markup import Content, Html, tag, text
from neotoma_core.ui.widgets import lines, table

_VALUES_SHOWN = 3


def types(memory: Memory) -> list[TypeSummary]:
    """Return every type, with how many entities it has."""
    return cached(memory, _types)


def types_held(memory: Memory) -> list[TypeSummary]:
    """Return the types that have entities."""
    return [one for one in types(memory) if one.count]


def entity_table(
    entity_type: str, entities: Sequence[Entity], leading: Collection[str], display: Display, chosen: Sequence[str] = ()
) -> Html:
    """Return the `chosen` columns, or else each field that these entities have with the `leading` ones first."""
    schema, fields = display.schema(entity_type), display.fields(entity_type)
    naming = (schema.name_field if schema else None) or "name"
    held = dict.fromkeys(name for one in entities for name in (*one.fields, *one.preserved))
    # Without a schema, the preserved values are all that there is to show.
    names = [name for name in (fields if schema else held) if name in held and name != naming]
    names.sort(key=lambda name: name not in leading)
    names = [name for name in chosen if name != naming] if chosen else names
    head = [_sorter(naming), *(_sorter(name) if name in fields else text(name) for name in names)]
    rows = ([mention(one.id, one.name), *(_cell(one, name, fields, display) for name in names)] for one in entities)
    numeric = [n for n, name in enumerate(names, 1) if name in fields and fields[name].type in ("integer", "decimal")]
    return tag("div.listing", table(head, rows, numeric))


def results(entities: Iterable[Entity], query: str, display: Display) -> Html:
    """Return what a search found, each entity with the values that hold the most of its words."""
    words = fold(query).split()

    def details(entity: Entity) -> Content:
        fields = display.fields(entity.type)
        values = [(name, value, fields.get(name)) for name, value in entity.fields.items() if name in fields]
        values += [(name, flattened(value), None) for name, value in entity.preserved.items()]
        values = [one for one in values if one[1] != entity.name]
        values.sort(key=lambda one: -sum(word in fold(display.words(one[1], one[2], entity.names)) for word in words))
        return (
            tag("span.change", text(display.label(entity.type, name)), ": ", display.value(value, field, entity.names))
            for name, value, field in values[:_VALUES_SHOWN]
        )

    return lines(((mention(one.id, one.name), " ", type_badge(one.type)), details(one)) for one in entities)


def _types(memory: Memory) -> list[TypeSummary]:
    return memory.schemas.list().items


def _cell(entity: Entity, name: str, fields: Mapping[str, Field], display: Display) -> Html:
    if name in entity.fields or name not in entity.preserved:
        held, field = entity.fields.get(name), fields.get(name)
        if held is not None and field and field.type == "json":
            return display.value(flattened(held), None, {})
        return display.value(held, field, entity.names)
    value = display.value(flattened(entity.preserved[name]), None, {})
    return tag("em.muted", value, title=f"Preserved: {entity.reasons.get(name)}") if name in fields else value


def _sorter(name: str) -> Html:
    sort, label = address.get("sort"), wording.label(name)
    arrow = {name: " ↑", f"-{name}": " ↓"}.get(sort or "")
    href = address.here(sort=f"-{name}" if sort == name else name, page=None)
    return tag("a", text(label), arrow, href=href, title=f"Sort by {label}", data_stay="")
