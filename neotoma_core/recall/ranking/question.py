"""What a question asks of messages: its terms, whom and which days it is about, and the kind of answer."""

import re
from datetime import date
from typing import NamedTuple

from neotoma_core.model.values.text import fold
from neotoma_core.recall import periods
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.ranking.layout import Layout
from neotoma_core.recall.text.words import owner_speakers
from neotoma_core.recall.transcript import STOP_WORDS, terms, words
from neotoma_core.store import Reader

MOST_TERMS = 24
_FIRST_PERSON = ("i", "my", "mine", "myself")
# "Can you find" addresses whoever answers, and says nothing of who spoke.
_OF_THE_ASSISTANT = re.compile(
    r"\b(?:(?:did|have|had|were) you|you(?:['’]ve| have| had)? (?:\w\w+ed|said|told|gave|wrote|made|sent)|your"
    r"|the (?:assistant|bot)|(?:did|has) (?:the ai|chatgpt|claude)|(?:chatgpt|claude) (?:\w\w+ed|said|told|gave))\b",
    re.IGNORECASE,
)
# These frame a question, and seldom stand in its answer.
_FRAMING = re.compile(
    r"\b(?:(?:kinds?|types?|sorts?) of|how (?:many(?: times)?|long|often)|mention(?:s|ed)?|likely|according to"
    r"|describes?|as of|tell me|remind me)\b",
    re.IGNORECASE,
)
_WANTS = {
    "time": r"^\W*when\b|\b(?:what|which) (?:year|month|day|date|time|week)\b|\bhow long\b",
    "number": r"\bhow (?:many|much|long|old|often|far)\b",
    "name": r"^\W*(?:who|where|which)\b|\b(?:names?|called|cit(?:y|ies)|countr(?:y|ies)|states?|places?|locations?)\b",
    "title": r"\b(?:book|novel|movie|film|song|game|show|series|band|album)s?\b",
    "reason": r"^\W*why\b|\b(?:reason|inspir|motivat)|\bhow (?:does|did|do)\b",
    "several": r"^\W*(?:what|which) (?:\w+ ){0,3}(?:has|have|are|were)\b|\bhow many\b|\b(?:both|all|some)\b"
    r"|^\W*(?:what|which) (?:\w+ ){0,3}\w+[^su\W]s (?:do|does|did)\b|^\W*(?:where|who|how) (?:has|have)\b",
    "latest": r"\b(?:last time|latest|recent(?:ly)?|current(?:ly)?|now|(?:i|we) last)\b",
}


class MessageQuery(NamedTuple):
    """`subjects` has, for each person in order of mention, the speakers who may be meant and their name's stems."""

    terms: list[str]
    topic: str
    subjects: list[tuple[list[int], list[str]]]
    periods: list[periods.Period]
    wants: frozenset[str]


def read(reader: Reader, asked: Asked, layout: Layout) -> MessageQuery:
    """Read a question against the speakers and the years that the store has."""
    text = " ".join(asked.text.split())
    first, last = int(layout.days.min()), int(layout.days.max())
    last_year = date.fromordinal(last).year
    days, rest = periods.named(text, range(max(date.fromordinal(first).year, last_year - 30), last_year + 1))
    if not days:
        days = [p for p in periods.relative(rest, asked.today) if p.ordinals[0] <= last + 7 and p.ordinals[1] >= first]
        rest = periods.RELATIVE.sub(" ", rest) if days else rest
    wants = frozenset(kind for kind, pattern in _WANTS.items() if re.search(pattern, text, re.IGNORECASE))
    if layout.assistants and _OF_THE_ASSISTANT.search(text):
        wants |= {"assistant"}
        rest = " ".join(word for word in rest.split() if word.lower() not in ("assistant", "chatgpt", "claude"))
    subjects, topic = _subjects(reader, asked, layout, _FRAMING.sub(" ", rest))
    stems = list(dict.fromkeys(terms(topic)))
    # "Notes about the roof" says where to look, and not what for.
    kinds = terms(" ".join(layout.document_types))
    stems = [stem for stem in stems if stem not in kinds] or stems
    # A year or a number may be a thing's name, as in "room 2024", so it is looked for where nothing else is left.
    stems = stems or ([] if subjects else list(dict.fromkeys(terms(text))))
    return MessageQuery(sorted(stems, key=len, reverse=True)[:MOST_TERMS], topic, subjects, days, wants)


def _subjects(reader: Reader, asked: Asked, layout: Layout, text: str) -> tuple[list[tuple[list[int], list[str]]], str]:
    """Return the speakers that a text names, and the text without their names."""
    subjects: list[tuple[list[int], list[str]]] = []
    rest = []
    follows_name = False
    for place, given in enumerate(text.split()):
        word = next(iter(words(given)), "")
        if word in _FIRST_PERSON:
            codes, stems = _owner(reader, asked, layout), []
        else:
            codes, stems = _named(layout, word, is_capital=place > 0 and given[0].isupper()), terms(word)
        if follows_name and stems and (both := [code for code in codes if code in subjects[-1][0]]):
            subjects[-1] = both, subjects[-1][1] + stems
        elif codes and not any(codes == known for known, _ in subjects):
            subjects.append((codes, stems))
        follows_name = bool(codes and stems)
        if not follows_name:
            rest.append(given)
    return subjects[: MOST_TERMS // 4], " ".join(rest)


def _named(layout: Layout, word: str, *, is_capital: bool) -> list[int]:
    if word in STOP_WORDS and not is_capital:
        return []
    if codes := layout.speakers_by_word.get(word):
        return [code for code in codes if is_capital or words(layout.speaker_names[code])[0] == word]
    if not is_capital or len(word) < 3:
        return []
    longer = [codes for name, codes in layout.speakers_by_word.items() if name.startswith(word)]
    return longer[0] if len(longer) == 1 else []


def _owner(reader: Reader, asked: Asked, layout: Layout) -> list[int]:
    owner = reader.entities.surviving(asked.settings.owner_id or "")
    names = owner_speakers(owner.name, owner.snapshot.fields) if owner else owner_speakers()
    return [code for code, name in enumerate(layout.speaker_names) if fold(name) in names]
