"""The notes and messages that no model has read: their parts, and the token by which a reader says it has read them.

A text counts as read when the token of its page comes back with the advice, so a page that was lost is shown again.
"""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.entries.review import Reading
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.types import elements
from neotoma_core.results import Unread
from neotoma_core.review.advice.material import Item, lean, short
from neotoma_core.store import Reader, chain, settings, text_queries

PART = 4_000
"""A longer text is shown in parts, each of which repeats the end of the one before."""

_CONTEXT: tuple[str, ...] = ("title", "subject", "speaker", "date", "sent_at")
_OVERLAP = 200
_TOKEN = re.compile(r"r(\d{1,12})-(\d{1,12})-(\d{1,12})-([0-9a-f]{6})")


class TextPart(NamedTuple):
    """One of the `parts` of an entity's text, counted from 0. `place` counts the parts of all texts, read or not."""

    place: int
    number: int
    part: int
    parts: int


class Texts:
    """The texts of one state of the store, the latest stored first."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._lengths = reader, text_queries.lengths(reader)
        self._read = text_queries.were_read(reader)

    def numbers(self) -> list[int]:
        """Return the entities whose texts are unread."""
        return [number for number in self._lengths if number not in self._read]

    def unread(self) -> Unread:
        """Count what is left to read."""
        numbers = self.numbers()
        return Unread(texts=len(numbers), characters=sum(map(self._lengths.__getitem__, numbers)))

    def parts(self, start: int = 0) -> Iterator[TextPart]:
        """Yield the unread parts from some place on. Reading a text moves no other part's place."""
        place = 0
        for number, length in self._lengths.items():
            count = max(1, -(-length // PART))
            if place + count > start and number not in self._read:
                yield from (TextPart(place + k, number, k, count) for k in range(max(0, start - place), count))
            place += count

    def item(self, one: TextPart) -> Item:
        """Return a part with what it takes to understand it: who said it, when and where."""
        entity = self._reader.entities.candidate(one.number)
        fields = entity.snapshot.fields
        refs = {name: elements(fields.get(name))[:3] for name in ("conversation", "sent_by", "recipients", "about")}
        called = self._reader.names(str(target) for targets in refs.values() for target in targets)
        about = {name: short(fields[name]) for name in _CONTEXT if name in fields}
        about |= {name: ", ".join(short(called.get(str(t), t)) for t in targets) for name, targets in refs.items()}
        if sender := next(iter(refs["sent_by"]), None):  # Namesakes differ only by their ids.
            about["sent_by"] += f" ({sender})"
        text = fields["text"][max(0, one.part * PART - _OVERLAP) : (one.part + 1) * PART]
        part = f"{one.part + 1} of {one.parts}" if one.parts > 1 else None
        return Item("texts", lean(id=entity.id, **about, part=part, text=text), (entity.id, *called))

    def owner(self) -> str | None:
        """Return whom a text means by the user, if the owner has said."""
        owner_id = settings.load(self._reader.db).owner_id
        return next(
            (f"{short(name)} ({key})" for key, name in self._reader.names(filter(None, [owner_id])).items()), None
        )

    def token(self, shown: list[TextPart]) -> str | None:
        """Return the token for the texts that end among some parts."""
        if not (ended := [one.number for one in shown if one.part == one.parts - 1]):
            return None
        span = f"{min(ended)}-{max(ended)}-{chain.head(self._reader.db)}"
        return f"r{span}-{self._check(span)}"

    def _check(self, span: str) -> str:
        """Return a few digits that bind a token to this store, so that a mistyped one marks nothing."""
        return sha256(chain.link_at(self._reader.db, int(span.rpartition("-")[2])) + span.encode()).hexdigest()[:6]

    def reading(self, token: str) -> Reading:
        """Return the entry that marks a token's texts as read, as far as they are still unread."""
        found = _TOKEN.fullmatch(token.strip())
        if not found or found[4] != self._check("-".join(found.groups()[:3])):
            cause = f"{quoted(token)} is not a read token of this memory, so no text was marked as read."
            raise NeotomaError(cause, code="bad_token")
        first, last, until = map(int, found.groups()[:3])
        return self.of([number for number in self._lengths if first <= number <= last], until)

    def of(self, numbers: list[int], until: int) -> Reading:
        """Return the entry that marks those of some texts as read which have not changed since a position."""
        unread = (number for number in numbers if number in self._lengths and number not in self._read)
        return Reading(texts=[n for n in unread if text_queries.written_at(self._reader, n) <= until], until=until)
