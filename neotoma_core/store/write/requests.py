"""A write as plain data, which can be made at once, or kept and made later."""

from collections.abc import Callable
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import Draft, plain
from neotoma_core.model.values.text import Json
from neotoma_core.store.chats.writes import write_turn
from neotoma_core.store.mentions import writes as mention_writes
from neotoma_core.store.write import edits
from neotoma_core.store.write.records import write_records
from neotoma_core.store.write.writer import Writer

_ACTIONS: dict[str, Callable[..., edits.Outcomes]] = {
    "store": write_records,
    "correct": edits.correct,
    "remove": edits.remove,
    "link": edits.link,
    "unlink": edits.unlink,
    "link_text": edits.link_text,
    "link_mention": mention_writes.link,
    "delete": edits.delete,
    "turn": write_turn,
}


class WriteRequest(NamedTuple):
    """One of the writes that an agent may make. Those of `store` are its drafts and its links."""

    action: str
    arguments: list[Json]

    @property
    def kind(self) -> str:
        """The kind of the change that it makes."""
        return {"link_mention": "link", "turn": "store"}.get(self.action, self.action)

    @property
    def header(self) -> dict[str, Json]:
        """What that change's header says of it."""
        return {"records": len(self.arguments[0])} if self.action == "store" else {}

    def as_json(self) -> list[Json]:
        """Return the arguments as JSON, from which `from_json` makes the request again."""
        if self.action == "store":
            return [list(map(list, part)) for part in self.arguments]
        return [plain(one, "value") for one in self.arguments]

    @classmethod
    def from_json(cls, action: str, arguments: list[Json]) -> "WriteRequest":
        if action not in _ACTIONS:
            raise NeotomaError("It holds no write that can be made.", code="no_write")
        if action == "store":
            return cls(action, [[Draft(*one) for one in arguments[0]], arguments[1]])
        return cls(action, arguments)

    def make(self, writer: Writer) -> edits.Outcomes:
        """Carry the request out in a change."""
        return _ACTIONS[self.action](writer, *self.arguments)
