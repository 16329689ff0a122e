"""The records that mention the subject of a story, or one of its people."""

from collections.abc import Iterable
from typing import NamedTuple

from neotoma_core.model.mentions.texts import quote_of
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
        self._as_of, self._searches = as_of, dict[int, tuple[int, Search]]()
        for subject in subjects:
            search = Search(as_of.reader, as_of.reader.entities.candidate(subject))
            found = {row.number for row in search.found()}
            there = as_of.existing((found if as_of.is_present else search.candidates) - linked - self._searches.keys())
            for number in there:
                if self._place(search, number) if number in as_of.replayed else number in found:
                    self._searches[number] = subject, search
        self.numbers = set(self._searches)

    def _place(self, search: Search, number: int) -> Place | None:
        if then := self._as_of.replayed.get(number):
            return search.place(then.lens.type, states.encode(then.state))
        return search.mention_in(number)

    def quote(self, number: int) -> Quote | None:
        """Return a record's mention, if it is one of those."""
        named, search = self._searches.get(number, (0, None))
        if not search or not (place := self._place(search, number)):
            return None
        field, text, span = place
        return Quote(named, field, quote_of(text, *span))
