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
from neotoma_core.recall.ranking import index_features, question
from neotoma_core.recall.ranking.layout import REACHES, Flags, Floats, Ints, Layout
from neotoma_core.recall.ranking.text_features import Reading
from neotoma_core.store import Reader

Weights: TypeAlias = Mapping[str, Mapping[str, float]]
"""The weights of the `first_pass` and the `second_pass`."""

_RELATED_ABOVE = {"near_date": 0.1, "near_year": 0.1, "meaning_turn": 0.3, "topic_turn": 0.3}
# The features whose weights depend on the kind of question.
_VARYING = word_set("words window_2 window_5 window_12 self answers topic topic_2 like_words like_words_near")


@cache
def fitted() -> dict[str, Weights]:
    """Return the weights for `words` alone and for words with `meaning`, as benchmarks/recall_fit.py wrote them."""
    weights: dict[str, Weights] = json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))
    return weights


class Candidates(NamedTuple):
    """The messages that were read, with their features."""

    places: Ints
    reading: Reading
    features: dict[str, Floats]


class Survey:
    """The cheap features of every message for one question, and which messages bear on it at all."""

    def __init__(self, reader: Reader, asked: Asked, layout: Layout) -> None:
        self._reader, self.layout = reader, layout
        self.question = question.read(reader, asked, layout)
        self.matches = index_features.Matches(reader, layout, self.question)
        self.features = index_features.features(self.matches)
        self.model = "words"
        for name, text in (("meaning", asked.text), ("topic", self.question.topic.strip() or asked.text)):
            if (found := vectors.similarities(reader, asked.settings, text)) and len(found[0]):
                self.model = "meaning"
                cosines = found[1].astype(np.float64)
                self.features |= index_features.meaning(layout, found[0], cosines, self.features["words"], name)
        self._embedder = vectors.usable(asked.settings) if self.model == "meaning" else None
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
        scores = score(self.features, weights)[places]
        if len(places) > count:
            kept = scores >= np.partition(scores, -count)[-count]
            places, scores = places[kept], scores[kept]
        return places[np.lexsort((-places, -self.layout.times[places], -scores))[:count]]

    def read(self, places: Ints) -> Candidates:
        """Return some messages with all their features."""
        reading = Reading(self._reader, self.matches, places)
        cheap = {name: values[places] for name, values in self.features.items()}
        features = cheap | reading.features() | (reading.likeness(self._embedder) if self._embedder else {})
        return Candidates(places, reading, features | _by_question(features, self.question))


def _by_question(features: Mapping[str, Floats], asked: question.MessageQuery) -> dict[str, Floats]:
    """Let some weights vary: a short question, or one for a list, has its evidence spread over many sittings."""
    kinds = {"long": min(math.log(max(len(asked.terms), 1) / 3), 1), "several": float("several" in asked.wants)}
    return {
        f"{name}_if_{kind}": features[name] * kinds[kind]
        for name in sorted(_VARYING)
        if name in features
        for kind in kinds
    }


def score(features: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    """Return the weighted sum of some features, which is the logarithm of the odds of being evidence."""
    total = np.zeros(len(features["length"]))
    for name, values in features.items():
        total += weights.get(name, 0.0) * values
    # Sums may differ in their last digits between machines, which must not change the order.
    return total.round(6)
