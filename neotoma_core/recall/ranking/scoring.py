"""Scores messages in two passes: all of them by the cheap features, then the best by every feature."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple, TypeAlias

import numpy as np

from neotoma_core.model.values.text import word_set
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.embeddings import vectors
from neotoma_core.recall.embeddings.embedder import Embedder
from neotoma_core.recall.ranking import index_features, question
from neotoma_core.recall.ranking.excerpts import Excerpt, excerpts
from neotoma_core.recall.ranking.index_features import ASSISTED
from neotoma_core.recall.ranking.layout import REACHES, Flags, Floats, Ints, Layout
from neotoma_core.recall.ranking.text_features import Reading, Traits
from neotoma_core.recall.transcript import MESSAGE
from neotoma_core.store import Reader

Weights: TypeAlias = Mapping[str, Mapping[str, float]]
"""The weights of the `first_pass` and the `second_pass`."""

_RELATED_ABOVE = {"near_date": 0.1, "near_year": 0.1, "meaning_turn": 0.3, "topic_turn": 0.3}
# The features whose weights depend on the kind of question.
_VARYING = word_set("words window_2 window_5 window_12 self answers topic topic_2 like_words like_words_near")
# Those whose weights differ in a chat with an assistant, where each prompt stands alone and nearly all ask something.
_OTHERWISE = word_set(
    """any_word passage covered_near window_2 window_5 window_12 turn_before two_before answers asks asked_about replies
    other novelty first_told length name_names restates speaker like_words_near meaning_5 topic_5 topic_after"""
)
_LEADERS, _BEST_FEW = 5, 10
_REPLY_ODDS, _FOR_A_FACT, _FOR_ADVICE = 2.0, 0.05, 1.0
_FURTHER_COST, _BEHIND_COST = 2.5, 4.0


@cache
def fitted() -> dict[str, Weights]:
    """Return the weights for `words` alone and for words with `meaning`, as benchmarks/recall_fit.py wrote them."""
    weights: dict[str, Weights] = json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))
    return weights


class Candidates(NamedTuple):
    """The passages that were read, with their messages' places, their traits and their features."""

    places: Ints
    excerpts: list[Excerpt]
    traits: list[Traits]
    features: dict[str, Floats]


class Survey:
    """The cheap features of every message for one question, and which messages bear on it at all."""

    def __init__(self, reader: Reader, asked: Asked, layout: Layout, query: question.MessageQuery) -> None:
        self._reader, self.layout, self.question = reader, layout, query
        types = (MESSAGE, *layout.document_types)
        self.matches = index_features.Matches(reader, layout, self.question)
        self.features = index_features.features(self.matches)
        self.model = "words"
        for name, text in (("meaning", asked.text), ("topic", self.question.topic.strip() or asked.text)):
            if (found := vectors.similarities(reader, asked.settings, text, types)) and len(found[0]):
                self.model = "meaning"
                cosines = found[1].astype(np.float64)
                self.features |= index_features.meaning(layout, found[0], cosines, self.features["words"], name)
        self._embedder = vectors.usable(asked.settings) if self.model == "meaning" else None
        self._topic = self._embedder.question(query.topic.strip() or asked.text) if self._embedder else np.zeros(0)
        self.related = self._related()

    def _related(self) -> Flags:
        """Flag the messages that have some tie to the question, so that a budget is not filled with just anything."""
        related: Flags = self.features[f"window_{REACHES[-1]}"] > 1e-6
        for name, floor in _RELATED_ABOVE.items():
            if name in self.features:
                related |= self.features[name] > floor
        for spoke, (_, name_stems) in zip(self.matches.spoke, self.question.subjects, strict=True):
            if name_stems or not (self.question.terms or self.question.periods):
                related |= spoke
        return related

    def best(self, weights: Mapping[str, float], count: int) -> Ints:
        """Return the places of the best related messages; of two that score the same, the later."""
        places = np.flatnonzero(self.related)
        scores = score(self.features, weights, self.layout.with_assistant & self.related)[places]
        if len(places) > count:
            kept = scores >= np.partition(scores, -count)[-count]
            places, scores = places[kept], scores[kept]
        return places[np.lexsort((-places, -self.layout.times[places], -scores))[:count]]

    def read(self, places: Ints) -> Candidates:
        """Return the best passages of some messages with all their features."""
        found = excerpts(self._reader, self.matches, places, self._cosines)
        reading, places = Reading(self._reader, self.matches, found), np.array([one.place for one in found])
        cheap = {name: values[places] for name, values in self.features.items()}
        features = cheap | reading.features()
        if self._embedder:
            features |= reading.likeness(self._embedder) | self._among(self._embedder, found, cheap["topic"])
        if (assisted := self.layout.with_assistant[places]).any():
            features |= {ASSISTED + name: features[name] * assisted for name in features if name in _OTHERWISE}
        return Candidates(places, found, reading.traits, features | _by_question(features, self.question))

    def _among(self, model: Embedder, found: list[Excerpt], topic: Floats) -> dict[str, Floats]:
        """Return how close each passage is to the question, and to the closest passages, in what sets it apart."""
        space, own = vectors.space_of(self._reader, model), np.zeros((len(found), model.size))
        for row, one in enumerate(found):
            if len(rows := space.rows(one.message.number)) == one.message.part.total:
                own[row] = rows[one.message.part.number - 1]
        is_known = own.any(axis=1)
        own[is_known] -= own.sum(axis=0) / (is_known.sum() + _LEADERS)
        own /= np.linalg.norm(own, axis=1, keepdims=True).clip(min=1e-6)
        order = np.argsort(-topic, kind="stable")
        to_leaders, apart = own @ own[order[:_LEADERS]].T, own @ self._topic
        to_leaders[order[:_LEADERS], np.arange(to_leaders.shape[1])] = 0
        return {
            "topic_apart": apart / max(apart.max(), 0.2),
            "topic_shared": to_leaders.mean(axis=1),
            "topic_rank": -np.log1p(np.searchsorted(-topic[order], -topic)) / 5,
        }

    def _cosines(self, number: int) -> Floats:
        """Return how close each passage of a message is to the question."""
        if not self._embedder:
            return np.zeros(0)
        return (vectors.space_of(self._reader, self._embedder).rows(number) @ self._topic).astype(np.float64)


