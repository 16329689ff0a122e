"""What the kinds that change a schema share: field, type, alias and retype."""

from abc import abstractmethod
from functools import partial

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.entries.entities import Nickname
from neotoma_core.model.records import type_name
from neotoma_core.model.requests import Edits, FieldEdits, Proposal
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.values.text import Json, label, quoted, slug
from neotoma_core.results import Preview, Suggestion
from neotoma_core.review.completion import completed, must_be_settled
from neotoma_core.review.drafting.references import short_names
from neotoma_core.review.evidence import confidence_in, look
from neotoma_core.review.inference.confidence import is_lossless
from neotoma_core.review.kinds.base import Checked, Proposable, Verdicts
from neotoma_core.review.preview import of_schema
from neotoma_core.store import Outcomes, Reader, check_names


class SchemaChange(Proposable):
    """A kind whose approval is a new version of one schema."""

    is_editable = True

    @abstractmethod
    def subject(self, reader: Reader, proposal: Proposal) -> Suggestion:
        """Return the card that a rule would make for a proposal's subject, with or without values for it."""

    @abstractmethod
    def changed(self, catalog: Catalog, card: Suggestion, edits: Edits, onto: str | None) -> Schema:
        """Return the schema with a card's change made, or with its subject mapped `onto` a field or a type."""

    def schema_after(self, catalog: Catalog, card: Suggestion, edits: Edits) -> Schema:
        """Return the checked new version. An alias that is given a name or a type becomes a field or type instead."""
        given = edits.model_dump(exclude_none=True).keys() - {"apart"}
        if edits.onto is not None and (other := given - {"onto", "aliases"}):
            raise NeotomaError(f"{min(other)} does not go with onto: what is mapped onto keeps its own definition.")
        if not card.type_definition and (misplaced := given & {"fields", "name_field", "main_date", "keys"}):
            raise NeotomaError(f"{min(misplaced)} applies only to a new type. Leave it out.")
        if "category" in given:
            raise NeotomaError("category applies only to a filing suggestion. Leave it out.", code="not_editable")
        if card.type_definition and edits.fields:
            card = card.model_copy(update={"type_definition": _without_folded(card.type_definition, edits.fields)})
        schema = self.changed(catalog, card, edits, edits.onto if given - {"aliases"} else card.onto)
        check_names(catalog, schema)
        check_targets(catalog, schema, edits)
        return schema

    def check(self, reader: Reader, proposal: Proposal) -> Checked:
        card, edits = self.subject(reader, proposal), Edits(**proposal.model_dump(include=set(Edits.model_fields)))
        schema = self.schema_after(reader.catalog, card, edits)
        if not (summary := _differences(reader.catalog, schema)):
            raise NeotomaError(
                f"This would change nothing in the schema of {schema.name}. Say what should differ.", code="nothing_new"
            )
        lens, seen = Lens(schema.name, schema), look(reader, card.entity_type, card.keys)
        fits = [(field := lens.field(one.name)) is not None and is_lossless(one.value, field) for one in seen.held]
        field = lens.field(card.keys[0]) if card.field else None
        card.field_type = field.type if field else None
        card.confidence = confidence_in(reader, seen, None, sum(fits) / max(len(fits), 1))
        return Checked(self.restated(card, lens, edits, summary), summary, edits)

    def restated(self, card: Suggestion, after: Lens, edits: Edits, summary: str) -> Suggestion:
        """Return a card with the id, kind and title that are true to a proposal's edits."""
        if not card.impact:  # No rule stands behind it, so its edits are what is proposed.
            card = card.versioned(summary, edits.model_dump())
        field = after.field(card.keys[0]) if card.field else None
        what = f"the field {field.name} of {after.type}" if field else f"the type {after.type}"
        if edits.onto is not None or (card.onto and edits == Edits()):
            card.kind, card.onto = "alias", field.name if field else after.type
            card.title = f"Read {card.field or card.entity_type} as {what}"
        else:
            card.kind, card.onto = "field" if card.field else "type", None
            card.title = f"Add the field {field.name} to {after.type}" if field else f"Add {what}"
            taken_in = (*card.folds, *(edits.aliases or ())) if field else after.schema.aliases if after.schema else ()
            also = [one for one in dict.fromkeys(taken_in) if one not in (card.entity_type, field and field.name)]
            card.folds = _folds(card, after, edits)
            card.title += f", also for {', '.join(also)}" if also else ""
        return card

    def preview(self, reader: Reader, card: Suggestion, edits: Edits) -> Preview:
        title, schema = self._approved(reader, reader.catalog, card, edits)
        action = partial(self.carry_out, card=card, edits=edits)
        return of_schema(reader, title, schema, action, _nicknames(reader, schema))

    def apply(self, approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
        title, schema = self._approved(reader := approval.reader(), approval.catalog, card, edits)
        approval.log(card, title)
        for nickname in _nicknames(reader, schema):
            approval.writer.add(nickname)
        if not card.left_out or schema != approval.catalog.schemas.get(schema.name):
            approval.change_schema(schema, title)
        return []

    def _approved(self, reader: Reader, catalog: Catalog, card: Suggestion, edits: Edits) -> tuple[str, Schema]:
        """Return the title and the schema with the owner's edits, on top of its author's if no rule made the card."""
        day_first = edits.day_first
        if card.type_definition or card.onto or edits.onto:  # There it only answers for the fields that get values.
            edits = edits.model_copy(update={"day_first": None})
        authors = card.advice[0].edits if card.origin != "rule" else {}
        if apart := [name for name in edits.apart or () if name not in authors.get("apart", ())]:
            card = self._with_apart(reader, card, apart, authors.get("apart", []))
        if edits.onto is None and authors:
            edits = _on_top_of(authors, edits)
        schema, unsettled = completed(reader, self.schema_after(catalog, card, edits), day_first)
        must_be_settled(unsettled)
        return card.title if edits == Edits() else f"{schema.name}: {_differences(catalog, schema)}", schema

    def _with_apart(self, reader: Reader, card: Suggestion, apart: list[str], already: list[str]) -> Suggestion:
        """Return a card as it would be if some of the names that it joins were not taken for others."""
        if unknown := [name for name in apart if label(name) not in map(label, card.folds)]:
            cause = f"This suggestion does not join {quoted(unknown[0])} to anything."
            joins = f" It joins {', '.join(card.folds)}." if card.folds else ""
            raise NeotomaError(cause + joins, code="not_folded", name=unknown[0], choices=list(card.folds))
        about = {"entity_type": card.entity_type, "field": card.keys[0] if card.field else None, "onto": card.onto}
        return self.subject(reader, Proposal(kind=card.kind, apart=[*already, *apart], **about))


def _nicknames(reader: Reader, schema: Schema) -> list[Nickname]:
    return [Nickname(field=field, text=text, target=target) for field, text, target in short_names(reader, schema)]


def _folds(card: Suggestion, after: Lens, edits: Edits) -> dict[str, str]:
    """Return what a card joins with an author's edits, so that the owner can set their synonyms apart too."""
    into = field.name if card.field and (field := after.field(card.keys[0])) else after.type
    said = dict.fromkeys(edits.aliases or (), into)
    for key, change in (edits.fields or {}).items():
        # Two names that the rules have joined stay one entry, whichever of them the author keeps.
        said |= {alias: slug(change.name or key) for alias in change.aliases or () if card.folds.get(key) != alias}
    return card.folds | said


def _on_top_of(authors: dict[str, Json], edits: Edits) -> Edits:
    """Return an author's edits with the owner's in their place. The author's synonyms stay unless set apart."""
    given, apart = edits.model_dump(exclude_none=True), set(map(label, edits.apart or ()))

    def parted(key: str, change: dict[str, Json]) -> dict[str, Json]:
        kept = [alias for alias in change.get("aliases", ()) if apart.isdisjoint((label(alias), label(key)))]
        return {part: one for part, one in change.items() if part != "aliases"} | ({"aliases": kept} if kept else {})

    fields = {key: parted(key, change) for key, change in authors.get("fields", {}).items()}
    authors = parted("", authors) | ({"fields": fields} if fields else {})
    for key, change in fields.items() if "fields" in given else ():
        if "aliases" in change:
            given["fields"][key] = {"aliases": change["aliases"]} | given["fields"].get(key, {})
    return Edits(**authors | given | ({"onto": None} if given.keys() - {"apart"} else {}))


def _without_folded(draft: Schema, fields: dict[str, FieldEdits]) -> Schema:
    """Return a draft without the fields whose names some edits give to another as its aliases."""
    lens = Lens(draft.name, draft)
    for key, change in fields.items():
        for field in filter(None, map(lens.field, change.aliases or ())):
            if field is not lens.field(key) and field.name in draft.fields:
                draft = evolution.without_field(draft, field.name)
    return draft


def _differences(catalog: Catalog, schema: Schema) -> str:
    return "; ".join(evolution.diff(catalog.schemas.get(schema.name), schema))


def subject_lens(reader: Reader, proposal: Proposal, *, needs_field: bool) -> Lens:
    """Return the lens of the type that a proposal is about."""
    if proposal.entity_type is None:
        raise NeotomaError("The suggestion does not say which type it is about. Give entity_type, such as task.")
    if needs_field and not proposal.field:
        raise NeotomaError("The suggestion does not say which field it is about. Give its name in field.")
    name = type_name(proposal.entity_type)
    return reader.lens(name) if needs_field else reader.catalog.lens(name)


def own_field(lens: Lens, name: str) -> LensField:
    """Return a field that a type's schema defines, and can therefore change."""
    field = lens.require(name)
    if not lens.schema or field.name not in lens.schema.fields:
        raise NeotomaError(f"{field.name} is the same on every type, and cannot be changed.", code="common_field")
    return field


def check_targets(catalog: Catalog, schema: Schema, edits: FieldEdits) -> None:
    """Refuse a ref to a type without a schema, which is most likely a slip, and would start entities of that type."""
    for target in edits.targets or ():
        if not catalog.lens(target).schema and slug(target) != schema.name:
            raise no_type(target, "to refer to")


def no_type(name: str, purpose: str) -> NotFound:
    """Return the refusal of a type that has no schema."""
    return NotFound(
        f"There is no type {quoted(name)} {purpose}.", code="no_type", fix="`neotoma schema list` shows the types."
    )
