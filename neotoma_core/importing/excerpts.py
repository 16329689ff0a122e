"""An observation's own text in its source."""

import json
import re

from neotoma_core import importers
from neotoma_core.results import Excerpt
from neotoma_core.store import Database, blobs, imports, source_of

_MAX_BYTES = 50_000


def excerpt(db: Database, observation_id: str, context: int) -> Excerpt:
    """Return an observation's lines of its file with some around them or, where it has no lines, its record."""
    payload, actor, file = imports.origin_of(db, observation_id)
    source = source_of(db, payload, actor)
    if file is None or not source.line or not blobs.is_kept(db, file["hash"]):
        text = json.dumps(payload.get("fields", {}) | payload.get("typed", {}), ensure_ascii=False, indent=2)
        return Excerpt(source=source, first_line=1, lines=text.split("\n"), header=[])
    _, line, last_line, *span = payload["place"]
    with blobs.opened(db, file["hash"], file["size"]) as stream:
        if span:
            stream.seek(span[0])
            text = stream.read(min(span[1] - span[0], _MAX_BYTES)).decode(file["encoding"], errors="replace")
            return Excerpt(source=source, first_line=line, lines=re.split(r"\r*\n|\r", text.rstrip("\r\n")), header=[])
        first = max(1, line - context)
        lines = importers.lines(stream, file["encoding"], first, last_line + context)
    return Excerpt(
        source=source, first_line=first, lines=lines, header=list(file["columns"]) if file["format"] == "csv" else []
    )
