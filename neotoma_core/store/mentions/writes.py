"""What the owner does with a mention: makes it a link, or dismisses it."""

from neotoma_core.errors import NotFound
from neotoma_core.model.entries.mentions import Dismissal
from neotoma_core.model.values.text import quoted
from neotoma_core.store.mentions.listing import Search
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.write import edits
from neotoma_core.store.write.writer import Writer

RELATION = "mentions"


def link(writer: Writer, entity_id: object, record_id: object) -> edits.Outcomes:
    """Link a record to the entity that it mentions."""
    entity, record = _mention(writer, entity_id, record_id)
    return edits.link(writer, record, RELATION, entity)


def dismiss(writer: Writer, entity_id: object, record_id: object) -> None:
    """Log that a record does not speak of an entity."""
    writer.author.must_own("dismiss a mention")
    entity, record = _mention(writer, entity_id, record_id)
    writer.add(Dismissal(record=record, target=entity))


def _mention(writer: Writer, entity_id: object, record_id: object) -> tuple[str, str]:
    reader = Reader(writer.db, writer.author.zone)
    entity, record = reader.live(entity_id), reader.live(record_id)
    if not Search(reader, entity).mention_in(record.n):
        cause = f"{quoted(record.name)} is not among the mentions of {quoted(entity.name)}."
        fix = "It may be linked or dismissed already. Choose one that is listed."
        raise NotFound(cause, code="no_mention", fix=fix, entity_id=entity.id, record_id=record.id)
    return entity.id, record.id
