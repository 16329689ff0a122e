"""Evidence recall on LoCoMo and BEAM: the share of a question's evidence that stands in `recall(...).text`."""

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
_FOLDS = 5


def measured(
    corpora: list[Corpus], folder: Path, strategy: Strategy, budget: int, *, embeddings: bool
) -> list[tuple[Case, str]]:
    """Return each question's text from `Memory.recall`."""
    found = []
    for corpus in corpora:
        with corpus.opened(folder, embeddings=embeddings) as memory:
            for case in corpus.cases:
                text = memory.recall(case.question, budget, strategy=strategy, now=case.today).text
                found.append((case, text))
    return found


def ranked(
    corpora: list[Corpus], folder: Path, weights: dict[str, Weights], *, embeddings: bool
) -> list[tuple[Case, str]]:
    """Return each question's text from the ranking alone, with the weights given for its conversation."""
    found = []
    for corpus in corpora:
        with corpus.opened(folder, embeddings=embeddings) as memory:
            settings = memory.settings.get()
            with memory._session.reading() as reader:
                for case in corpus.cases:
                    asked = Asked(case.question, case.today, settings)
                    section = ranking.evidence(reader, asked, _USUAL, weights=weights[case.conversation])
                    found.append((case, section.text))
    return found


def held_out(examples: list[recall_fit.Example], *, embeddings: bool) -> dict[str, Weights]:
    """Return, for each chat, weights fitted without it. A fold leaves out one of LoCoMo's and two of BEAM's."""
    names, weights = sorted({example.conversation for example in examples}), dict[str, Weights]()
    for fold in (names[start::_FOLDS] for start in range(_FOLDS)):
        taught = [example for example in examples if example.conversation not in fold]
        weights |= dict.fromkeys(fold, recall_fit.fit(taught, embeddings=embeddings))
    return weights


def row(labels: Iterable[object], found: list[tuple[Case, str]]) -> None:
    """Print the recall of all questions and of each category."""
    parts = [
        [case.recall_in(text) for case, text in found if kind in (None, case.category)] for kind in (None, *CATEGORIES)
    ]
    print(_cells(labels, parts), flush=True)


def assisted_row(labels: Iterable[object], found: list[tuple[Case, str]]) -> str:
    """Return the recall of all questions, and the share of the replies that are evidence."""
    replies = [float(case.is_found(reply, text)) for case, text in found for reply in case.replies]
    return _cells(labels, [[case.recall_in(text) for case, text in found], replies])


def _cells(labels: Iterable[object], parts: list[list[float]]) -> str:
    return "| " + " | ".join([*map(str, labels), *(f"{100 * fmean(part):.1f}" for part in parts)]) + " |"


def run(folder: Path) -> None:
    """Print LoCoMo's table, then BEAM's."""
    if absent := [data for data in (recall_data.LOCOMO, recall_data.BEAM) if not data.is_dir()]:
        print(f"Skipped: {absent[0]} is absent.")
        return
    separate, assisted = recall_data.separate(), recall_data.assisted()
    examples = recall_fit.all_examples(folder, embeddings=recall_data.has_embeddings())
    beam = ["\n| Strategy | Embeddings | All | Replies |\n" + "|---" * 4 + "|"]
    print("| Strategy | Embeddings | Budget | All |", " | ".join(CATEGORIES.values()), "|\n" + "|---" * 8 + "|")
    for embeddings in (False, True) if recall_data.has_embeddings() else (False,):
        model = "yes" if embeddings else "no"
        for strategy in get_args(Strategy):
            for budget in BUDGETS:
                row((strategy, model, budget), measured(separate, folder, strategy, budget, embeddings=embeddings))
        for shape, corpora in (("one store", recall_data.together()), ("bursts", recall_data.in_bursts(folder))):
            found = measured(corpora, folder, "structured", _USUAL, embeddings=embeddings)
            row((f"structured, {shape}", model, _USUAL), found)
        weights = held_out(examples, embeddings=embeddings)
        row(("ranking, cross-validated", model, _USUAL), ranked(separate, folder, weights, embeddings=embeddings))
        for name in ("structured", "similar"):
            beam.append(assisted_row((name, model), measured(assisted, folder, name, _USUAL, embeddings=embeddings)))
        found = ranked(assisted, folder, weights, embeddings=embeddings)
        beam.append(assisted_row(("ranking, cross-validated", model), found))
    print("\n".join(beam))
