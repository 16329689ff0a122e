"""Finds the turns of a conversation that are stored already."""

from collections.abc import Iterator
from itertools import count, takewhile

from neotoma_core.model import ids
from neotoma_core.model.chats import captured
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.types import elements, exact_key
from neotoma_core.store.file.database import Database
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.query import names
from neotoma_core.store.write import tombstones


class StoredTurns:
    """Looks conversations and their turns up within one transaction."""

    def __init__(self, db: Database, entities: Entities) -> None:
        self._db, self._entities, self._erased = db, entities, tombstones.erasures(db)

    def keyed(self, entity_type: str, key: str) -> Tracked | None:
        """Return the conversation or the message that has an `external_id`, even if it is deleted."""
        found = names.called(self._entities, key, [entity_type])
        return next((one for one in found if key in keys_of(one)), None)

    def was_stored(self, entity_type: str, key: str) -> bool:
        """Tell whether an `external_id` was ever stored, though it may have been undone or erased since."""
        first = ids.entity_id(entity_type, f"{EXTERNAL_ID}={exact_key(key)}")
        return bool(self._entities.get(first) or self.keyed(entity_type, key) or tombstones.have_id(self._erased, key))

    def heard(self, conversation: str, wording: str) -> list[str]:
        """Return the id of each turn with some wording that a hook has stored in a conversation."""
        every = (captured.turn_id(conversation, wording, number) for number in count(1))
        return list(takewhile(lambda key: self.was_stored("message", key), every))

    def newest_first(self, conversation: Tracked) -> Iterator[Tracked]:
        """Yield the live messages of a conversation."""
        sql = (
            "select entity from links cross join messages on entity = source"
            " where target = ? and relation = 'conversation' order by at desc, entity desc"
        )
        return map(self._entities.candidate, self._db.column(sql, (conversation.n,)))

    def ids_in(self, conversation: Tracked) -> list[str]:
        """Return the ids of a conversation's messages."""
        sql = "select id from links cross join entities on n = source where target = ? and relation = 'conversation'"
        return self._db.column(sql, (conversation.n,))

    def time_of(self, message: Tracked) -> int:
        """Return when a message was said, or 0 if it is deleted."""
        return int(self._db.value("select at from messages where entity = ?", (message.n,)) or 0)


def keys_of(entity: Tracked) -> list[str]:
    """Return an entity's `external_id`s."""
    return list(elements(entity.snapshot.fields.get(EXTERNAL_ID)))


def wording_of(message: Tracked) -> str:
    """Return the wording of a stored message."""
    fields = message.snapshot.fields
    return captured.wording(str(fields.get("speaker", "")), str(fields.get("text", "")))
