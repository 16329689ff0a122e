"""What ranking reads of all messages at once. Long columns cross into Python as one text, which is far quicker."""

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
    """The live messages and documents. A column of numbers is one text, with commas between them."""

    numbers: str
    conversations: str
    times: str
    lengths: str
    speakers: list[str]


def columns(reader: Reader) -> Columns:
    """Return every live message that has a text, and every document as a conversation of its own."""
    sql = "select group_concat(entity), group_concat({}), group_concat(at), group_concat(length), json_group_array({})"
    *said, speakers = reader.db.execute(f"{sql} from messages".format("conversation", "speaker")).fetchone()
    *written, blanks = reader.db.execute(f"{sql} from documents".format("entity", "''")).fetchone()
    numbers, chats, times, lengths = (",".join(filter(None, both)) for both in zip(said, written, strict=True))
    return Columns(numbers, chats, times, lengths, orjson.loads(speakers) + orjson.loads(blanks))


def document_types(reader: Reader) -> list[str]:
    """Return the types that have a document."""
    return reader.db.column("select distinct type from documents order by 1")


def rows(reader: Reader, numbers: list[int]) -> Iterator[tuple[int, str, str, str, str, int, str, str, str]]:
    """Yield, in the order given, number, id, conversation's id and name, speaker, time, text, type and field."""
    sql = """select own.n, own.id, coalesce(chat.id, ''), coalesce(chat.name, ''), coalesce(speaker, ''),
                    coalesce(messages.at, documents.at), own.state, own.type, coalesce(field, 'text')
             from json_each(?) wanted cross join entities own on own.n = wanted.value
             left join messages on messages.entity = own.n left join documents on documents.entity = own.n
             left join entities chat on chat.n = coalesce(conversation, documents.entity)"""
    for number, own_id, chat_id, name, speaker, at, state, kind, field in reader.db.execute(sql, (listed(numbers),)):
        if at is not None:
            cells = orjson.loads(state)[0]
            day = _value(cells, "sent_at" if kind == "message" else reader.lens(kind).happens_on or "")
            start = micros_of(day, reader.zone, "sent_at") if type(day) is str and len(day) == 10 else at
            yield number, own_id, chat_id, name, speaker, start, _value(cells, field), kind, field


def _value(cells: Json, name: str) -> Json:
    """Return a field's value from an encoded state, which is several times quicker than making the snapshot."""
    cell = Cell(*cells.get(name, ()))
    return claim[2] if (claim := cell.pin or cell.winner) else None


def stems_from(reader: Reader, start: str) -> list[str]:
    """Return the stems in the index that start with some letters."""
    reader.db.execute("create virtual table if not exists temp.word_list using fts5vocab(main, words, row)")
    sql = "select term from temp.word_list where term >= ? and term <= ? and length(term) < 30"
    return reader.db.column(sql, (start, start + _LAST_CHARACTER))


def uses(reader: Reader, stem: str, *, as_prefix: bool = False) -> list[int]:
    """Return the number of an entity for each time that it uses a stem, or any stem that starts with it."""
    condition, bounds = (
        ("term >= ? and term <= ?", (stem, stem + _LAST_CHARACTER)) if as_prefix else ("term = ?", (stem,))
    )
    # A temporary table belongs to the connection, so making it takes no lock on the store.
    reader.db.execute("create virtual table if not exists temp.word_uses using fts5vocab(main, words, instance)")
    return reader.db.numbers(f"select doc from temp.word_uses where {condition}", bounds)
