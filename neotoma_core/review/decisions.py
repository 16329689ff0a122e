"""Logs verdicts, and carries approvals out."""

from collections.abc import Iterable

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import Edits
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.text import quoted
from neotoma_core.results import Preview, Suggestion
from neotoma_core.review import facts
from neotoma_core.review.effects import SCHEMA_KINDS, schema_after
from neotoma_core.review.preview import Previewer
from neotoma_core.review.proposals import edits_for
from neotoma_core.store import Reader, Writer, schemas
from neotoma_core.store import edits as writes


def log_verdict(writer: Writer, card: Suggestion, verdict: str, reason: str, title: str | None = None) -> None:
    """Log a verdict, with enough about its suggestion to list it after that has left the queue."""
    about = card.model_dump(include={"kind", "entity_type", "field"}) | {"title": title or card.title}
    writer.append("decision", {"suggestion": card.subject, "verdict": verdict, "reason": reason, **about})


def _schema_and_title(catalog: Catalog, card: Suggestion, edits: Edits) -> tuple[Schema, str]:
    """Return the schema that a card leads to, and a title that is true to the edits."""
    edits = edits_for(card, edits)
    schema = schema_after(catalog, card, edits)
    if edits == Edits():
        return schema, card.title
    return schema, f"{schema.name}: {'; '.join(evolution.diff(catalog.schemas.get(schema.name), schema))}"


def _sides(reader: Reader, card: Suggestion, edits: Edits) -> list[str]:
    """Return a card's entities. `onto` chooses which of two duplicates is kept; nothing else can be edited."""
    sides = [entity.id for entity in card.entities]
    if card.kind == "duplicate" and edits.onto is not None and (kept := reader.live(edits.onto).id) in sides:
        return sorted(sides, key=lambda side: side != kept)
    if edits != Edits():
        also = ", except to choose with onto which of the two is kept" if card.kind == "duplicate" else ""
        raise NeotomaError(f"A {card.kind} cannot be edited{also}. Approve or reject it as it is.")
    return sides


def _title(reader: Reader, card: Suggestion, edits: Edits) -> str:
    if card.kind != "duplicate":
        return card.title
    keep, drop = (reader.live(side).name for side in _sides(reader, card, edits))
    return f"Merge {quoted(drop)} into {quoted(keep)}"


def preview(reader: Reader, card: Suggestion, edits: Edits) -> Preview:
    """Return what `approve` would do with one card."""
    previewer = Previewer(reader)
    if card.kind in SCHEMA_KINDS:
        schema, title = _schema_and_title(reader.catalog, card, edits)
        return previewer.of_schema(title, schema)
    sides = [reader.live(side) for side in _sides(reader, card, edits)]
    if card.kind == "duplicate":
        return previewer.of_merge(_title(reader, card, edits), *sides)
    if card.kind == "conflict":
        return previewer.of_correction(card.title, sides[0], card.field or "", card.value)
    if card.source:
        return previewer.of_record(card.title, facts.draft_for(reader, card))
    return previewer.of_link(card.title, reader.catalog.lens(card.entity_type), card.field or "", card.value, sides[0])


def approve(writer: Writer, cards: Iterable[Suggestion], edits: Edits, reason: str) -> writes.Outcomes:
    """Carry suggestions out. Those about one type make one new version of its schema."""
    outcomes: writes.Outcomes = []
    drafts: dict[str, tuple[Schema, list[str]]] = {}
    catalog = writer.catalog
    for card in cards:
        if card.kind in SCHEMA_KINDS:
            schema, title = _schema_and_title(catalog, card, edits)
            catalog = Catalog({**catalog.schemas, schema.name: schema}.values())
            drafts[schema.name] = (schema, [*drafts.get(schema.name, (schema, []))[1], title])
            log_verdict(writer, card, "approved", reason, title)
        else:
            writer.flush()
            reader = Reader(writer.db, writer.author.zone)
            log_verdict(writer, card, "approved", reason, _title(reader, card, edits))
            outcomes += _approve_one(writer, reader, card, edits)
    if drafts:
        why = f" ({reason})" if reason else ""
        schemas.apply(writer, [(schema, f"Approved: {'; '.join(titles)}{why}") for schema, titles in drafts.values()])
    return outcomes


def _approve_one(writer: Writer, reader: Reader, card: Suggestion, edits: Edits) -> writes.Outcomes:
    sides = _sides(reader, card, edits)
    if card.kind == "duplicate":
        # Of three duplicates approved together, the third pair is one entity already.
        return writes.merge(writer, *sides) if len({reader.live(side).id for side in sides}) == 2 else []
    if card.kind == "conflict":
        return writes.correct(writer, sides[0], card.field or "", card.value)
    if card.source:
        return facts.record(writer, reader, card)
    return writes.link_text(writer, card.entity_type, card.field or "", card.value, sides[0])
