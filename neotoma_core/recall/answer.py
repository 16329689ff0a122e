"""Puts an answer together: structure first, then what was said."""

from collections.abc import Collection
from typing import get_args

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import checked_text
from neotoma_core.model.values.text import clip, quoted
from neotoma_core.recall.asking import STRONG, WEAK, Asked, Section
from neotoma_core.results import Notice, Recollection, Strategy
from neotoma_core.store import LONG_TEXT, Reader

MAX_QUESTION = 2_000
MAX_BUDGET = 1_000_000

_GAP = "\n\n"
_LEAST_USEFUL = 80
_ENOUGH_FOR_NEWS = 800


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
        text=_GAP.join(section.text for section in sections if section.text) or _nothing(notices, budget),
        pieces=[piece for section in sections for piece in section.pieces],
        query=next((section.query for section in sections if section.query), None),
        queries=[query for section in sections for query in section.queries],
        together=next((section.together for section in sections if section.together), None),
        notes=list(map(str, notices)),
        notices=notices,
        strength=sections[-1].strength,
    )


def _sections(reader: Reader, asked: Asked, budget: int, strategy: Strategy) -> list[Section]:
    # Loaded here, since ranking needs numpy, which the other commands should not wait for.
    from neotoma_core.recall import similar
    from neotoma_core.recall.themes import retrieval

    if strategy == "structured":
        return structured(reader, asked, budget)
    return [(similar if strategy == "similar" else retrieval).evidence(reader, asked, budget)]


def structured(
    reader: Reader, asked: Asked, budget: int, known: Collection[str] = (), *, only_strong: bool = False
) -> list[Section]:
    """Return the sections of a structured answer. The messages with the `known` ids are not ranked.

    With `only_strong`, none is ranked for a question half of whose words nothing stored has, and weak evidence gets
    no warning.
    """
    from neotoma_core.recall import ranking
    from neotoma_core.recall.structure import answering, spelling
    from neotoma_core.recall.structure.question import Question

    question = Question(reader, asked)
    asked, respelt = spelling.mended(question)
    question = Question(reader, asked) if respelt else question
    said = _remark(respelt, budget)
    first = answering.evidence(question, _left(budget, said))
    left = _left(budget, said, first)
    if first.is_answer or left < min(budget, _LEAST_USEFUL) or (only_strong and question.unknown()):
        return [said, first]
    shown = {piece.entity_id for piece in first.pieces if piece.kind == "message" or len(piece.text) > LONG_TEXT}

    def ranked(room: int) -> Section:
        return ranking.evidence(
            reader, asked, room, {*known, *shown, *first.focus.passed_over}, within=first.focus.stems
        )

    # After the answer, messages matter only if they tell of a change.
    is_extra = first.is_settled and not first.focus.stems and (first.query or not question.span)
    rest = ranked(min(left, max(budget // 3, _ENOUGH_FOR_NEWS)) if is_extra else left)
    if first.strength >= STRONG:
        return [said, first, Section(strength=rest.strength) if is_extra and rest.strength < WEAK else rest]
    if only_strong:
        return [said, first, rest]
    unknown = question.unknown() if rest.strength < STRONG else []
    if first.query or not (rest.pieces or first.pieces) or (rest.strength >= WEAK and not unknown):
        return [said, first, rest]
    why = f"Nothing stored has {' or '.join(map(quoted, unknown))}" if unknown else "No good evidence was found"
    cause = f"{why}. What follows is only the nearest."
    doubt = _remark(
        [Notice(code="weak_evidence", cause=cause, details={"words": unknown})],
        left * 4 if left > len(cause) * 2 else 0,
    )
    if first.notes and first.notes[0].code in ("no_query", "unknown_name"):
        return [said, first, rest]
    fewer = ranked(_left(left, doubt)) if rest.pieces else rest
    # The warning stays a note if its line would leave no room for what it warns of.
    if rest.pieces and not fewer.pieces:
        return [said, Section(notes=doubt.notes), first, rest]
    return [said, doubt, first, fewer]


def _remark(notices: list[Notice], budget: int) -> Section:
    """Return notices as a line of the text too, unless they would crowd out the evidence."""
    text = " ".join(one.cause for one in notices)
    return Section(text if len(text) * 4 <= budget else "", notes=notices)


def _left(budget: int, *sections: Section) -> int:
    return budget - sum(len(one.text) + len(_GAP) for one in sections if one.text)


def _nothing(notices: list[Notice], budget: int) -> str:
    """Return what stands in place of an empty text."""
    is_cut = any(one.code == "left_out" for one in notices)
    return clip("Raise the budget." if is_cut else "No evidence was found.", budget)
