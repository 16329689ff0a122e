"""Fits the weights of the ranking with a softmax loss: `python -m benchmarks.recall_fit` writes weights.json."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import recall_data
from benchmarks.recall_data import Corpus
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.ranking import question, scoring
from neotoma_core.recall.ranking.index_features import ASSISTED
from neotoma_core.recall.ranking.layout import Flags, Floats, layout_of
from neotoma_core.recall.transcript import load

_POOL = 200
_RIDGE, _ASSISTED_RIDGE = 0.5, 1.5
# These choose the messages to learn from, so that no fitted weight has a say in what a fold is trained on.
_SEED = {"words": 2, "window_2": 2, "window_5": 3, "speaker": 2, "present": 2, "near_date": 4, "length": 1, "topic": 3}
_SEED |= {"assisted_prompt": 3, "assisted_prompt_before": 3, "assisted_reply": -2}
_OF_MEANING = ("meaning", "topic", "like_words", "covered_alike")


class Example(NamedTuple):
    """The features of a question's likeliest messages and of its evidence, each by its best passage."""

    conversation: str
    worth: float
    features: dict[str, Floats]
    cheap: frozenset[str]
    is_evidence: Flags


def examples(corpus: Corpus, folder: Path, worth: float, *, embeddings: bool) -> list[Example]:
    """Return an example for each of a corpus's questions."""
    found = []
    with corpus.opened(folder, embeddings=embeddings) as memory:
        settings = memory.settings.get()
        with memory._session.reading() as reader:
            layout = layout_of(reader)
            places = {message.text: place for place, message in enumerate(load(reader, layout.numbers))}
            for case in corpus.cases:
                asked = Asked(case.question, case.today, settings)
                survey = scoring.Survey(reader, asked, layout, question.read(reader, asked, layout))
                evidence, best = np.unique([places[text] for text in case.evidence]), survey.best(_SEED, _POOL)
                pool = survey.read(np.concatenate([evidence, best[~np.isin(best, evidence)]]))
                kept = np.array([not one.is_further for one in pool.excerpts])
                features = {name: values[kept] for name, values in pool.features.items()}
                is_evidence = np.isin(pool.places[kept], evidence)
                found.append(Example(case.conversation, worth, features, frozenset(survey.features), is_evidence))
    return found


def all_examples(folder: Path, *, embeddings: bool) -> list[Example]:
    """Return examples from LoCoMo in three shapes and from BEAM, so that no one shape is learnt."""
    shapes = (
        (recall_data.separate(), 0.5),
        (recall_data.together(), 0.2),
        (recall_data.in_bursts(folder), 0.3),
        (recall_data.assisted(), 1.0),
    )
    return [
        example
        for corpora, worth in shapes
        for corpus in corpora
        for example in examples(corpus, folder, worth, embeddings=embeddings)
    ]


def fit(taught: list[Example], *, embeddings: bool) -> scoring.Weights:
    """Return the weights of both passes, with or without the features of meaning."""
    every = sorted({name for example in taught for name in example.features})
    every = [name for name in every if embeddings or not name.removeprefix(ASSISTED).startswith(_OF_MEANING)]
    cheap = {name for example in taught for name in example.cheap}
    return {"first_pass": _newton(taught, [n for n in every if n in cheap]), "second_pass": _newton(taught, every)}


def _newton(taught: list[Example], names: list[str]) -> dict[str, float]:
    sizes = np.array([len(example.is_evidence) for example in taught])
    starts, group = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(taught)), sizes)
    rows = np.zeros((sizes.sum(), len(names)), dtype=np.float32)
    for start, size, example in zip(starts, sizes, taught, strict=True):
        for column, name in enumerate(names):
            rows[start : start + size, column] = example.features.get(name, 0)
    worth = np.array([example.worth for example in taught], dtype=np.float32)
    wanted = np.concatenate([e.worth * e.is_evidence / e.is_evidence.sum() for e in taught]).astype(np.float32) @ rows
    weights = np.zeros(len(names), dtype=np.float32)
    ridge = np.array([_ASSISTED_RIDGE if name.startswith(ASSISTED) else _RIDGE for name in names])
    for _ in range(30):
        scores = rows @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[group])
        weighted = rows * (odds * (worth / np.add.reduceat(odds, starts))[group])[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ rows - means.T @ (means / worth[:, None]) + np.diag(ridge)
        step = np.linalg.solve(curvature, means.sum(axis=0) - wanted + ridge * weights)
        # Far from the best weights, a whole step overshoots.
        weights -= step / max(1, np.sqrt(step @ curvature @ step / worth.sum()))
        if np.abs(step).max() < 0.01:
            break
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        learnt = all_examples(Path(scratch), embeddings=True)
    models = {name: fit(learnt, embeddings=name == "meaning") for name in ("words", "meaning")}
    Path(scoring.__file__).with_name("weights.json").write_text(json.dumps(models, indent=1) + "\n", encoding="utf-8")
