"""A value for an entity: one quoted from a text, a link for text that names an entity by now, or a paid invoice."""

import re
from collections.abc import Iterable

from neotoma_core.errors import NeotomaError
from neotoma_core.model.ids import is_entity_id
from neotoma_core.model.records import Draft, type_name
from neotoma_core.model.reducer import EMPTY
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import Json, as_text, canonical, counted, fold, quoted, slug, stands_in
from neotoma_core.model.values.times import micros_of
from neotoma_core.model.values.types import elements, is_blank, text_key
from neotoma_core.results import Suggestion
from neotoma_core.review.evidence import SAMPLES, Seen, confidence_in, is_reserved, samples
from neotoma_core.review.inference.confidence import confidence, is_lossless
from neotoma_core.review.kinds.base import Checked, Proposable, Verdicts, card_key
from neotoma_core.review.payments import settling
from neotoma_core.store import (
    Outcomes,
    PreservedRow,
    Reader,
    Recorder,
    Tracked,
    as_mention,
    names,
    value_queries,
)
from neotoma_core.store import edits as writes

MIN_QUOTE = 4
TEXT_FIELDS = ("text", "notes")

_QUOTATION_MARKS = "['\"‘’“”„]"
_NEEDED = {"field": "what it sets", "source": "the message or note that states it", "quote": "the words that state it"}


