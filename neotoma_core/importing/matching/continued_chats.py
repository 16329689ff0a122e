"""Finds the stored conversation that a chat without ids overlaps or a mail answers: readers cannot see the store."""

from collections.abc import Iterable, Iterator

from neotoma_core.importers.reading import Join, Overlap, Row, Unread
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.types import elements
from neotoma_core.store import Reader, names, queries, window


def overlapped(reader: Reader, overlap: Overlap) -> str | None:
    """Return the `external_id` of the conversation that holds some of a file's messages already."""
    selection = queries.select(reader, "conversation", [f"{EXTERNAL_ID}~{overlap.prefix}"], None, 1)
    stored = queries.find(reader, selection, None, window(None, 0)).items
    keys = [key for one in stored for key in elements(one.fields.get(EXTERNAL_ID))]
    for key, probes in sorted(overlap.probes(keys).items()):
        if all(names.called(reader.entities, probe, ["message"], limit=1) for probe in probes):
            return key
    return None


def answered(reader: Reader, prefixes: Iterable[str]) -> str | None:
    """Return the id of the conversation of a stored message whose `external_id` has one of some starts."""
    for prefix in prefixes:
        selection = queries.select(reader, "message", [f"{EXTERNAL_ID}~{prefix}"], None, 1)
        for message in queries.find(reader, selection, None, window(1, 0)).items:
            return str(message.fields.get("conversation", "")) or None
    return None


def moved_to(conversation: str, rows: Iterator[Row | Join | Unread]) -> Iterator[Row | Join | Unread]:
    """Yield a mail's rows with its message in a stored conversation."""
    for row in rows:
        if not isinstance(row, Row) or row.record["entity_type"] == "contact":
            yield row
        elif row.record["entity_type"] == "message":
            yield row._replace(record=row.record | {"conversation": conversation})
