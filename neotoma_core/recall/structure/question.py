"""A question as it is read against one store: its words, its period, and the records that hold each word."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cached_property

from neotoma_core.model.schema.bookkeeping import is_bookkeeping
from neotoma_core.recall import periods
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.structure import grammar, vocabulary
from neotoma_core.recall.text.words import ASKING, CHAT, telling, tokens
from neotoma_core.store import Reader, Selection, Tracked, entity_queries


class Question:
    """What every way of answering needs to know, worked out once."""

    def __init__(self, reader: Reader, asked: Asked) -> None:
        self.reader, self.asked, self.today = reader, asked, asked.today
        self.words = tokens(grammar.with_bounds_apart(asked.text))
        self.text = " ".join(self.words)
        self.types = entity_queries.live_types(reader)
        self.records = [name for name in self.types if name not in CHAT]
        self.type_words = vocabulary.type_words(reader, self.types)
        self.lean = periods.lean_of(self.words)
        self.shown: set[tuple[str, str | None]] = set()
        """The entities that the answer has so far, and their changes by day."""
        self._holders: dict[tuple[str, bool], dict[str, set[int]]] = {}

    def has(self, words: Iterable[str]) -> bool:
        """Tell whether the question has any of some words."""
        return not set(words).isdisjoint(self.words)

    def reworded(self, words: list[str]) -> "Question":
        """Return another question with some of this one's words, and its names and tense."""
        other = Question(self.reader, self.asked._replace(text=" ".join(words)))
        other.capitals, other.lean, other._holders = self.capitals, self.lean, self._holders
        return other

    @cached_property
    def is_comparing(self) -> bool:
        """Whether the question sets one figure against another."""
        return grammar.without_comparison(self.words) != self.words

    @cached_property
    def owner(self) -> Tracked | None:
        """The contact whom `I` and `my` mean."""
        return self.reader.entities.surviving(self.asked.settings.owner_id or "")

    @cached_property
    def capitals(self) -> set[str]:
        """The words that are written as names are."""
        written = re.findall(r"\w+", self.asked.text)[1:]
        return {token for word in written if word[0].isupper() and len(word) > 1 for token in tokens(word)}

    @cached_property
    def verbs(self) -> set[str]:
        """The words that stand where a verb does. No record need hold them."""
        return grammar.verbs(self.words, self.capitals) - self.capitals

    @cached_property
    def span(self) -> periods.Span | None:
        """The first period that the question names."""
        return periods.span_in(self.words, self.today, self.lean)

    @cached_property
    def day(self) -> date | None:
        """The day as of which a value is asked for: the last of a period that is over, or the first of one to come."""
        if not self.span or not self.span.after:
            return None
        if self.span.after <= self.today:
            return self.span.after - timedelta(days=1)
        return self.span.first if self.span.first and self.span.first > self.today else None

    @cached_property
    def undated(self) -> list[str]:
        """The words without the period."""
        return self.words[: self.span.start] + self.words[self.span.stop :] if self.span else self.words

    @cached_property
    def topic(self) -> list[str]:
        """The words that may say what the question is about."""
        return [word for word in telling(self.undated) if word not in grammar.TITLES][: grammar.MOST_WORDS]

    def is_optional(self, word: str) -> bool:
        """Tell whether a record can answer the question without accounting for a word."""
        return word not in self.capitals and (word in self.verbs or word in ASKING or word in grammar.IDLE)

    def unknown(self) -> list[str]:
        """Return the words that nothing stored has, if they are at least half of those that matter."""
        needed = [word for word in self.topic if not self.is_optional(word)]
        held = (
            one for one in needed if any(entity_queries.is_held(self.reader, w) for w in vocabulary.other_words(one))
        )
        unknown = sorted(set(needed).difference(held), key=needed.index)
        return unknown if len(unknown) * 2 >= len(needed) else []

    def holders(self, word: str, *, as_start: bool = False) -> dict[str, set[int]]:
        """Return, by type, the records other than messages that hold a word, or a word that starts with it."""
        if (word, as_start) not in self._holders:
            found = entity_queries.holders(self.reader, word, self.records, as_start=as_start)
            if "event" in found and word in self._zone_words:
                found["event"] = self._events_about(word, found["event"])
            self._holders[word, as_start] = {name: numbers for name, numbers in found.items() if numbers}
        return self._holders[word, as_start]

    @cached_property
    def _zone_words(self) -> set[str]:
        return {word for zone in entity_queries.values(self.reader, "event", "time_zone") for word in tokens(zone)}

    def _events_about(self, word: str, among: set[int]) -> set[int]:
        """Leave out the events that are only in a city's time zone, and not in the city."""
        lens = self.reader.catalog.lens("event")
        names = [one.name for one in lens.fields.values() if one.type == "text" and not is_bookkeeping(one.name)]
        return set[int]().union(*(Selection(self.reader, lens, [f"{name}:{word}"], among).numbers for name in names))

    def holding(self, words: Iterable[str], entity_type: str) -> set[int]:
        """Return the entities of a type that hold every word."""
        if entity_type in CHAT:
            return {hit.n for hit in entity_queries.holding(self.reader, words, [entity_type])}
        parts = [self.holders(word).get(entity_type, set()) for word in words]
        return set.intersection(*parts) if parts else set()
