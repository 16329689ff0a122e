"""Messages as recall reads them and prints them."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from neotoma_core.model.values.times import from_micros, instant_text
from neotoma_core.model.values.words import prepared
from neotoma_core.recall import quoting
from neotoma_core.recall.asking import Section
from neotoma_core.results import Notice, Piece
from neotoma_core.store import Reader, messages, stems

_STOP_WORDS = """
a about above after again all also am an and any are aren as at be because been before being below between both but by
can could couldn d did didn do does doesn doing don down during each few for from further had hadn has hasn have haven
having he her here hers herself him himself his how i if im in into is isn it its itself ive just ll m me might more
most must my myself no nor not now of off on once only or other our ours ourselves out over re s same shall she should
shouldn so some such t than that the their theirs them themselves then there these they this those through to too u
under until up ur us ve very was wasn we were weren what when where which while who whom whose why will with would
wouldn you your yours yourself yourselves
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# Other punctuation is left to the index's tokenizer, which knows the marks and pictographs of every script.
_WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f\u2010-\u2027]+")


class Message(NamedTuple):
    """A live message. `sent_at` is in microseconds, and is its time of observation if it gives no time."""

    number: int
    id: str
    conversation_id: str
    conversation_name: str
    speaker: str
    sent_at: int
    text: str


def load(reader: Reader, numbers: Iterable[int]) -> list[Message]:
    """Return, in the order given, those of some entities that are live messages with a text."""
    return list(map(Message._make, messages.rows(reader, [int(number) for number in numbers])))


def words(text: str) -> list[str]:
    """Return the words of a text in lower case, unstemmed."""
    return _WORD.findall(prepared(text).lower())


def terms(text: str) -> list[str]:
    """Return the stems of a text as the full-text index has them, in order and without stop words."""
    return stems([word for word in words(text) if word not in STOP_WORDS])


class Transcript:
    """Whole messages within a budget, printed in chat order under their conversation and day."""

    def __init__(self, reader: Reader, budget: int) -> None:
        self._zone = reader.zone
        self._kept: dict[int, tuple[Message, str, str]] = {}
        self._headed: set[tuple[str, date | None]] = set()
        # Every line is charged for a line break, which the last one lacks.
        self.room = budget + 1

    def __contains__(self, message: Message) -> bool:
        return message.number in self._kept

    def cost(self, message: Message, remark: str = "") -> int:
        """Return how many characters a message would add, with any headings that it needs."""
        return sum(len(line) + 1 for line in (*self._headings(message, self._headed).values(), _line(message, remark)))

    def add(self, message: Message, reason: str, remark: str = "") -> bool:
        """Keep a message, with a remark to print after it, if it is new and fits."""
        if message in self or (cost := self.cost(message, remark)) > self.room:
            return False
        self.room -= cost
        self._headed.update(self._headings(message, self._headed))
        self._kept[message.number] = (message, reason, remark)
        return True

    def section(self) -> Section:
        """Return what was kept."""
        kept = sorted(self._kept.values(), key=lambda entry: (entry[0].sent_at, entry[0].number))
        # Messages of no conversation go first, as they have no heading to part them from another's.
        chats = {chat: place for place, chat in enumerate(dict.fromkeys(["", *(m.conversation_id for m, *_ in kept)]))}
        lines: list[str] = []
        pieces: list[Piece] = []
        headed: set[tuple[str, date | None]] = set()
        for message, reason, remark in sorted(kept, key=lambda entry: chats[entry[0].conversation_id]):
            headings = self._headings(message, headed)
            headed.update(headings)
            lines += [*headings.values(), _line(message, remark)]
            at = instant_text(from_micros(message.sent_at))
            pieces.append(
                Piece(
                    kind="message",
                    entity_id=message.id,
                    field="text",
                    text=message.text,
                    at=at,
                    reason=reason,
                    entity_type="message",
                    speaker=message.speaker,
                    body=message.text,
                    section=message.conversation_name,
                )
            )
        return Section("\n".join(lines), pieces)

    def _headings(self, message: Message, headed: set[tuple[str, date | None]]) -> dict[tuple[str, date | None], str]:
        chat, day = message.conversation_id, from_micros(message.sent_at).astimezone(self._zone).date()
        title = f"# {quoting.flat(message.conversation_name)}"
        headings: dict[tuple[str, date | None], str] = {(chat, None): title} if chat else {}
        headings[chat, day] = day.isoformat()
        return {key: heading for key, heading in headings.items() if key not in headed}


def _line(message: Message, remark: str) -> str:
    speaker = quoting.speaker(message.speaker) if message.speaker else "?"
    return quoting.continued(f"{speaker}: {message.text}") + remark


def left_out_note(count: int) -> Notice:
    """Say how many messages did not fit, and how to get them."""
    what = "1 more message" if count == 1 else f"{count:,} more messages"
    return Notice(
        code="messages_left_out", cause=f"{what} did not fit. Raise the budget or narrow the question to see more."
    )
