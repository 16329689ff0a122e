"""Ranks messages for a question, and chooses those that fill a budget."""

from collections.abc import Collection

import numpy as np

from neotoma_core.recall.asking import WEAK, Asked, Section
from neotoma_core.recall.embeddings import vectors
from neotoma_core.recall.ranking import choosing, question, scoring
from neotoma_core.recall.ranking.layout import layout_of
from neotoma_core.store import Reader

_FEWEST_READ, _MOST_READ = 150, 5_000
_CHARACTERS_A_CANDIDATE = 25
_FOR_WEAK_EVIDENCE = 1_000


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
    survey = scoring.Survey(reader, asked, layout, question.read(reader, asked, layout))
    shown = layout.places(np.array([reader.entities.known(shown_id).n for shown_id in shown_ids], dtype=np.int64))
    survey.related[shown[shown >= 0]] = False
    if within:
        survey.related &= survey.matches.near(within)
    weights = weights or scoring.fitted()[survey.model]
    section = Section()
    if survey.related.any():
        candidates = _candidates(survey, weights, max(budget // _CHARACTERS_A_CANDIDATE, _FEWEST_READ))
        scores = scoring.final(survey, candidates, weights["second_pass"])
        strength = scoring.strength(survey, candidates, scores)
        # What a named person said may answer in other words, as long as something fits at all.
        names_someone = any(stems for _, stems in survey.question.subjects)
        if strength < WEAK and not (strength and names_someone):
            budget = min(budget, _FOR_WEAK_EVIDENCE)
        section = choosing.choose(reader, survey, candidates, scores, budget)
        section.strength = strength
    section.notes += vectors.notes(reader, asked.settings)
    return section


def _candidates(survey: scoring.Survey, weights: scoring.Weights, wanted: int) -> scoring.Candidates:
    """Read the best messages, and more of them for as long as nearly all say the same."""
    count = wanted
    while True:
        found = survey.read(places := survey.best(weights["first_pass"], min(count, _MOST_READ)))
        if len(places) < count or len({one.terms for one in found.traits}) >= wanted // 4:
            return found
        count *= 4
