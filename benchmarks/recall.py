"""Evidence recall on LoCoMo: the share of a question's evidence that stands whole in `recall(...).text`."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import get_args

from benchmarks import recall_data, recall_fit
from benchmarks.recall_data import CATEGORIES, Case, Corpus
from neotoma_core.recall import ranking
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.ranking.scoring import Weights
from neotoma_core.results import Strategy

BUDGETS = (2000, 4000, 8000)
_USUAL = 4000


def measured(
    corpora: list[Corpus], folder: Path, strategy: Strategy, budget: int, *, embeddings: bool
) -> list[tuple[Case, float]]:
    """Return each question's recall through `Memory.recall`."""
    found = []
    for corpus in corpora:
        with corpus.opened(folder, embeddings=embeddings) as memory:
            for case in corpus.cases:
                text = memory.recall(case.question, budget, strategy=strategy, now=recall_fit.TODAY).text
                found.append((case, case.recall_in(text)))
    return found


def ranked(
    corpora: list[Corpus], folder: Path, weights: dict[str, Weights], *, embeddings: bool
) -> list[tuple[Case, float]]:
    """Return each question's recall from the ranking alone, with the weights given for its conversation."""
    found = []
    for corpus in corpora:
        with corpus.opened(folder, embeddings=embeddings) as memory:
            settings = memory.settings.get()
            with memory._session.reading() as reader:
                for case in corpus.cases:
                    asked = Asked(case.question, recall_fit.TODAY, settings)
                    section = ranking.evidence(reader, asked, _USUAL, weights=weights[case.conversation])
                    found.append((case, case.recall_in(section.text)))
    return found


def held_out(examples: list[recall_fit.Example]) -> dict[str, Weights]:
    """Return, for each conversation, weights fitted without its questions."""
    names = sorted({example.conversation for example in examples})
    return {name: recall_fit.fit([e for e in examples if e.conversation != name]) for name in names}


def row(labels: Iterable[object], found: list[tuple[Case, float]]) -> None:
    """Print the recall of all questions and of each category."""
    parts = [[share for case, share in found if category in (None, case.category)] for category in (None, *CATEGORIES)]
    print("|", " | ".join([*map(str, labels), *(f"{100 * fmean(part):.1f}" for part in parts)]), "|", flush=True)


def run(folder: Path) -> None:
    """Print the table."""
    if not recall_data.LOCOMO.is_dir():
        print(f"Skipped: {recall_data.LOCOMO} is absent.")
        return
    separate = recall_data.separate()
    print("| Strategy | Embeddings | Budget | All |", " | ".join(CATEGORIES.values()), "|\n" + "|---" * 8 + "|")
    for embeddings in (False, True) if recall_data.has_embeddings() else (False,):
        model = "yes" if embeddings else "no"
        for strategy in get_args(Strategy):
            for budget in BUDGETS:
                row((strategy, model, budget), measured(separate, folder, strategy, budget, embeddings=embeddings))
        for shape, corpora in (("one store", recall_data.together()), ("bursts", recall_data.in_bursts(folder))):
            found = measured(corpora, folder, "structured", _USUAL, embeddings=embeddings)
            row((f"structured, {shape}", model, _USUAL), found)
        weights = held_out(recall_fit.all_examples(folder, embeddings=embeddings))
        row(("ranking, cross-validated", model, _USUAL), ranked(separate, folder, weights, embeddings=embeddings))
