"""The features that are cheap enough to work out for every message: words, speakers, dates and meaning."""

import math
from collections.abc import Iterable

import numpy as np
from rapidfuzz.distance import OSA

from neotoma_core.recall.ranking import lexicon
from neotoma_core.recall.ranking.layout import REACHES, Flags, Floats, Ints, Layout
from neotoma_core.recall.ranking.question import MessageQuery
from neotoma_core.store import Reader, messages

ASSISTED = "assisted_"
"""What the names of the features start with that count only in chats with an assistant."""

_K1, _B = 1.2, 0.5
_START = 5
_FORM_WORTH, _START_WORTH = 0.8, 0.4
_LONG_PERIOD = 100
_HEAVIEST = 8


class Matches:
    """Where a question's terms are used. Each term has its places, with how often it is used there.

    A term's `forms` are the stems that count for it: irregular ones, or else those a typing error away.
    """

    def __init__(self, reader: Reader, layout: Layout, question: MessageQuery) -> None:
        self._reader, self.layout, self.question = reader, layout, question
        self.spoke: list[Flags] = [np.isin(layout.speakers, codes) for codes, _ in question.subjects]
        self.uses: dict[str, tuple[Ints, Floats]] = {}
        self.rarity: dict[str, float] = {}
        self.forms: dict[str, frozenset[str]] = {}
        for term in question.terms:
            counts, others = self._counts([term]), lexicon.forms().get(term, ())
            counts += _FORM_WORTH * self._counts(others)
            if len(term) >= _START and term.isalpha():
                alike = self._tally(messages.uses(reader, term[: max(_START, len(term) - 3)], as_prefix=True))
                counts = np.where(counts > 0, counts, _START_WORTH * np.minimum(alike, 1))
                if not counts.any():
                    others = tuple(one for one in messages.stems_from(reader, term[:2]) if OSA.distance(one, term) < 2)
                    counts = _FORM_WORTH * self._counts(others)
            self.forms[term] = frozenset((term, *others))
            self._keep(term, counts, float(counts.clip(max=1).sum()))
        for spoke, (_, stems) in zip(self.spoke, question.subjects, strict=True):
            # Between two people a name is mostly a greeting; anywhere else it says who is spoken of.
            elsewhere = ~spoke & ~(layout.chats_with(spoke) & (layout.chat_sizes[layout.chats] <= 2))
            for stem in stems if elsewhere.any() else ():
                counts, self.forms[stem] = self._counts([stem]), frozenset([stem])
                self._keep(stem, counts * elsewhere, int(np.count_nonzero(counts)))

    @property
    def known(self) -> float:
        """The share of the question's weight that lies in terms which some message uses.

        No passage has all the words of a long question, so the weight of its heaviest few counts as the whole.
        """
        weights = [*self.rarity.values(), *(self._rarity(1) for term in self.question.terms if term not in self.uses)]
        return sum(self.rarity.values()) / (sum(sorted(weights)[-_HEAVIEST:]) or 1)

    def near(self, stems: Iterable[str]) -> Flags:
        """Flag the messages that use one of some stems, and their close neighbours."""
        layout = self.layout
        near: Flags = layout.windows(layout.by_turn(self._counts(stems)))[REACHES[0]][layout.turns] > 0
        return near

    def _places(self, numbers: list[int]) -> Ints:
        places = self.layout.places(np.array(numbers, dtype=np.int64))
        return places[places >= 0]

    def _tally(self, numbers: list[int]) -> Floats:
        return np.bincount(self._places(numbers), minlength=self.layout.size).astype(np.float64)

    def _counts(self, stems: Iterable[str]) -> Floats:
        return self._tally([number for stem in stems for number in messages.uses(self._reader, stem)])

    def _rarity(self, users: float) -> float:
        return float(np.log(1 + (max(self.layout.size - users, 0) + 0.5) / (users + 0.5)))

    def _keep(self, term: str, counts: Floats, users: float) -> None:
        if len(places := np.flatnonzero(counts)):
            self.uses[term], self.rarity[term] = (places, counts[places]), self._rarity(max(users, 1))


def features(matches: Matches) -> dict[str, Floats]:
    """Return each feature's value for every message, leaving out those that the question gives no use."""
    found = _words(matches) | _speakers(matches) | _dates(matches.layout, matches.question)
    layout = matches.layout
    turns = np.arange(len(layout.turn_sittings))
    # Beyond a paragraph, length says no more about whether a message holds a fact.
    found["length"] = np.log(layout.lengths.clip(10, 400) / 100)
    found["early"] = (1 / (1 + (turns - layout.first_turns) / 3))[layout.turns]
    if "latest" in matches.question.wants:
        found["latest"] = (layout.days - layout.days.min()) / max(int(np.ptp(layout.days)), 1)
    return found | (_roles(matches) if layout.assistants else {})


def _roles(matches: Matches) -> dict[str, Floats]:
    """Return the features of chats with an assistant, whose replies use nearly every word of the prompts again."""
    layout, wants = matches.layout, matches.question.wants
    replies, prompts = layout.by_assistant, layout.with_assistant & ~layout.by_assistant
    own, opens, damping, whole = np.zeros(layout.size), np.zeros(layout.size), np.ones(layout.size), 0.0
    damping[prompts] = _damping(layout.lengths[prompts]) if prompts.any() else 1
    for places, counts in matches.uses.values():
        # A word that names a subject is used again and again where it is used at all.
        repeated = math.log(1.5 + min(max(float(counts.mean()), 1), 4))
        places, counts = places[prompts[places]], counts[prompts[places]]
        rarity = math.log((prompts.sum() + 1) / (len(places) + 0.5))
        own[places] += rarity * repeated * counts / (counts + damping[places])
        nearness = rarity / (1 + np.arange(len(places)))
        opens[places[np.argsort(layout.times[places], kind="stable")]] += nearness - nearness[::-1]
        whole += rarity
    own = scaled(own)
    found = {
        "reply": replies.astype(np.float64),
        "reply_if_asked": replies * float("assistant" in wants),
        "reply_if_reason": replies * float("reason" in wants),
        "prompt": own,
        "any_prompt": np.sqrt(own),
        "prompt_before": replies * layout.beside(np.maximum.reduceat(own, layout.turn_starts[:-1]), -1)[layout.turns],
        "opens": 2 * opens / max(whole, 1),
    }
    return {ASSISTED + name: values for name, values in found.items()}


