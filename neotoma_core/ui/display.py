"""Values, times, names and sources as the owner reads them."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.ids import is_entity_id
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.model.values.text import Json, clip, slug
from neotoma_core.model.values.types import elements
from neotoma_core.results import Attribution, Entity, FieldChange, Source
from neotoma_core.ui import address, wording
from neotoma_core.ui.markup import Content, Html, joined, tag, text

BRIEF = 120
"""How much of a value a list shows. An entity's own page shows all of it."""

NOTHING = tag("span.muted", "—")


class Display:
    """Words one store's values for one run of a page, each by the type of its field."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self.zone = memory, memory.timezone
        self._schemas: dict[str, Schema | None] = {}

    def schema(self, entity_type: str) -> Schema | None:
        """Return a type's schema, if it has one."""
        if entity_type not in self._schemas:
            try:
                self._schemas[entity_type] = self._memory.schemas.show(entity_type).definition
            except NeotomaError:
                self._schemas[entity_type] = None
        return self._schemas[entity_type]

    def fields(self, entity_type: str) -> dict[str, Field]:
        """Return a type's fields."""
        schema = self.schema(entity_type)
        return schema.fields if schema else {}

    def label(self, entity_type: str, name: str) -> str:
        """Return a field's name as words, and a preserved value's as it was given."""
        return wording.label(name) if name in self.fields(entity_type) or name == "external_id" else name

    def moment(self, when: datetime) -> str:
        """Return an instant in the owner's zone."""
        local = when.astimezone(self.zone)
        return f"{wording.day(local)}, {local:%H:%M}"

    def words(self, value: Json, field: Field | None, names: Mapping[str, str]) -> str:
        """Return a value as text. Without a field, it is shown as it was given."""
        if field and field.list and isinstance(value, list):
            return ", ".join(self._one(element, field, names) for element in value)
        return self._one(value, field, names)

    def value(self, value: Json, field: Field | None, names: Mapping[str, str], *, brief: bool = True) -> Html:
        """Return a value, with a link for each entity that it names."""
        if value is None or (field and field.list and value == []):
            return NOTHING

        def one(element: Json) -> Html:
            words = self._one(element, field, names)
            if field and field.type == "ref" and isinstance(element, str) and element in names:
                return mention(element, words)
            shown = text(clip(words, BRIEF) if brief and len(words) > BRIEF else words)
            return tag("span.pill", shown) if field and element in field.choices else shown

        return joined(", ", map(one, value)) if field and field.list and isinstance(value, list) else one(value)

    def changes(self, entity_type: str, changes: Iterable[FieldChange], names: Mapping[str, str]) -> list[Html]:
        """Return each change as its field, and its value before and after."""
        shown = []
        for change in changes:
            field = self.fields(entity_type).get(change.field)
            before = None if change.before is None else (tag("del", self.value(change.before, field, names)), " → ")
            name = tag("span.muted", text(self.label(entity_type, change.field)))
            shown.append(tag("span.change", name, " ", before, self.value(change.after, field, names)))
        return shown

    def date_of(self, entity: Entity) -> str:
        """Return an entity's first date, which tells it from its namesakes."""
        return self._first(entity, ("date", "datetime"))

    def amount_of(self, entity: Entity) -> str:
        """Return an entity's first amount, with its currency."""
        amount, currency = self._first(entity, ("decimal",)), entity.fields.get("currency")
        return f"{amount} {currency}" if amount and isinstance(currency, str) else amount

    def look_up_amount(self, entity_id: str, entity_type: str) -> str:
        """Return the amount of an entity, for the results that come without its fields."""
        if any(field.type == "decimal" for field in self.fields(entity_type).values()):
            with suppress(NeotomaError):
                return self.amount_of(self._memory.get(entity_id))
        return ""

    def names(self, values: Iterable[Json]) -> dict[str, str]:
        """Look up the entities that some values refer to, for the results that come without their names."""
        found = {}
        for given in {one for value in values for one in elements(value) if type(one) is str and is_entity_id(one)}:
            with suppress(NeotomaError):
                found[given] = self._memory.get(given, include_deleted=True).name
        return found

    def _first(self, entity: Entity, kinds: tuple[str, ...]) -> str:
        for name, field in self.fields(entity.type).items():
            if field.type in kinds and name in entity.fields and name != "birthday":
                return self.words(entity.fields[name], field, {})
        return ""

    def _one(self, value: Json, field: Field | None, names: Mapping[str, str]) -> str:
        kind = field.type if field else None
        if not isinstance(value, str):
            is_answer = kind == "boolean" and isinstance(value, bool)
            return ("Yes" if value else "No") if is_answer else json.dumps(value, ensure_ascii=False)
        if kind == "ref":
            return names.get(value, value)
        if field and value in field.choices and value == slug(value):
            return value.replace("_", " ")
        try:
            if kind in ("date", "datetime") and len(value) == len("2027-03-15"):
                return wording.day(date.fromisoformat(value))
            if kind == "datetime" and value.endswith("Z"):
                return self.moment(datetime.fromisoformat(value))
            if kind == "decimal" and format(Decimal(value), "f") == value:
                return f"{Decimal(value):,f}"
        except (ValueError, ArithmeticError):
            pass  # A timeline also shows the values that their field could not read.
        return value


def mention(entity_id: str, name: str) -> Html:
    """Return a link to an entity."""
    return tag("a", text(name) if name else "Unnamed", href=address.to("entity", id=entity_id))


def quotation(words: str) -> Html:
    """Return the words of a message or a note."""
    return tag("blockquote", text(words))


def type_badge(entity_type: str) -> Html:
    """Return a link to the entities of a type."""
    return tag("a.badge", text(wording.label(entity_type)), href=address.to("browse", type=entity_type))


def actor(name: str) -> Html:
    """Return a link to all that someone wrote."""
    return tag("a", text(wording.actor(name)), href=address.to("sources", actor=name))


def change_link(change_id: str, *words: Content) -> Html:
    """Return a link to a change, where it can be undone."""
    return tag("a", words, href=address.to("sources", change=change_id))


def file_link(source_id: str | None, name: str) -> Html:
    """Return a link to an imported file."""
    return tag("a", text(name), href=address.to("sources", source=source_id))


def source(origin: Source) -> Content:
    """Return a source as its file and place, or as who wrote or suggested it, with a link."""
    if origin.kind == "file":
        return joined(", ", [file_link(origin.id, origin.name), origin.place])
    if origin.kind == "write":
        return "written by ", actor(origin.name.removeprefix("written by "))
    return tag("a", text(origin.name), href=address.to("review", view="history"))


def origin(said: Attribution) -> Content:
    """Return where an observation came from, with a link to its file or its change."""
    if said.source.kind == "file":
        return source(said.source)
    if said.source.kind == "suggestion":
        return change_link(said.change_id, text(said.source.name))
    return (
        change_link(said.change_id, "corrected" if said.kind == "correction" else "written"),
        " by ",
        actor(said.actor),
    )
