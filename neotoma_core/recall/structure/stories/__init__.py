"""Picks the entities that a question names, and divides the budget among their histories."""

import re
from itertools import pairwise

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.text import fold, quoted, word_set
from neotoma_core.model.values.times import from_micros
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.periods import period_at
from neotoma_core.recall.structure import lines, vocabulary
from neotoma_core.recall.structure.grammar import BEFORE_A_TIME, ORDERS
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.stories import histories, matching, relevance
from neotoma_core.recall.structure.stories.matching import Match
from neotoma_core.recall.text.words import ASKING, CHAT, OPEN, PARTIES, STOP, stem, stems, telling, tokens
from neotoma_core.results import Notice
from neotoma_core.store import LONG_TEXT, Reader, Window, entity_queries, queries

_MOST_STORIES = 3
_MOST_LOOSE = 10
_TELLING = (*PARTIES, "project", "invoice", "note", "decision", "agreement")
# How much of a question entities must account for, to take a share of a budget that messages could use.
_SHARES = ((0.7, 1), (0.5, 0.6), (0.34, 0.4), (-1, 0.15))
_SAYING = word_set(
    "say said says tell told mention mentioned talk talked ask asked write wrote think thought feel felt"
)
_FOR_A_SPEAKER = 0.1
_FILLER = 0.34
_WRITTEN = ("note", "task", "event", PAYMENT, "decision")
_THREAD = word_set("conversation chat thread")


