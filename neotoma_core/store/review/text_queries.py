"""The notes and messages that have a text, and which of them a model has read."""

import orjson

from neotoma_core.store.cache import Cache
from neotoma_core.store.query import queries
from neotoma_core.store.query.reader import Reader

_NOTES = Cache[dict[int, int]](2)


def lengths(reader: Reader) -> dict[int, int]:
    """Return the length of each live note's and message's text, by its entity's number, the latest stored first."""
    stamps = queries.stamps(reader)
    notes = _NOTES.get((stamps["note"], reader.catalog), lambda: _notes(reader)) if "note" in stamps else {}
    messages = reader.db.execute("select entity, length from messages") if "message" in stamps else ()
    return dict(sorted((*notes.items(), *messages), reverse=True))


def _notes(reader: Reader) -> dict[int, int]:
    texts = {n: reader.entities.candidate(n).snapshot.fields.get("text") for n in queries.of_type(reader, "note")}
    return {number: len(text) for number, text in texts.items() if type(text) is str}


def were_read(reader: Reader) -> set[int]:
    """Return the entities whose text a model has read, and that have not been given another since."""
    sql = "select body from readings join payloads using (seq) join changes on id = change where not undone"
    read: dict[int, int] = {}
    for reading in sorted(map(orjson.loads, reader.db.column(sql)), key=lambda one: one["until"]):
        read |= dict.fromkeys(reading["texts"], reading["until"])
    if not read:
        return set()
    later = reader.db.execute("select entity, seq from entries where seq > ?", (min(read.values()),))
    touched = {number for number, seq in later if seq > read.get(number, seq)}
    return read.keys() - {number for number in touched if written_at(reader, number) > read[number]}


def written_at(reader: Reader, number: int) -> int:
    """Return the position of the entry that gave an entity its text, or 0 if it has none."""
    claim = reader.entities.candidate(number).snapshot.origins.get("text")
    return claim.seq if claim else 0
