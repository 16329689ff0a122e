"""Plain similarity: naive RAG as the baseline for recall, and entities that are close in meaning for search."""

import numpy as np

from neotoma_core.model.values.words import match_expression
from neotoma_core.recall import transcript
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.embeddings import vectors
from neotoma_core.results import Entity, Matches, Notice, Page, Settings
from neotoma_core.store import Reader, Window
from neotoma_core.store import search as full_text
from neotoma_core.store import vectors as stored

_SHORTEST_LINE = 20
_LEAST_CANDIDATES = 50
_CLOSE = 0.3


def evidence(reader: Reader, asked: Asked, budget: int) -> Section:
    """Return the messages nearest to a question: by their vectors, or by BM25 where they have none."""
    limit = max(_LEAST_CANDIDATES, budget // _SHORTEST_LINE)
    notes = vectors.notes(reader, asked.settings)
    close = by_meaning(reader, asked, limit)
    ranked = [(place, number, f"close in meaning ({score:.2f})") for place, (number, score) in enumerate(close.items())]
    if notes or not close:
        found = list(by_words(reader, asked.text, limit))
        embedded = vectors.covered(reader, asked.settings, found)
        ranked += [(place, n, "shares words with the question") for place, n in enumerate(found) if n not in embedded]
    reasons = {number: reason for _, number, reason in sorted(ranked)}
    kept = transcript.Transcript(reader, budget)
    wanted = set(transcript.terms(asked.text))
    nearest = (transcript.best_passage(message, wanted) for message in transcript.load(reader, reasons))
    if left_out := sum(not kept.add(message, reasons[message.number]) for message in nearest):
        notes.insert(0, transcript.left_out_note(left_out))
    section = kept.section()
    if not asked.settings.embeddings:
        cause = "No embedding model is set, so messages were ranked by their words (BM25)."
        notes.append(Notice(code="no_embeddings", cause=cause))
    section.notes += notes
    return section


def by_words(reader: Reader, question: str, limit: int) -> dict[int, float]:
    """Return the BM25 scores of the messages that best match any word of a question, best first."""
    words = list(dict.fromkeys(transcript.words(question)))
    telling = [word for word in words if word not in transcript.STOP_WORDS] or words
    expression = " OR ".join(filter(None, map(match_expression, telling)))
    return dict(stored.best_messages(reader.db, expression, limit)) if expression else {}


def by_meaning(reader: Reader, asked: Asked, limit: int) -> dict[int, float]:
    """Return the cosines of the messages nearest to a question, best first, or nothing without a model."""
    if (found := vectors.similarities(reader, asked.settings, asked.text)) is None:
        return {}
    numbers, cosines = found
    best = np.argsort(-cosines, kind="stable")[:limit]
    return dict(zip(numbers[best].tolist(), cosines[best].tolist(), strict=True))


def search(reader: Reader, settings: Settings, query: str, entity_type: str | None, window: Window) -> Page[Entity]:
    """Return the entities that hold a query's words, and after them those that are close to it in meaning."""
    worded = full_text.search(reader, query, entity_type, window)
    types = list(reader.counts()) if entity_type is None else [reader.lens(entity_type).type]
    close = _similar_entities(reader, settings, query, types)
    start = max(0, window.offset - worded.total)
    shown = close[start : start + window.limit - len(worded.items)]
    notices = vectors.notes(reader, settings, types)
    return Matches(
        items=[*worded.items, *(Entity(**data) for data in reader.numbered(shown))],
        total=worded.total + len(close),
        offset=window.offset,
        by_meaning=len(close),
        notes=list(map(str, notices)),
        notices=notices,
    )


def _similar_entities(reader: Reader, settings: Settings, query: str, types: list[str]) -> list[int]:
    expression, model = match_expression(query), vectors.usable(settings)
    if not expression or not model or (found := vectors.similarities(reader, settings, query, types)) is None:
        return []
    numbers, cosines = found
    kept = (cosines >= model.cosine_at(_CLOSE)) & ~np.isin(numbers, stored.holding(reader.db, expression))
    return [int(number) for number in numbers[kept][np.argsort(-cosines[kept], kind="stable")]]
