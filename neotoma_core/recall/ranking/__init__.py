"""Ranks messages for a question, and chooses those that fill a budget."""

from collections.abc import Collection

import numpy as np

from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.embeddings import vectors
from neotoma_core.recall.ranking import choosing, scoring
from neotoma_core.recall.ranking.layout import layout_of
from neotoma_core.store import Reader

_FEWEST_READ, _MOST_READ = 150, 5_000
_CHARACTERS_A_CANDIDATE = 25


def evidence(
    reader: Reader,
    asked: Asked,
    budget: int,
    shown_ids: Collection[str] = (),
    weights: scoring.Weights | None = None,
    *,
    within: Collection[str] = (),
) -> Section:
    """Return the messages that bear most on a question, apart from those already shown.

    Given `within`, a message counts only if it, or one up to two turns from it, uses one of those stems.
    """
    layout = layout_of(reader)
    if not layout.size:
        return Section()
    survey = scoring.Survey(reader, asked, layout)
    shown = layout.places(np.array([reader.entities.known(shown_id).n for shown_id in shown_ids], dtype=np.int64))
    survey.related[shown[shown >= 0]] = False
    if within:
        survey.related &= survey.matches.near(within)
    weights = weights or scoring.fitted()[survey.model]
    section = Section()
    if survey.related.any():
        candidates = _candidates(survey, weights, max(budget // _CHARACTERS_A_CANDIDATE, _FEWEST_READ))
        scores = scoring.score(candidates.features, weights["second_pass"])
        section = choosing.choose(reader, survey, candidates, scores, budget)
        section.strength = round(float(candidates.features["covered"].max()) * survey.matches.known, 2)
    section.notes += vectors.notes(reader, asked.settings)
    return section


def _candidates(survey: scoring.Survey, weights: scoring.Weights, wanted: int) -> scoring.Candidates:
    """Read the best messages, and more of them for as long as nearly all say the same."""
    count = wanted
    while True:
        found = survey.read(survey.best(weights["first_pass"], min(count, _MOST_READ)))
        different = {found.reading.traits[place].terms for place in found.places.tolist()}
        if len(found.places) < count or len(different) >= wanted // 4:
            return found
        count *= 4
