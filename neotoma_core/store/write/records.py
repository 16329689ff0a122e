"""Checks and writes the records and links of one `store`."""

from collections.abc import Iterable, Mapping

from neotoma_core import clock
from neotoma_core.errors import NeotomaError
from neotoma_core.model.chats.roles import as_message
from neotoma_core.model.records import Draft, checked_text, draft_of
from neotoma_core.model.values.text import Json
from neotoma_core.store.write import edits
from neotoma_core.store.write.recorder import Recorder, by_position
from neotoma_core.store.write.writer import Author, Writer

_LINK = ("from_id", "relation", "to_id")


def write_records(change: Writer, drafts: list[Draft], links: list[tuple[str, ...]]) -> list[dict[str, Json]]:
    """Write records, then the links between them."""
    outcomes = Recorder(change).store(drafts)
    for number, (source, relation, target) in enumerate(links, 1):
        try:
            edits.link(change, by_position(source, outcomes), relation, by_position(target, outcomes))
        except NeotomaError as error:
            raise error.within(f"Nothing was stored, because of link {number}: ", link=number) from None
    return outcomes


def checked_links(links: object) -> list[tuple[str, ...]]:
    """Return each of a caller's links as its source, relation and target."""
    given: list[Json] = list(links) if isinstance(links, Iterable) else [links]
    if not all(isinstance(link, Mapping) and link.keys() == set(_LINK) for link in given):
        raise NeotomaError(
            'links is a list of objects such as {"from_id": "#1", "relation": "settles", "to_id": "#2"}.'
        )
    return [tuple(checked_text(link[part], part) for part in _LINK) for link in given]


def checked_records(records: object, author: Author) -> list[Draft]:
    """Return a caller's records as drafts."""
    if isinstance(records, Mapping):
        records = [records]
    if isinstance(records, str | bytes) or not isinstance(records, Iterable):
        raise NeotomaError('Records come as a list, such as [{"entity_type": "task", "title": "Call Ana"}].')
    drafts: list[Draft] = []
    now = clock.now()
    try:
        for record in records:
            drafts.append(draft_of(as_message(record), author.zone, now, {}))
    except NeotomaError as error:
        raise error.within(
            f"Nothing was stored, because of record {len(drafts) + 1}: ", record=len(drafts) + 1
        ) from None
    if not drafts:
        raise NeotomaError("There are no records to store. Send at least one.")
    return drafts