def _by_question(features: Mapping[str, Floats], asked: question.MessageQuery) -> dict[str, Floats]:
    """Let some weights vary: a short question, or one for a list, has its evidence spread over many sittings."""
    kinds = {"long": min(math.log(max(len(asked.terms), 1) / 3), 1), "several": float("several" in asked.wants)}
    return {
        f"{name}_if_{kind}": features[name] * kinds[kind]
        for name in sorted(_VARYING)
        if name in features
        for kind in kinds
    }


def final(survey: Survey, candidates: Candidates, weights: Mapping[str, float]) -> Floats:
    """Return the passages' scores. A prompt and its reply share their odds, and a text's best passage leads it."""
    layout, places, turns = survey.layout, candidates.places, survey.layout.turns[candidates.places]
    scores, is_reply = score(candidates.features, weights, layout.with_assistant[places]), layout.by_assistant[places]
    if is_reply.any():
        odds = np.exp(scores - scores.max())
        of_prompts, of_replies = np.zeros((2, len(layout.turn_sittings)))
        np.maximum.at(of_prompts, turns, odds * ~is_reply)
        np.maximum.at(of_replies, turns, odds * is_reply)
        # Advice and explanations lie in the replies, and plain facts about the owner in the prompts.
        inherited = _FOR_A_FACT if survey.question.wants.isdisjoint(("assistant", "reason")) else _FOR_ADVICE
        as_reply = _REPLY_ODDS * odds + inherited * layout.beside(of_prompts, -1)[turns]
        as_prompt = odds + layout.beside(of_replies, 1)[turns]
        scores = np.log(np.where(is_reply, as_reply, as_prompt))
    behind = np.array([one.is_further * _FURTHER_COST + one.behind * _BEHIND_COST for one in candidates.excerpts])
    scores -= behind
    return scores.round(6)


def strength(survey: Survey, candidates: Candidates, scores: Floats) -> float:
    """Return the largest share of the question's weight that one of the best passages covers, in any words."""
    best, features = np.argsort(-scores, kind="stable")[:_BEST_FEW], candidates.features
    if not survey.question.terms:
        return 1.0
    shares = [features["covered"] * survey.matches.known, features.get("covered_alike"), features.get("in_date")]
    worded, alike, dated = (0.0 if some is None else float(some[best].max()) for some in shares)
    # What was said on the days asked about is evidence, whatever its words.
    return round(min(max(worded, alike, dated / 2), 1), 2)


def score(features: Mapping[str, Floats], weights: Mapping[str, float], assisted: Flags) -> Floats:
    """Return the weighted sum of some features, which is the logarithm of the odds of being evidence.

    The features of chats with an assistant only share out the odds among the `assisted`, since no fit compares such
    chats with others.
    """
    total, extra = np.zeros(len(assisted)), np.zeros(len(assisted))
    for name, values in features.items():
        part = extra if name.startswith(ASSISTED) else total
        part += weights.get(name, 0.0) * values
    if assisted.any():
        shared, own = total[assisted], (total + extra)[assisted]
        total[assisted] = own - np.log(np.exp(own).sum() / np.exp(shared).sum())
    # Sums may differ in their last digits between machines, which must not change the order.
    return total.round(6)
