"""Puts an answer together: structure first, then what was said."""

from typing import get_args

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import checked_text
from neotoma_core.model.values.text import quoted
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.results import Recollection, Strategy
from neotoma_core.store import LONG_TEXT, Reader

MAX_QUESTION = 2_000
MAX_BUDGET = 1_000_000

_GAP = "\n\n"
_LEAST_USEFUL = 80


def checked_budget(budget: object) -> int:
    """Return a budget of characters, or refuse it."""
    if type(budget) is not int or not 0 < budget <= MAX_BUDGET:
        raise NeotomaError(
            f"budget must be a whole number of characters from 1 to {MAX_BUDGET:,}, such as 4000.", code="bad_budget"
        )
    return budget


def recall(reader: Reader, asked: Asked, budget: int, strategy: Strategy) -> Recollection:
    """Return the evidence for a question."""
    if not 0 < len(checked_text(asked.text, "A question").strip()) <= MAX_QUESTION:
        raise NeotomaError(
            f"A question has 1 to {MAX_QUESTION:,} characters. Ask it in a sentence.", code="bad_question"
        )
    if strategy not in get_args(Strategy):
        raise NeotomaError(
            f"{quoted(str(strategy))} is not a strategy. Use {', '.join(get_args(Strategy))}.", code="bad_strategy"
        )
    sections = _sections(reader, asked, checked_budget(budget), strategy)
    notices = [note for section in sections for note in section.notes]
    return Recollection(
        question=asked.text,
        strategy=strategy,
        text=_GAP.join(section.text for section in sections if section.text),
        pieces=[piece for section in sections for piece in section.pieces],
        query=sections[0].query,
        notes=list(map(str, notices)),
        notices=notices,
        strength=sections[-1].strength,
    )


def _sections(reader: Reader, asked: Asked, budget: int, strategy: Strategy) -> list[Section]:
    # Loaded here, since ranking needs numpy, which the other commands should not wait for.
    from neotoma_core.recall import ranking, similar, structure
    from neotoma_core.recall.themes import retrieval

    if strategy == "similar":
        return [similar.evidence(reader, asked, budget)]
    if strategy == "themes":
        return [retrieval.evidence(reader, asked, budget)]
    first = structure.evidence(reader, asked, budget)
    left = budget - len(first.text) - len(_GAP) * bool(first.text)
    if first.is_answer or left < min(budget, _LEAST_USEFUL):
        return [first]
    shown = {piece.entity_id for piece in first.pieces if piece.kind == "message" or len(piece.text) > LONG_TEXT}
    return [first, ranking.evidence(reader, asked, left, {*shown, *first.focus.passed_over}, within=first.focus.stems)]
