"""What ranking reads of all messages at once. Long columns cross into Python as one JSON text, which is far quicker."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson

from neotoma_core.model.reducer import Cell
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import micros_of
from neotoma_core.store.file.database import listed
from neotoma_core.store.query.reader import Reader

_LAST_CHARACTER = "\U0010ffff"


class Columns(NamedTuple):
    """The live messages, a list to a column."""

    numbers: list[int]
    conversations: list[int]
    times: list[int]
    speakers: list[str]
    lengths: list[int]


def columns(reader: Reader) -> Columns:
    """Return every live message that has a text, in order of number."""
    lists = ", ".join(f"json_group_array({name})" for name in ("entity", "conversation", "at", "speaker", "length"))
    return Columns(*map(orjson.loads, reader.db.execute(f"select {lists} from messages").fetchone()))


def rows(reader: Reader, numbers: list[int]) -> Iterator[tuple[int, str, str, str, str, int, str]]:
    """Yield some messages' number, id, conversation's id and name, speaker, time and text, in the order given."""
    sql = """select entity, message.id, coalesce(chat.id, ''), coalesce(chat.name, ''), speaker, at, message.state
             from json_each(?) wanted cross join messages on entity = wanted.value
             cross join entities message on message.n = entity left join entities chat on chat.n = conversation"""
    for number, message_id, chat_id, chat_name, speaker, at, state in reader.db.execute(sql, (listed(numbers),)):
        cells = orjson.loads(state)[0]
        day = _value(cells, "sent_at")
        start = micros_of(day, reader.zone, "sent_at") if type(day) is str and len(day) == 10 else at
        yield number, message_id, chat_id, chat_name, speaker, start, _value(cells, "text")


def _value(cells: Json, name: str) -> Json:
    """Return a field's value from an encoded state, which is several times quicker than making the snapshot."""
    cell = Cell(*cells.get(name, ()))
    return claim[2] if (claim := cell.pin or cell.winner) else None


def uses(reader: Reader, stem: str, *, as_prefix: bool = False) -> list[int]:
    """Return the number of an entity for each time that it uses a stem, or any stem that starts with it."""
    condition, bounds = (
        ("term >= ? and term <= ?", (stem, stem + _LAST_CHARACTER)) if as_prefix else ("term = ?", (stem,))
    )
    # A temporary table belongs to the connection, so making it takes no lock on the store.
    reader.db.execute("create virtual table if not exists temp.word_uses using fts5vocab(main, words, instance)")
    return reader.db.numbers(f"select doc from temp.word_uses where {condition}", bounds)
