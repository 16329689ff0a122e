"""Answers a set question with a real query, its total, its sums and its members."""

import re

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import quoted, word_set
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.structure import vocabulary
from neotoma_core.recall.structure.grammar import EARNING, SPENDING
from neotoma_core.recall.structure.sets.listing import listing
from neotoma_core.recall.structure.sets.parsing import Parser
from neotoma_core.recall.words import CHAT, singular, tokens
from neotoma_core.results import Notice
from neotoma_core.store import Reader

_CUES = word_set("which list all every any last latest next recent first earliest oldest biggest largest smallest")
_COLLECTIVE = word_set("people spending income calendar schedule agenda")
_PAYING = "|".join(sorted(SPENDING | EARNING))
_IMPLIED = (
    ("invoice", r"\b(what|how much|who) .*\bowe\b"),
    ("transaction", rf"\b(how much|total|what did|what have|who did|last|^did (i|we)) (.* )?({_PAYING})\b"),
    ("task", r"^(what|anything|is anything) (\w+ ){0,3}(due|overdue|to do|pending|outstanding|blocked)\b"),
    ("event", r"^what (is )?(on|coming up|planned|scheduled)\b|^what (do i have|have i got) (on|today|tomorrow|next)"),
    ("contact", r"^who (has|have)\b|^whose\b|\bbirthdays\b"),
)
_MOST_WORDS = 40


def evidence(reader: Reader, asked: Asked, types: list[str], budget: int) -> Section | None:
    """Return a set, or only a notice if part of the question cannot be read, or nothing if it asks for no set."""
    known = vocabulary.type_words(reader, types)
    subject = _subject(tokens(asked.text), known)
    if subject is None or len(subject[1]) > _MOST_WORDS:
        return None
    try:
        query = Parser(reader, asked, reader.catalog.lens(subject[0]), subject[1], known).parse()
        if not query.unread:
            return listing(reader, query, budget)
        cause = f"{quoted(' '.join(query.unread))} could not be read as a condition on {subject[0]}."
    except NeotomaError as error:
        cause = error.cause
    note = f"No query was run: {cause} The evidence falls back to ranking, and may not be a whole set."
    # Whoever reads only the text must not take what follows for the set.
    short = "No query was run; this is ranking, not a whole set."
    return Section(
        note if len(note) * 4 <= budget else short if len(short) <= budget else "",
        notes=[Notice(code="no_query", cause=note)],
    )


def _subject(words: list[str], known: dict[str, str]) -> tuple[str, list[str]] | None:
    """Return the type whose members are asked for, and the question with that type's words blanked."""
    text, named = " ".join(words), []
    for at in range(len(words)):
        if found := vocabulary.type_at(words[at:], known):
            last = words[at + found[1] - 1]
            is_plural = singular(last) != last or last in _COLLECTIVE
            is_cued = not _CUES.isdisjoint(words[max(0, at - 2) : at]) and found[0] not in CHAT
            if is_plural or is_cued or words[at + 1 : at + 2] == ["list"]:
                named.append((not is_plural, at, *found))
    if named:
        _, at, name, length = min(named)
        return name, [*words[:at], "", *words[at + length :]]
    return next(((name, words) for name, form in _IMPLIED if name in known.values() and re.search(form, text)), None)
