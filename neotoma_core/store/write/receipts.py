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
    """Make a write or, if the owner reviews its author's, hold it. `said_at` dates one that was queued."""
    with db.transaction(write=True):
        if access.of(db, author.actor).access == "review":
            return held.hold(db, author, request, header)
        return written(db, author, request.kind, request.make, said_at=said_at, **request.header, **header)


@writer.in_bulk()
def store(db: Database, author: Author, records: object, key: object, links: object = ()) -> Receipt:
    """Write records as one change. A key that this actor has used gives the first receipt again."""
    drafts, joins = checked_records(records, author), checked_links(links)
    header: dict[str, Json] = {}
    if key is not None:
        if not 0 < len(checked_text(key, "An idempotency key")) <= MAX_KEY_LENGTH:
            raise NeotomaError(f"An idempotency key has 1 to {MAX_KEY_LENGTH} characters. Send another, or none.")
        said = ((one.type, one.entity_id, one.at, one.source_message, one.fields) for one in drafts)
        request = orjson.dumps([*said, *joins], option=orjson.OPT_SORT_KEYS)
        header |= {"key": key, "request": sha256(request).hexdigest()}
    with db.transaction(write=True), db.unscreened():
        if key is not None and (receipt := _first_receipt(db, author, header)):
            return receipt
        return submit(db, author, WriteRequest("store", [drafts, joins]), **header)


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
