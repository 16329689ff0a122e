"""Writes that end in a receipt, and receipts that are given again for an idempotency key."""

from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256

import orjson

from neotoma_core import clock
from neotoma_core.errors import NeotomaError
from neotoma_core.model.entries.changes import KeptReceipt
from neotoma_core.model.records import Draft, checked_text, draft_of
from neotoma_core.model.redaction import erased_key
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.results import Receipt
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import chain, changes
from neotoma_core.store.write import edits, writer
from neotoma_core.store.write.recorder import Recorder, by_position
from neotoma_core.store.write.writer import Author, Writer

MAX_KEY_LENGTH = 500
_LINK = ("from_id", "relation", "to_id")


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
    return Receipt.model_validate(receipt.payload)


@writer.in_bulk()
def store(db: Database, author: Author, records: object, key: object, links: object = ()) -> Receipt:
    """Write records as one change. A key that this actor has used gives the first receipt again."""
    drafts = _drafts(records, author)
    joins = _links(links)
    header: dict[str, Json] = {"records": len(drafts)}
    if key is not None:
        if not 0 < len(checked_text(key, "An idempotency key")) <= MAX_KEY_LENGTH:
            raise NeotomaError(f"An idempotency key has 1 to {MAX_KEY_LENGTH} characters. Send another, or none.")
        said = ((one.type, one.entity_id, one.at, one.source_message, one.fields) for one in drafts)
        request = orjson.dumps([*said, *joins], option=orjson.OPT_SORT_KEYS)
        header |= {"key": key, "request": sha256(request).hexdigest()}
    with db.transaction(write=True):
        if key is not None and (receipt := _first_receipt(db, author, header)):
            return receipt
        return written(db, author, "store", lambda change: _write(change, drafts, joins), **header)


def _write(change: Writer, drafts: list[Draft], links: list[tuple[str, ...]]) -> list[dict[str, Json]]:
    outcomes = Recorder(change).store(drafts)
    for number, (source, relation, target) in enumerate(links, 1):
        try:
            edits.link(change, by_position(source, outcomes), relation, by_position(target, outcomes))
        except NeotomaError as error:
            raise error.within(f"Nothing was stored, because of link {number}: ", link=number) from None
    return outcomes


def _links(links: object) -> list[tuple[str, ...]]:
    given: list[Json] = list(links) if isinstance(links, Iterable) else [links]
    if not all(isinstance(link, Mapping) and link.keys() == set(_LINK) for link in given):
        raise NeotomaError(
            'links is a list of objects such as {"from_id": "#1", "relation": "settles", "to_id": "#2"}.'
        )
    return [tuple(checked_text(link[part], part) for part in _LINK) for link in given]


def _drafts(records: object, author: Author) -> list[Draft]:
    if isinstance(records, Mapping):
        records = [records]
    if isinstance(records, str | bytes) or not isinstance(records, Iterable):
        raise NeotomaError('Records come as a list, such as [{"entity_type": "task", "title": "Call Ana"}].')
    drafts: list[Draft] = []
    now = clock.now()
    try:
        for record in records:
            drafts.append(draft_of(record, author.zone, now, {}))
    except NeotomaError as error:
        raise error.within(
            f"Nothing was stored, because of record {len(drafts) + 1}: ", record=len(drafts) + 1
        ) from None
    if not drafts:
        raise NeotomaError("There are no records to store. Send at least one.")
    return drafts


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
    if undone:
        receipt.summary += ", which has since been undone. Send a new key to store it again"
    return receipt
