"""The features that need a message's text, worked out for the best few hundred only."""

import math
import re
from collections import Counter
from datetime import date
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from neotoma_core.model.values.text import word_set
from neotoma_core.recall import periods
from neotoma_core.recall.embeddings import word_vectors
from neotoma_core.recall.embeddings.embedder import Embedder
from neotoma_core.recall.ranking.excerpts import Excerpt
from neotoma_core.recall.ranking.index_features import Matches, scaled
from neotoma_core.recall.ranking.layout import Floats
from neotoma_core.recall.ranking.question import MOST_TERMS
from neotoma_core.recall.transcript import STOP_WORDS, load, terms, words
from neotoma_core.store import Reader, stems

_MOST_READ = 800
_LEADERS = 3
_UNLIKE, _SAME = 0.2, 0.7
_SENTENCE = re.compile(r"[^.!?\n。！？]+[.!?。！？]*")
_NAME = re.compile(r" (?<=[a-z,] )([A-Z][A-Za-z]{2,})")
_FIGURE = re.compile("[0-9]+(?:[.,:][0-9]+)*")
_TITLE = re.compile(r'["“][^"”]{2,60}["”]')


_SELF = word_set("i my me we our im ive us")
_OTHER = word_set("you your u ur yours")
_TIME = word_set(
    "yesterday today tonight tomorrow ago last next recently lately week weeks weekend month months year years since"
    " monday tuesday wednesday thursday friday saturday sunday"
)
_NUMBER = word_set("two three four five six seven eight nine ten twice first second third few couple")
_PAST = word_set("went got had took made bought saw met found did was won began gave came")
_REASON = word_set("because cause cuz since so why inspired reason makes made helps feel felt")


class Traits(NamedTuple):
    """The features of a text that do not depend on the question."""

    terms: frozenset[str]
    in_order: tuple[str, ...]
    asked: frozenset[str]
    names: frozenset[str]
    figures: frozenset[str]
    cues: dict[str, float]


@lru_cache(maxsize=4096)
def traits(text: str) -> Traits:
    """Return the traits of a text."""
    plain = words(text)
    said = stems([word for word in plain if word not in STOP_WORDS])
    sentences = _SENTENCE.findall(text) if "?" in text or "？" in text else []
    spaced, is_timed = " ".join([*plain, ""]), not _TIME.isdisjoint(plain)
    questions = " ".join(sentence for sentence in sentences if sentence.endswith(("?", "？")))
    figures = frozenset(_FIGURE.findall(text))
    cues = {
        "self": math.log1p(sum(map(_SELF.__contains__, plain))),
        "other": math.log1p(sum(map(_OTHER.__contains__, plain))),
        "past": math.log1p(sum(map(_PAST.__contains__, plain)) + spaced.count("ed ")),
        "time": is_timed,
        "relative": (is_timed or "this " in spaced or "back " in spaced) and bool(periods.RELATIVE.search(text)),
        "number": not _NUMBER.isdisjoint(plain) or bool(figures),
        "reason": not _REASON.isdisjoint(plain),
        "title": bool(_TITLE.search(text)),
        "asks": len(questions) / max(len(text), 1),
    }
    asked, names = frozenset(terms(questions) if questions else ()), frozenset(map(str.lower, _NAME.findall(text)))
    return Traits(frozenset(said), tuple(said), asked, names, figures, cues)


