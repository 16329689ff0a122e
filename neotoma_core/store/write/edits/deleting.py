"""Hides an entity, and brings it back."""

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import quoted
from neotoma_core.store.query import names
from neotoma_core.store.write.edits.statements import Outcomes, live_entity, say
from neotoma_core.store.write.writer import Writer


def delete(writer: Writer, given: object) -> Outcomes:
    """Hide an entity."""
    return say(writer, live_entity(writer, given), "delete", {}, {})


def restore(writer: Writer, given: object) -> Outcomes:
    """Bring a deleted entity back."""
    writer.author.must_own("restore an entity")
    entity = names.resolve(writer.db, writer.entities, given)
    if not entity.deleted:
        raise NeotomaError(f"{quoted(entity.name)} is not deleted, so there is nothing to restore.")
    return say(writer, entity, "restore", {}, {})
