"""Finds the imported files that an entity's original may lie in."""

from collections.abc import Iterator

from neotoma_core.model.values.text import Json
from neotoma_core.store.log import chain
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query.reader import Reader


def file_rows(reader: Reader, entity: Tracked) -> Iterator[tuple[int, dict[str, Json], list[Json]]]:
    """Yield the position and entry of the source, and the place, of each row that an entity has, newest first."""
    for entry in sorted(Past(reader.db).entries(entity.id, entity.lens), key=lambda one: (-one.at, -one.seq)):
        if (seq := entry.payload.get("source")) and entry.payload.get("match") != "named by a ref":
            yield seq, chain.payload_at(reader.db, seq), entry.payload["place"]
