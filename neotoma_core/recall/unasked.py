"""The evidence to offer for a prompt, which most often is no question to the memory at all."""

from neotoma_core.model.values.text import fold
from neotoma_core.recall import answer
from neotoma_core.recall.asking import STRONG, Asked, Section
from neotoma_core.recall.structure.question import Question
from neotoma_core.store import Reader, StoredTurns

_STRONG_UNASKED = 0.75
_OPENINGS = {"what", "whats", "which", "who", "whose", "when", "where", "why", "how", "did", "remind"}


def evidence(reader: Reader, asked: Asked, conversation: str, budget: int) -> str:
    """Return the evidence for a prompt that is strong, and no other. What its own conversation said is none."""
    if len(asked.text) > answer.MAX_QUESTION:
        return ""
    question = Question(reader, asked)
    is_question = "?" in asked.text or not _OPENINGS.isdisjoint(question.words[:1])
    # Strength is a share of the prompt's words, so almost anything is strong for "thanks" or "go ahead".
    if len(question.topic) + bool(question.span) < (1 if is_question else 2):
        return ""
    stored, least = StoredTurns(reader.db, reader.entities), STRONG if is_question else _STRONG_UNASKED
    chat = stored.keyed("conversation", conversation)
    known = set(stored.ids_in(chat) if chat else ())
    sections = _strong(reader, asked, budget, known, least)
    # That it was said before is no evidence. An order that was is routine, while a question may have had an answer.
    if echoes := _echoes(sections, asked.text):
        sections = _strong(reader, asked, budget, known | echoes, least) if is_question else []
    sections = [one for one in sections if not _echoes([one], asked.text)]
    gaps = [note.cause for one in sections if one.query for note in one.notes if note.cause not in one.text]
    return "\n\n".join([*(one.text for one in sections), *gaps])


def _strong(reader: Reader, asked: Asked, budget: int, known: set[str], least: float) -> list[Section]:
    found = answer.structured(reader, asked, budget, known, only_strong=True)
    is_new = (one for one in found if not one.pieces or any(piece.entity_id not in known for piece in one.pieces))
    return [one for one in is_new if one.text and one.strength >= least]


def _echoes(sections: list[Section], prompt: str) -> set[str]:
    said = fold(prompt)
    return {one.entity_id for part in sections for one in part.pieces if fold(one.body) == said}
