"""Renders values, entities and sources as HTML, with links to their pages."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from neotoma_core import wording
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import Json, clip, slug
from neotoma_core.model.values.types import elements
from neotoma_core.results import Attribution, Decided, Entity, FieldChange, Source
from neotoma_core.ui import address
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.wording import Wording

BRIEF = 120
"""How much of a value a list shows. An entity's own page shows all of it."""

NOTHING = tag("span.muted", "—")

_LINKS = Field(type="ref", list=True)


class Display(Wording):
    """Formats values for one run of a page: as HTML, with links, and with dates and numbers spelt out."""

    def label(self, entity_type: str, name: str) -> str:
        """Return a field's name as words, and a preserved value's as it was given."""
        return wording.label(name) if name in self.fields(entity_type) or name == "external_id" else name

    def moment(self, when: datetime) -> str:
        """Return an instant in the owner's zone."""
        local = when.astimezone(self.zone)
        return f"{wording.day(local)}, {local:%H:%M}"

    def value(self, value: Json, field: Field | None, names: Mapping[str, str], *, brief: bool = True) -> Html:
        """Return a value, with a link for each entity that it names."""
        if value is None or (field and field.list and value == []):
            return NOTHING

        def one(element: Json) -> Html:
            words = self.element(element, field, names)
            if field and field.type == "ref" and isinstance(element, str) and element in names:
                return mention(element, words)
            shown = text(clip(words, BRIEF) if brief and len(words) > BRIEF else words)
            return tag("span.pill", shown) if field and element in field.choices else shown

        return joined(", ", map(one, value)) if field and field.list and isinstance(value, list) else one(value)

    def changes(self, entity_type: str, changes: Iterable[FieldChange], names: Mapping[str, str]) -> list[Html]:
        """Return each change as its field, and its value before and after."""
        shown = []
        for change in changes:
            values = (*elements(change.before), *elements(change.after))
            is_link = all(type(value) is str and value in names for value in values)
            field = self.fields(entity_type).get(change.field) or (_LINKS if is_link else None)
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
        has_amount = any(field.type == "decimal" for field in self.fields(entity_type).values())
        entity = self.entity(entity_id) if has_amount else None
        return self.amount_of(entity) if entity and not entity.deleted else ""

    def _first(self, entity: Entity, kinds: tuple[str, ...]) -> str:
        for name, field in self.fields(entity.type).items():
            if field.type in kinds and name in entity.fields and name != "birthday":
                return self.words(entity.fields[name], field, {})
        return ""

    def element(self, value: Json, field: Field | None, names: Mapping[str, str]) -> str:
        """Return a single value in words: `Yes`, `5 Mar 2027`, `1,200.50`."""
        if field and field.type == "boolean" and isinstance(value, bool):
            return "Yes" if value else "No"
        if field and isinstance(value, str):
            if value in field.choices and value == slug(value):
                return value.replace("_", " ")
            with suppress(ValueError, ArithmeticError):  # A timeline also shows values that their field could not read.
                if field.type in ("date", "datetime") and len(value) == len("2027-03-15"):
                    return wording.day(date.fromisoformat(value))
                if field.type == "decimal" and format(Decimal(value), "f") == value:
                    return f"{Decimal(value):,f}"
        return super().element(value, field, names)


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
    if origin.actor is not None:
        return "written by ", actor(origin.actor)
    return tag("a", text(origin.name), href=address.to("review", view="history"))


def decision(one: Decided, display: Display | None = None) -> Content:
    """Return a decision with its reason and any model's part. With a display, it also says who made it and when."""
    when = change_link(one.change_id, display.moment(one.recorded_at)) if display else None
    who = ("By ", actor(one.actor), " on ", when) if when else None
    reason = one.reason and ("Reason: “", text(one.reason), "”")
    advice = wording.advice(one)
    notes = joined(" · ", [who, reason, advice and text(advice)])
    return tag("div", text(wording.what_was_decided(one))), tag("div.small.muted", notes)


def origin(said: Attribution) -> Content:
    """Return where an observation came from, with a link to its file or its change."""
    if said.source.kind == "file":
        return source(said.source)
    if said.source.kind == "suggestion":
        return change_link(said.change_id, text(said.source.name))
    return (
        change_link(said.change_id, wording.how_said(said)),
        " by ",
        actor(said.actor),
    )