def evidence(question: Question, budget: int) -> Section | None:
    """Return the stories of the entities that a question names, then other entities that have its words."""
    reader, asked, types, span = question.reader, question.asked, question.types, question.span
    # A year may be part of a name, whereas a day or a month only matches the numbers on a statement.
    is_year = span and re.fullmatch(r"\d{4}|year", question.words[span.stop - 1]) and span.stop - span.start < 4
    words, year = _without_year(question.words if is_year else question.undated, asked)
    if not question.records or not (found := matching.matches(reader, words, question.records, _people(reader, asked))):
        return None
    if year:
        best_match = found[0]
        found.sort(key=lambda match: not (_is_rival(match, best_match) and _is_of_year(reader, match, year)))
    subjects, wanted = _subjects(found), {stem(word) for word in telling(words) if word not in ASKING}
    coverage = max(match.coverage for match in found)
    # "The plumber dispute" is accounted for by two entities together.
    explained = max(coverage, sum({frozenset(match.named_by): match.coverage for match in subjects}.values()))
    share = next(share for least, share in _SHARES if explained > least) if "message" in types else 1
    if "message" in types and _asks_what_was_said(reader, subjects, words, types, explained):
        share = min(share, _FOR_A_SPEAKER)
    limit = int(budget * share)
    nouns = [word for word in words if word not in question.verbs]
    parts = [_doubt(subjects[0], found, nouns, limit)] if subjects else []
    for place, match in enumerate(subjects):
        left = limit - sum(len(part.text) + 2 for part in parts if part.text)
        left -= left * (len(subjects) - place - 1) // 4
        entity = reader.entities.candidate(match.n)
        series = None if match.type in (*_TELLING, "event") else histories.series(question, entity, left)
        story = series or histories.story(question, entity, wanted - match.named_by, left, min(left, budget * 3 // 4))
        # A note about an invoice and the invoice have one story.
        if _steps([story]) - _steps(parts) - question.shown or (not story.pieces and share == 1):
            parts.append(story)
    shown = {entity_id for entity_id, _ in _steps(parts) | question.shown}
    said = {one for match in subjects for one in match.worth if match.worth[one] > 0.4}
    loose = [
        entity
        for match in found
        # Last year's trip has no word of the question that this year's lacks.
        if set(match.worth) - said or (match.coverage == coverage and match.type in ("note", "preference"))
        if (match.coverage >= coverage / 2 and (entity := reader.entities.candidate(match.n)).id not in shown)
        if match.coverage > _FILLER or match.type in ("note", "preference") or "message" not in types
        if not subjects or not _belongs_to_rival(reader, match, subjects[0])
    ]
    left = limit - sum(len(part.text) + 2 for part in parts if part.text)
    rows = [lines.entity_line(reader, entity, "has words of the question") for entity in loose[:_MOST_LOOSE]]
    # Ranking finds the passage of a long text that matters.
    rows = [one for one in rows if len(one.piece.text) <= 2 * LONG_TEXT]
    if rows and (best := lines.fitted(lines.Heading("Best matches by words"), rows, left, ["search"])).pieces:
        parts.append(best)
    section = lines.joined(parts)
    section.strength = min(explained, 1) if section.pieces else 0
    rivals = [match for match in found if subjects and match not in subjects and _is_rival(match, subjects[0])]
    if rivals:
        names = ", ".join(rival.name for rival in rivals[:5])
        cause = f"The question could also mean {names}. Name one in full to get it."
        section.notes.append(Notice(code="namesakes", cause=cause))
    if subjects and explained > 0.99 and subjects[0].type not in PARTIES:
        section.focus = relevance.focus(reader, subjects, rivals, words)
    return section


def _steps(parts: list[Section]) -> set[tuple[str, str | None]]:
    return {(one.entity_id, one.at if one.kind == "change" else None) for part in parts for one in part.pieces}


def _people(reader: Reader, asked: Asked) -> list[str]:
    """Return the common words, such as Will and May, that a question writes as the name of a contact."""
    pairs = pairwise(re.findall(r"\w+", asked.text))
    capitals = [word.lower() for before, word in pairs if word.istitle() and before.lower() not in BEFORE_A_TIME]
    common = [word for word in dict.fromkeys(capitals) if word in STOP and len(word) > 2]
    return [word for word in common if entity_queries.holding(reader, [word], ["contact"], 1, in_name=True)]


def _asks_what_was_said(
    reader: Reader, subjects: list[Match], words: list[str], types: list[str], explained: float
) -> bool:
    """Tell whether a question is about people whose own messages are likelier to answer it than their records."""
    if not subjects or subjects[0].type != "contact":
        return False
    if not _SAYING.isdisjoint(words) and words[:2] != ["tell", "me"]:
        return True
    known = vocabulary.type_words(reader, [name for name in types if name not in (*CHAT, "contact")])
    if any(vocabulary.type_at([word], known) for word in words):
        return False
    name = fold(subjects[0].name)
    return explained < 1 and entity_queries.has_value(reader, "message", "speaker", [name, name.partition(" ")[0]])


def _doubt(subject: Match, found: list[Match], words: list[str], budget: int) -> Section:
    """Warn when a question names "Tokyo trip" and only another trip was found."""
    known = {one for match in found for one in match.worth}
    for word, following in pairwise(words):
        is_unknown = (
            telling([word]) and word not in (*ASKING, *ORDERS, *OPEN) and stem(word) not in known and word.isalnum()
        )
        if is_unknown and stem(following) in subject.named_by and subject.type not in PARTIES:
            note = f"No record is called {quoted(f'{word} {following}')}. The nearest may be another thing."
            return Section(note if len(note) * 3 <= budget else "", notes=[Notice(code="unknown_name", cause=note)])
    return Section()


def _without_year(words: list[str], asked: Asked) -> tuple[list[str], int | None]:
    """Take `last year` out of a question, since it tells namesakes apart and is in no name."""
    for at in range(len(words) - 1):
        if words[at + 1] == "year" and (period := period_at(words[at : at + 2], asked.today, "past")):
            return words[:at] + words[at + 2 :], period.first.year
    return words, None


def _is_of_year(reader: Reader, match: Match, year: int) -> bool:
    if named := re.findall(r"\b(?:19|20)\d\d\b", match.name):
        return str(year) in named
    linked = (tie.n for tie in entity_queries.ties(reader, match.n))
    times = list(entity_queries.in_time_order(reader, [match.n, *linked]).values())
    return from_micros(times[len(times) // 2]).year == year


def _is_rival(match: Match, subject: Match) -> bool:
    return match.type == subject.type and match.named_by == subject.named_by


def _belongs_to_rival(reader: Reader, match: Match, subject: Match) -> bool:
    if subject.type not in ("project", "invoice"):
        return False
    ties = entity_queries.ties(reader, match.n)
    return match.type == subject.type or any(tie.type == subject.type and tie.n != subject.n for tie in ties)


def _subjects(found: list[Match]) -> list[Match]:
    """Return the best named entity, people of the same name, and entities that other words name."""
    chosen: list[Match] = []
    for match in found:
        own = set(map(stem, telling(tokens(match.name))))
        taken = {one for other in chosen for one in other.named_by}
        is_called = match.named_by and (match.type in (*PARTIES, "project") or own <= match.named_by)
        is_called = is_called and (match.type not in _WRITTEN or match.coverage >= 0.5)
        is_called = is_called or (match.named_by and match.type not in _WRITTEN and match.coverage >= 0.5)
        is_named = is_called or (match.coverage > 0.6 and not match.is_only_of_type)
        if not chosen:
            if is_named and match.score >= 0.7 * found[0].score:
                chosen.append(match)
        elif match.type in PARTIES and _is_rival(match, chosen[0]):
            if own <= match.named_by or not stems(chosen[0].name) <= match.named_by:
                chosen.append(match)
        elif match.named_by and not match.named_by & taken and (match.type in _TELLING or own <= match.named_by):
            chosen.append(match)
    return chosen[:_MOST_STORIES]


def conversation(question: Question, budget: int) -> Section | None:
    """Return a conversation's messages, if the question asks for that conversation and for nothing in it."""
    reader, words, types = question.reader, question.words, question.types
    title = [word for word in telling(words) if word not in (*_THREAD, "called", "titled", "said", "read")]
    if "conversation" not in types or _THREAD.isdisjoint(words):
        return None
    hits = entity_queries.holding(reader, title, ["conversation"], 2, in_name=True)
    if len(hits) != 1:
        return None
    entity = reader.entities.candidate(hits[0].n)
    selection = queries.select(reader, "message", None, entity.id, 1)
    most = budget // (2 * lines.SHORTEST) + 1
    found = queries.find(reader, selection, "sent_at", Window(most, max(0, len(selection.numbers) - most)))
    rows = [
        lines.entity_line(reader, reader.entities.known(item.id), f"said in {entity.name}")._replace(rank=rank)
        for rank, item in enumerate(reversed(found.items))
    ][::-1]
    head, how = lines.Heading(f"{entity.name} (conversation)"), ["find", "message", "--linked-to", entity.id]
    section = lines.fitted(head, rows, budget, how, found.total - len(rows))
    section.is_answer, section.is_settled = bool(section.pieces), True
    return section