class Reading:
    """Some passages, and the openings of the messages in the turns just before and after them."""

    def __init__(self, reader: Reader, matches: Matches, excerpts: list[Excerpt]) -> None:
        self._reader, self._matches, self._excerpts = reader, matches, excerpts
        layout = self._layout = matches.layout
        turns = {int(layout.turns[one.place]) for one in excerpts}
        self._around = {turn: [layout.turn(turn, step) for step in (-2, -1, 0, 1)] for turn in turns}
        wanted = sorted({place for spans in self._around.values() for span in spans for place in span})
        self._texts = {one.place: one.message.text for one in excerpts if not one.is_further}
        others = [place for place in wanted if place not in self._texts]
        for place, message in zip(others, load(reader, layout.numbers[others]), strict=True):
            self._texts[place] = message.text[:_MOST_READ]
        self._traits = {place: traits(text) for place, text in self._texts.items()}
        self.traits = [traits(one.message.text) for one in excerpts]
        # Rarity among what was read stands in for rarity in the store, which would take a look-up for every word.
        users = Counter(term for found in self._traits.values() for term in found.terms)
        self._rarity = {term: math.log((len(wanted) + 1) / count) for term, count in users.items()}
        self._top = math.log(len(wanted) + 1)
        for found in self.traits:
            self._rarity |= dict.fromkeys(found.terms.difference(self._rarity), self._top)
        self._first_uses: dict[str, int] = {}
        for place in sorted(wanted, key=lambda place: (layout.times[place], place), reverse=True):
            self._first_uses.update(dict.fromkeys(self._traits[place].terms, place))
        self._pairs = frozenset(pairwise(terms(matches.question.topic)))
        whole = sum(matches.rarity.values())
        self._shares = [(matches.forms[term], rarity / whole) for term, rarity in matches.rarity.items()]

    def features(self) -> dict[str, Floats]:
        """Return each feature's value for every candidate."""
        rows = list(map(self._row, self._excerpts, self.traits))
        found = {name: np.array([row[name] for row in rows], dtype=np.float64) for name in rows[0]}
        found["passage"] = scaled(np.array([one.match for one in self._excerpts]))
        return found | self._restating(found["passage"])

    def _restating(self, matches: Floats) -> dict[str, Floats]:
        """Return how far each passage says what one of the best says, and whether it does so with another figure."""
        places = np.array([one.place for one in self._excerpts])
        speakers, order = (
            self._layout.speakers[places],
            np.argsort(-matches * ~self._layout.by_assistant[places], kind="stable"),
        )
        restates, changes = np.zeros(len(places)), np.zeros(len(places))
        sizes = np.array([self._sum(one.terms) for one in self.traits])
        for best in order[:_LEADERS].tolist():
            leader = self.traits[best]
            shared = np.array([self._sum(leader.terms & one.terms) for one in self.traits])
            alike = np.sqrt(shared / np.maximum(np.sqrt(sizes * sizes[best]), self._top)) * matches[best]
            alike *= (speakers == speakers[best]) & (places != places[best])
            differs = [bool(leader.figures and one.figures - leader.figures) for one in self.traits]
            restates, changes = np.maximum(restates, alike), np.maximum(changes, alike * differs)
        return {"restates": restates, "changes": changes}

    def likeness(self, model: Embedder) -> dict[str, Floats]:
        """Return how much of the question each candidate, and the exchange around it, says in words of like meaning."""
        if not (asked := word_vectors.vocabulary(self._matches.question.topic)[:MOST_TERMS]):
            return {}
        rarity = self._matches.rarity
        worth = np.array([rarity.get("".join(stems([word])), max(rarity.values(), default=1)) for word in asked])
        texts = {*self._texts.values(), *(one.message.text for one in self._excerpts)}
        said = {text: word_vectors.vocabulary(text) for text in texts}
        rows = {word: row for row, word in enumerate(sorted(set(chain(*said.values()))))}
        cosines = word_vectors.cosines(self._reader.db, model, asked, list(rows))
        alike = ((cosines - _UNLIKE) / (_SAME - _UNLIKE)).clip(0, 1)
        best = {text: alike[[rows[word] for word in some]].max(axis=0, initial=0) for text, some in said.items()}
        near = {
            turn: np.max([best[self._texts[at]] for at in chain(*spans)], axis=0)
            for turn, spans in self._around.items()
        }
        found = {
            "like_words": np.array([best[one.message.text] for one in self._excerpts]) @ worth,
            "like_words_near": np.array([near[int(self._layout.turns[one.place])] for one in self._excerpts]) @ worth,
        }
        relative = {name: shares / max(shares.max(), 0.1 * worth.sum()) for name, shares in found.items()}
        return relative | {"covered_alike": found["like_words"] / worth.sum()}

    def _share(self, used: frozenset[str]) -> float:
        return sum(share for forms, share in self._shares if not forms.isdisjoint(used)) if used else 0.0

    def _weight(self, used: frozenset[str]) -> float:
        return math.log1p(self._sum(used) / self._top)

    def _sum(self, used: frozenset[str]) -> float:
        return math.fsum(map(self._rarity.__getitem__, used))

    def _row(self, excerpt: Excerpt, own: Traits) -> dict[str, float]:
        place, question = excerpt.place, self._matches.question
        earlier, before, turn, after = self._around[int(self._layout.turns[place])]
        said = [self._traits[other] for other in before]
        replies = [self._traits[other] for other in after]
        fresh = own.terms.difference(
            *(self._traits[other].terms for other in (*earlier, *before, *turn) if other < place)
        )
        names = math.log1p(sum(name not in self._layout.speakers_by_word for name in own.names))
        row = own.cues | {
            "names": names,
            "covered": self._share(own.terms | traits(excerpt.message.conversation_name).terms),
            "novelty": self._weight(fresh),
            "first_told": self._weight(
                frozenset(term for term in own.terms if self._first_uses.get(term, place) == place)
            ),
            "taken_up": self._weight(fresh & frozenset().union(*(reply.terms for reply in replies))),
            "brings_up": self._share(fresh),
            "only_asks": self._share(own.asked),
            "phrase": math.log1p(len(self._pairs.intersection(pairwise(own.in_order)))),
            "answers": self._share(frozenset().union(*(one.asked for one in said))),
            "replies": float(any(one.cues["asks"] for one in said)),
            "asked_about": float(any(reply.cues["asks"] for reply in replies)),
            "reply_about_them": max((reply.cues["other"] for reply in replies), default=0.0),
            "tells_of_date": float(own.cues["relative"] and self._tells_of_date(excerpt)),
        }
        for want, cue in _ANSWERS:
            row[f"{want}_{cue}"] = row[cue] if want in question.wants else 0.0
        return row

    def _tells_of_date(self, excerpt: Excerpt) -> bool:
        """Say whether a message points, with words such as `last week`, to the days that the question names."""
        if not (asked := self._matches.question.periods):
            return False
        told = periods.relative(excerpt.message.text, date.fromordinal(self._layout.days[excerpt.place]))
        return any(
            a <= last + 1 and b >= first - 1 and b - a <= 7 + 2 * (last - first)
            for a, b in (period.ordinals for period in told)
            for first, last in (period.ordinals for period in asked)
        )


# What a question wants, and the cue in a message that suggests it.
_ANSWERS = (
    ("time", "time"),
    ("time", "relative"),
    ("number", "number"),
    ("name", "names"),
    ("title", "names"),
    ("title", "title"),
    ("reason", "reason"),
    ("reason", "replies"),
    ("several", "past"),
    ("several", "novelty"),
)
