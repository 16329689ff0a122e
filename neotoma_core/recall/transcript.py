"""Messages as recall reads them and prints them."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable
from typing import NamedTuple

from neotoma_core.model.values.times import from_micros, instant_text
from neotoma_core.model.values.words import prepared
from neotoma_core.recall.asking import Section
from neotoma_core.recall.text import passages, quoting
from neotoma_core.results import Notice, Part, Piece
from neotoma_core.store import LONG_TEXT, Reader, messages, stems

MESSAGE = "message"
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
_STEMMED_AHEAD = 400
_WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f\u2010-\u2027]+")


class Message(NamedTuple):
    """A live message, or one passage of it. A note or another entity with a long text is a conversation of its own.

    `sent_at` is in microseconds, and is its time of observation if it gives no time.
    """

    number: int
    id: str
    conversation_id: str
    conversation_name: str
    speaker: str
    sent_at: int
    text: str
    type: str = MESSAGE
    field: str = "text"
    part: passages.Passage = passages.WHOLE

    def divided(self) -> list["Message"]:
        """Return its passages, of which a short message is the only one."""
        parts = passages.divide(self.text)
        return [self._replace(text=self.text[one.start : one.stop], part=one) for one in parts] if parts else [self]


def load(reader: Reader, numbers: Iterable[int]) -> list[Message]:
    """Return, in the order given, those of some entities that are live messages with a text, or documents."""
    found = [Message(*row) for row in messages.rows(reader, [int(number) for number in numbers])]
    # Stems are remembered, and asking for all at once is many times quicker than asking for each text's.
    terms(" ".join({word for one in found for word in one.text[:_STEMMED_AHEAD].split()}))
    return found


def words(text: str) -> list[str]:
    """Return the words of a text in lower case, unstemmed."""
    return _WORD.findall(prepared(text).lower())


def terms(text: str) -> list[str]:
    """Return the stems of a text as the full-text index has them, in order and without stop words."""
    return stems([word for word in words(text) if word not in STOP_WORDS])


def best_passage(message: Message, wanted: Collection[str]) -> Message:
    """Return the passage of a message that has most of some terms; of equals, the first."""
    found = message.divided()
    return max(found, key=lambda one: len(set(terms(one.text)).intersection(wanted))) if found[1:] else message


class Transcript:
    """Whole messages and passages within a budget, printed in order of time under their conversation and day."""

    def __init__(self, reader: Reader, budget: int) -> None:
        self._zone = reader.zone
        self._kept: list[tuple[Message, str, str]] = []
        self._parts: dict[int, set[int]] = {}
        # Every line is charged for a line break, which the last one lacks.
        self.room = budget + 1

    def __contains__(self, message: Message) -> bool:
        return message.part.number in self._parts.get(message.number, ())

    def cost(self, message: Message, remark: str = "") -> int:
        """Return how many characters a message would add, with any headings that it needs."""
        place = self._place(message)
        before = self._kept[place - 1][0] if place else None
        lines = [*self._headings(before, message), _line(message, remark, message.number not in self._parts)]
        spared: list[str] = []
        for after, *_ in self._kept[place : place + 1]:
            lines += self._headings(message, after)
            spared += self._headings(before, after)
        return sum(len(line) + 1 for line in lines) - sum(len(line) + 1 for line in spared)

    def add(self, message: Message, reason: str, remark: str = "") -> bool:
        """Keep a message, with a remark to print after it, if it is new and fits."""
        if message in self or (cost := self.cost(message, remark)) > self.room:
            return False
        self.room -= cost
        self._kept.insert(self._place(message), (message, reason, remark))
        self._parts.setdefault(message.number, set()).add(message.part.number)
        return True

    def section(self) -> Section:
        """Return what was kept."""
        lines: list[str] = []
        before = None
        for message, _, remark in self._kept:
            is_first = before is None or before.number != message.number
            lines += [*self._headings(before, message), _line(message, remark, is_first)]
            before = message
        return Section("\n".join(lines), [_piece(message, reason) for message, reason, _ in self._kept])

    def _place(self, message: Message) -> int:
        return bisect(self._kept, _order(message), key=lambda entry: _order(entry[0]))

    def _headings(self, before: Message | None, message: Message) -> list[str]:
        day = self._day(message)
        if message.conversation_id == (before.conversation_id if before else ""):
            return [] if before and self._day(before) == day else [day]
        title = quoting.flat(message.conversation_name) if message.conversation_id else "(no conversation)"
        return [f"# {title}" if message.type == MESSAGE else f"# {title} ({message.type})", day]

    def _day(self, message: Message) -> str:
        return from_micros(message.sent_at).astimezone(self._zone).date().isoformat()


def least_cost(message: Message) -> int:
    """Return the characters of a message's line, without the headings that it may need."""
    return len(_line(message, "", True)) + 1


def _order(message: Message) -> tuple[int, int, int]:
    return message.sent_at, message.number, message.part.number


def _line(message: Message, remark: str, is_first: bool) -> str:
    """Return a message as it is printed. The first passage that is shown of a text says how to get all of it."""
    speaker = quoting.speaker(message.speaker) if message.speaker else "?"
    opening, part = f"{speaker}: " if message.type == MESSAGE else "> ", message.part
    if part.total == 1 and (len(message.text) <= LONG_TEXT or "\n" not in message.text):
        return quoting.continued(opening + message.text) + remark
    rest = f"; get {message.id}" * is_first
    mark = f" [part {part.number} of {part.total}{rest}]" * (part.total > 1)
    return opening + passages.unwrapped(message.text, in_code=part.in_code) + mark + remark


def _piece(message: Message, reason: str) -> Piece:
    part, is_said = message.part, message.type == MESSAGE
    return Piece(
        kind="message" if is_said else "entity",
        entity_id=message.id,
        field=message.field,
        text=message.text,
        at=instant_text(from_micros(message.sent_at)),
        reason=reason,
        entity_type=message.type,
        name="" if is_said else message.conversation_name,
        speaker=message.speaker,
        body=message.text,
        section=message.conversation_name,
        part=Part(number=part.number, total=part.total, start=part.start, stop=part.stop) if part.total > 1 else None,
    )


def left_out_note(count: int) -> Notice:
    """Say how many messages did not fit, and how to get them."""
    what = "1 more message" if count == 1 else f"{count:,} more messages"
    return Notice(
        code="messages_left_out", cause=f"{what} did not fit. Raise the budget or narrow the question to see more."
    )