def scaled(scores: Floats) -> Floats:
    """Return scores over the best of them."""
    return scores / best if (best := float(scores.max(initial=0))) > 0 else scores


def bm25(count: float, length: float) -> float:
    """Return what some uses of a term are worth in a text, whose length is over the usual length."""
    return count / (count + _K1 * (1 - _B + _B * length))


def _damping(lengths: Floats) -> Floats:
    return _K1 * (1 - _B + _B * lengths / max(float(lengths.mean()), 1))


def _words(matches: Matches) -> dict[str, Floats]:
    """Return BM25 of each message, of its turn and of the windows around it, each taken as one document."""
    layout, count = matches.layout, len(matches.layout.turn_sittings)
    own, covered = np.zeros(layout.size), np.zeros(layout.size)
    own_damping = _damping(layout.lengths)
    damping = {reach: _damping(lengths) for reach, lengths in {0: layout.turn_lengths, **layout.window_lengths}.items()}
    wider, near = {reach: np.zeros(count) for reach in damping}, np.zeros(count)
    for term, (places, counts) in matches.uses.items():
        rarity = matches.rarity[term]
        own[places] += rarity * counts / (counts + own_damping[places])
        covered[places] += rarity * counts.clip(max=1)
        of_turns = np.bincount(layout.turns[places], counts, count).astype(np.float64, copy=False)
        for reach, sums in {0: of_turns, **layout.windows(of_turns)}.items():
            wider[reach] += rarity * sums / (sums + damping[reach])
            if reach == REACHES[0]:
                near += rarity * sums.clip(max=1)
    turn, whole = scaled(wider[0]), sum(matches.rarity.values()) or 1
    of_turn = {
        "turn": turn,
        "turn_before": layout.beside(turn, -1),
        "turn_after": layout.beside(turn, 1),
        "two_before": layout.beside(turn, -2),
        "two_after": layout.beside(turn, 2),
        "covered_near": near / whole,
        **{f"window_{reach}": scaled(wider[reach]) for reach in REACHES},
    }
    found = {"words": scaled(own), "covered": covered / whole}
    found["any_word"] = np.sqrt(found["words"])
    return found | {name: values[layout.turns] for name, values in of_turn.items()}


def _speakers(matches: Matches) -> dict[str, Floats]:
    if not (spoke := matches.spoke):
        return {}
    present = np.mean([matches.layout.chats_with(one) for one in spoke], axis=0)
    if len(spoke) == 1:
        return {"speaker": spoke[0].astype(np.float64), "present": present}
    anyone = np.any(spoke, axis=0).astype(np.float64)
    return {"first_speaker": spoke[0].astype(np.float64), "any_speaker": anyone, "present": present}


def _dates(layout: Layout, question: MessageQuery) -> dict[str, Floats]:
    """Return how near each message is to a period. People tell of a thing after it more often than before."""
    found: dict[str, Floats] = {}
    days, inverse = np.unique(layout.days, return_inverse=True) if question.periods else (layout.days[:0],) * 2
    for first, last in (period.ordinals for period in question.periods):
        gap = np.maximum(days - last, 3 * (first - days)).clip(min=0)
        kind = "year" if last - first >= _LONG_PERIOD else "date"
        for name, value in ((f"near_{kind}", np.exp(-gap / 7)), (f"in_{kind}", (gap == 0).astype(np.float64))):
            found[name] = np.maximum(found.get(name, value), value)
    return {name: values[inverse] for name, values in found.items()}


def meaning(layout: Layout, numbers: Ints, cosines: Floats, stand_in: Floats, name: str) -> dict[str, Floats]:
    """Return how close in meaning each message and its neighbours are, from 0 for the usual to 1 for the closest.

    A message without a vector has the value of `stand_in`, so that it is still found by its words.
    """
    places = layout.places(numbers)
    places, cosines = places[places >= 0], cosines[places >= 0]
    own = stand_in.copy()
    if len(places):
        # A vector holds its speaker's name, which must not count twice. Few messages say little of what is usual.
        speakers = layout.speakers[places]
        overall = cosines.sum() / (len(cosines) + 5)
        usual = (np.bincount(speakers, cosines) + 20 * overall) / (np.bincount(speakers) + 20)
        above = cosines - usual[speakers]
        own[places] = above / max(float(above.max()), 0.2)
    best = np.maximum.reduceat(own, layout.turn_starts[:-1])
    sums, sizes = layout.windows(best.clip(min=0) ** 2), layout.windows(np.ones(len(best)))
    of_turn = {
        "turn": best,
        "before": layout.beside(best, -1),
        "after": layout.beside(best, 1),
        **{str(reach): np.sqrt(sums[reach].clip(min=0) / sizes[reach]) for reach in REACHES[:2]},
    }
    return {name: own} | {f"{name}_{part}": values[layout.turns] for part, values in of_turn.items()}