class NewFact(Proposable):
    is_editable = True

    def find(self, reader: Reader) -> Iterable[Suggestion]:
        """Yield the payments that fit open invoices, and the unresolved texts that name exactly one entity by now."""
        yield from settling.cards(reader)
        for lens in map(reader.catalog.lens, sorted(reader.catalog.schemas)):
            for field in lens.refs:
                types = field.definition.targets or names.all_types(reader.db)
                for text in value_queries.unresolved_names(reader, lens, field, types):
                    found = names.called(reader.entities, text, types, limit=2)
                    if len(found) == 1 and not found[0].deleted:
                        yield _link_card(reader, lens, field, text, found[0])

    def check(self, reader: Reader, proposal: Proposal) -> Checked:
        return Checked(_quoted_card(reader, proposal))

    def title(self, reader: Reader, card: Suggestion, edits: Edits) -> str:
        return settling.title(reader, card, edits) if card.settles_invoice else card.title

    def apply(self, approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
        if card.settles_invoice:
            return settling.apply(approval, card, edits)
        if edits != Edits():
            raise NeotomaError("A fact cannot be edited. Approve or reject it as it is.", code="not_editable")
        reader = approval.reader()
        approval.log(card)
        if card.source:
            return [Recorder(approval.writer).observe(_draft(reader, card))[0]]
        return writes.link_text(approval.writer, card.entity_type, card.field or "", card.value, card.entities[0].id)


def _link_card(reader: Reader, lens: Lens, field: LensField, text: str, target: Tracked) -> Suggestion:
    numbers = value_queries.holders_of_text(reader, lens.type, field.name, text)
    rows = value_queries.preserved_values(reader, lens.type, [field.name], numbers[: SAMPLES * 4])
    seen = Seen(len(numbers), list(rows))
    return Suggestion(
        **card_key("fact", lens, lens.type, field.name, text, target.id),
        field=field.name,
        field_type="ref",
        title=f"Link the {field.name} of {counted(len(numbers), lens.type)} to {quoted(target.name)}",
        reason="The text matched no single entity when it was written, and does now.",
        impact=len(numbers),
        confidence=confidence_in(reader, seen, None, 1.0),
        entities=[as_mention(target)],
        value=text,
        samples=samples(reader, seen.held),
    )


def text_field(entity: Tracked) -> str | None:
    """Return the field in which an entity has prose to read."""
    return next((name for name in TEXT_FIELDS if type(entity.snapshot.fields.get(name)) is str), None)


def _quoted_card(reader: Reader, proposal: Proposal) -> Suggestion:
    """Return a fact as a card, or refuse it if its quote is not in its source or it says nothing new."""
    value = proposal.value
    if len(proposal.entities) != 1:
        raise NeotomaError("A fact is about one entity. Give its id, and no other, in entities.")
    if not (proposal.field and proposal.source and proposal.quote):
        lacking = [f"{name} ({meaning})" for name, meaning in _NEEDED.items() if not getattr(proposal, name)]
        raise NeotomaError(f"The fact is incomplete. Give {', '.join(lacking)}.")
    if value in (None, []) or is_blank(value) or len(as_text(value)) > 2_000:
        raise NeotomaError("A fact needs a value of at most 2,000 characters.")
    if not slug(proposal.field) or is_reserved(proposal.field):
        raise NeotomaError(f"A fact cannot set {quoted(proposal.field)}. Name an ordinary field.")
    source = reader.live(proposal.source)
    prose = text_field(source) or ""
    text = source.snapshot.fields.get(prose, "")
    # Only the spacing and the shape of quotation marks may differ from the text.
    pattern = r"\s+".join(map(re.escape, proposal.quote.split()))
    found = re.search(re.sub(_QUOTATION_MARKS, _QUOTATION_MARKS, pattern), text)
    if not found or len(found[0]) < MIN_QUOTE:
        cause = f"The quote {quoted(proposal.quote)} is not in {quoted(source.name)}."
        raise NeotomaError(cause, code="misquoted", fix="Quote it word for word.")
    entity, lens = _subject(reader, proposal, text)
    lens_field = lens.field(proposal.field)
    field = lens_field.name if lens_field else slug(proposal.field)
    name = entity.name if entity else proposal.entities[0].strip()
    if lens_field and not is_lossless(value, lens_field):
        cause = f"{quoted(value)} cannot be a {field}, which is of type {lens_field.type}."
        raise NeotomaError(cause, code="unfit_value", fix="Give a value that fits.")
    if entity and _is_known(reader, entity, field, value):
        raise NeotomaError(
            f"{quoted(name)} has this {field} already, so there is nothing to suggest.", code="nothing_new"
        )
    if entity and _is_overtaken(entity, field, _said_at(reader, source)):
        cause = f"The {field} of {quoted(name)} was corrected, or observed after that text. It stands."
        raise NeotomaError(cause, code="overtaken")
    is_quoted = all(stands_in(one, found[0]) for one in elements(value))
    title = f"Record {quoted(value)} as the {field} of {'' if entity else f'the new {lens.type} '}{quoted(name)}"
    if entity and (replaced := _replaced(reader, entity, field)) is not None:
        title += f", in place of {quoted(replaced)}"
    return Suggestion(
        **card_key("fact", lens, source.id, lens.type, entity.id if entity else fold(name), field, canonical(value)),
        field=field,
        field_type=lens_field.type if lens_field else None,
        title=title,
        reason=proposal.reason,
        impact=1,
        # Half as sure if the value itself does not stand in the quote.
        confidence=confidence(1, 1, 1.0 if is_quoted else 0.5, 1),
        keys=[] if entity else [name],
        entities=[as_mention(entity)] if entity else [],
        value=value,
        quote=found[0],
        source=as_mention(source),
        samples=samples(reader, [PreservedRow(source.n, prose, found[0], source.snapshot.origins[prose].seq)], "quote"),
    )


def _subject(reader: Reader, proposal: Proposal, text: str) -> tuple[Tracked | None, Lens]:
    """Return the entity that a fact is about. One that does not exist yet must be named in the text."""
    name = proposal.entities[0].strip()
    if is_entity_id(name) or proposal.entity_type is None:
        entity = reader.live(name)
        return entity, entity.lens
    lens = reader.catalog.lens(type_name(proposal.entity_type))
    if names.called(reader.entities, name, [lens.type], limit=2):
        entity = names.live(names.resolve(reader.db, reader.entities, name, [lens.type]))
        return entity, entity.lens
    if not (lens.by_name and stands_in(name, text)):
        start = ", or to start one, a name that stands in the text word for word" if lens.by_name else ""
        cause = f"No {lens.type} is called {quoted(name)}, and the text names none. Give an entity's id{start}."
        raise NeotomaError(cause, code="no_entity")
    return None, lens


def _replaced(reader: Reader, entity: Tracked, field: str) -> Json:
    """Return the value that a new one would take the place of, if any, with a name for a ref."""
    snapshot, lens_field = entity.snapshot, entity.lens.fields.get(field)
    if lens_field is None:
        return None if type(held := snapshot.preserved.get(field)) is list else held
    if lens_field.merge != "latest" or field not in snapshot.origins:
        return None
    held = snapshot.fields[field]
    return ", ".join(reader.names(elements(held)).values()) if lens_field.type == "ref" else held


def _is_known(reader: Reader, entity: Tracked, field: str, value: object) -> bool:
    snapshot, lens_field = entity.snapshot, entity.lens.fields.get(field)
    held = elements(snapshot.fields.get(field))
    if lens_field is None or lens_field.type == "ref":
        known = [*held, *reader.names(held).values(), *elements(snapshot.preserved.get(field))]
        return set(map(text_key, elements(value))) <= set(map(text_key, known))
    given = {lens_field.key(lens_field.read(one, reader.zone)) for one in elements(value)}
    return given <= set(map(lens_field.key, held))


def _said_at(reader: Reader, source: Tracked) -> int:
    said, sent_at = source.snapshot.origins[text_field(source) or ""].at, source.snapshot.fields.get("sent_at")
    is_dated = sent_at and source.lens.fields["sent_at"] in source.lens.dated
    return min(said, micros_of(sent_at, reader.zone, "sent_at")) if is_dated else said


def _is_overtaken(entity: Tracked, field: str, said: int) -> bool:
    """Tell whether a value said at some time would change nothing, because of a pin or of what was observed since."""
    cell, lens_field = entity.state.cells.get(field, EMPTY), entity.lens.fields.get(field)
    later = cell.winner if lens_field and lens_field.merge == "latest" else None if lens_field else cell.preserved
    return bool(cell.pin or (later and later.at > said) or (cell.floor and cell.floor[0] > said))


def _draft(reader: Reader, fact: Suggestion) -> Draft:
    """Return the record that approving a fact writes. It was observed when its source was said."""
    source = reader.live(fact.source.id if fact.source else "")
    said = _said_at(reader, source)
    fields = {fact.field or "": fact.value}
    if not fact.entities:
        fields = {reader.catalog.lens(fact.entity_type).by_name or "name": fact.keys[0]} | fields
    notes = {"suggestion": {"id": fact.id, "origin": fact.origin, "by": fact.by, "quote": fact.quote}}
    return Draft(fact.entity_type, next((entity.id for entity in fact.entities), None), said, source.id, fields, notes)
