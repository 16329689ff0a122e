"""The records that mention the subject of a story, or one of its people."""

from collections.abc import Iterable
from typing import NamedTuple

from neotoma_core.model.mentions.texts import quote_of
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.mentions.listing import Place, Search
from neotoma_core.store.projections import states
from neotoma_core.store.story.as_of import AsOf


class Quote(NamedTuple):
    """The entity that a record mentions, and the field and the words in which it does."""

    named: int
    field: str
    words: str


class Mentioned:
    """Mentions of some entities, apart from those in `linked` records. A record counts for the first that it names."""

    def __init__(self, as_of: AsOf, subjects: Iterable[int], linked: set[int]) -> None:
        reader, sql = as_of.reader, f"select n, type, state from entities where n in {IN_LIST}"
        self._places: dict[int, tuple[int, Place]] = {}
        for subject in subjects:
            search = Search(reader, reader.entities.candidate(subject))
            candidates = as_of.existing(search.candidates - linked - self._places.keys())
            for number, entity_type, state in reader.db.execute(sql, (listed(candidates),)).fetchall():
                then = as_of.replayed.get(number)
                if place := search.place(entity_type, states.encode(then.state) if then else state):
                    self._places[number] = subject, place
        self.numbers = set(self._places)

    def quote(self, number: int) -> Quote | None:
        """Return a record's mention, if it is one of those."""
        if number not in self._places:
            return None
        named, (field, text, span) = self._places[number]
        return Quote(named, field, quote_of(text, *span))
