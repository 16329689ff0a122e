"""Writes that end in a receipt, and receipts that are given again for an idempotency key."""

from collections.abc import Callable, Mapping
from hashlib import sha256

import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.model.entries.changes import KeptReceipt
from neotoma_core.model.records import checked_text
from neotoma_core.model.redaction import erased_key
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.results import Receipt
from neotoma_core.store.agents import access, held
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import chain, changes
from neotoma_core.store.write import writer
from neotoma_core.store.write.records import checked_links, checked_records
from neotoma_core.store.write.requests import WriteRequest
from neotoma_core.store.write.writer import Author, Writer

MAX_KEY_LENGTH = 500


def written(
    db: Database, author: Author, kind: str, action: Callable[[Writer], list[dict[str, Json]] | None], **header: Json
) -> Receipt:
    """Make a change, and return its receipt."""
    with writer.change(db, author, kind, **header) as change:
        outcomes = action(change) or []
        change.finish()
        receipt = KeptReceipt(change_id=change.id, summary=changes.summary(db, change.number), entities=outcomes)
        if "key" in header:
            change.add(receipt)
    outcomes += change.followed
    return Receipt.model_validate(receipt.payload)


def submit(
    db: Database, author: Author, request: WriteRequest, /, said_at: int | None = None, **header: Json
) -> Receipt:
    """Make a write or, if the owner reviews its author's, hold it. `said_at` dates one that was queued.

    A key that this actor has used gives the first receipt again.
    """
    with db.transaction(write=True), db.unscreened():
        if "key" in header and (receipt := _first_receipt(db, author, header)):
            return receipt
        if access.of(db, author.actor).access == "review":
            return held.hold(db, author, request, said_at, header)
        return written(db, author, request.kind, request.make, said_at=said_at, **request.header, **header)


def to_store(author: Author, records: object, key: object, links: object) -> tuple[WriteRequest, dict[str, str]]:
    """Check a caller's records and links. Return their request, and what its header says of an idempotency key."""
    drafts, joins = checked_records(records, author), checked_links(links)
    if key is None:
        return WriteRequest("store", [drafts, joins]), {}
    if not 0 < len(text := checked_text(key, "An idempotency key")) <= MAX_KEY_LENGTH:
        raise NeotomaError(f"An idempotency key has 1 to {MAX_KEY_LENGTH} characters. Send another, or none.")
    said = ((one.type, one.entity_id, one.at, one.source_message, one.fields) for one in drafts)
    request = orjson.dumps([*said, *joins], option=orjson.OPT_SORT_KEYS)
    return WriteRequest("store", [drafts, joins]), {"key": text, "request": sha256(request).hexdigest()}


def _first_receipt(db: Database, author: Author, header: Mapping[str, Json]) -> Receipt | None:
    sql = "select id, seq, undone from changes where key in (?, ?) and actor = ?"
    if not (row := db.execute(sql, (header["key"], erased_key(header["key"]), author.actor)).fetchone()):
        return None
    (number, seq, undone), key = row, quoted(header["key"])
    if chain.payload_at(db, seq)["request"] != header["request"]:
        cause = f"The idempotency key {key} was already used for other records. Send a new key."
        raise NeotomaError(cause, code="key_reused")
    _, last = changes.span(db, number)
    receipt = Receipt.model_validate(chain.payload_at(db, last))
    receipt.entities = [one for one in receipt.entities if one.type not in db.hidden]
    if undone:
        receipt.summary += ", which has since been undone. Send a new key to store it again"
    return receipt
