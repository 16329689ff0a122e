"""Fits the weights of the ranking with a softmax loss: `python -m benchmarks.recall_fit` writes weights.json."""

import json
import tempfile
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import recall_data
from benchmarks.recall_data import Corpus
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.ranking import scoring
from neotoma_core.recall.ranking.layout import Flags, Floats, layout_of
from neotoma_core.recall.transcript import load

TODAY = date(2027, 1, 1)
_POOL = 250
_RIDGE = 0.5
# These choose the messages to learn from, so that no fitted weight has a say in what a fold is trained on.
_SEED = {"words": 2, "window_2": 2, "window_5": 3, "speaker": 2, "present": 2, "near_date": 4, "length": 1, "topic": 3}


class Example(NamedTuple):
    """The features of a question's likeliest messages and of its evidence."""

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
                survey = scoring.Survey(reader, Asked(case.question, TODAY, settings), layout)
                evidence = np.array([places[text] for text in case.evidence])
                pool = np.union1d(survey.best(_SEED, _POOL), evidence)
                features, cheap = survey.read(pool).features, frozenset(survey.features)
                found.append(Example(case.conversation, worth, features, cheap, np.isin(pool, evidence)))
    return found


def all_examples(folder: Path, *, embeddings: bool) -> list[Example]:
    """Return examples from the conversations alone, in one store and in bursts, so that no one shape is learnt."""
    shapes = ((recall_data.separate(), 0.5), (recall_data.together(), 0.2), (recall_data.in_bursts(folder), 0.3))
    return [
        example
        for corpora, worth in shapes
        for corpus in corpora
        for example in examples(corpus, folder, worth, embeddings=embeddings)
    ]


def fit(taught: list[Example]) -> scoring.Weights:
    """Return the weights of both passes."""
    cheap = sorted({name for example in taught for name in example.cheap})
    every = sorted({name for example in taught for name in example.features})
    return {"first_pass": _newton(taught, cheap), "second_pass": _newton(taught, every)}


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
    for _ in range(30):
        scores = rows @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[group])
        weighted = rows * (odds * (worth / np.add.reduceat(odds, starts))[group])[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ rows - means.T @ (means / worth[:, None]) + _RIDGE * np.eye(len(names))
        step = np.linalg.solve(curvature, means.sum(axis=0) - wanted + _RIDGE * weights)
        # Far from the best weights, a whole step overshoots.
        weights -= step / max(1, np.sqrt(step @ curvature @ step / worth.sum()))
        if np.abs(step).max() < 0.01:
            break
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        models = {m: fit(all_examples(Path(scratch), embeddings=m == "meaning")) for m in ("words", "meaning")}
    Path(scoring.__file__).with_name("weights.json").write_text(json.dumps(models, indent=1) + "\n", encoding="utf-8")
