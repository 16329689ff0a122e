"""Tries each way in which structure can answer a question, from the most exact to the loosest."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from neotoma_core.recall.asking import Section
from neotoma_core.recall.structure import (
    comparing,
    days,
    grammar,
    lines,
    lookups,
    occasions,
    sets,
    stories,
    visits,
    vocabulary,
)
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.stories import histories
from neotoma_core.store import entity_queries

_GAP = 2


def evidence(question: Question, budget: int) -> Section:
    """Return what the store's structure says to a question, leaving the rest of the budget to its messages."""
    parts: list[Section] = []
    notice = Section()
    for way in _ways(question):
        if (left := budget - sum(len(one.text) + _GAP for one in (notice, *parts) if one.text)) <= 0:
            break
        if not (section := way(question, left)):
            continue
        if any(one.code == "no_query" for one in section.notes):
            notice = section
            continue
        parts.append(section)
        question.shown |= {(one.entity_id, one.at if one.kind == "change" else None) for one in section.pieces}
        # There are no "notes on Maya", but there is Maya.
        is_empty = section.query and not section.query.total and not section.is_answer
        if section.is_answer or section.is_settled or (section.query and not is_empty):
            break
    is_settled = any(one.is_settled or one.is_answer for one in parts)
    # That no query was run matters only if nothing else has answered.
    whole = lines.joined(parts if is_settled else [notice, *parts])
    if not parts:
        return whole
    query = next((one.query for one in parts if one.query), None)
    last, strength = parts[-1], 1 if is_settled else max(one.strength for one in parts)
    whole.together = last.together
    return replace(
        whole, query=query, is_answer=last.is_answer, is_settled=is_settled, focus=last.focus, strength=strength
    )


def _ways(question: Question) -> Iterator[Callable[[Question, int], Section | None]]:
    spans = comparing.periods(question)
    is_stretch = comparing.is_one_stretch(question, spans)
    if spans and not is_stretch:
        yield _each_period
    yield _period
    yield occasions.mention
    # "How much is the rent" asks for a value, and "how much have I paid" for a sum.
    is_value = re.match(r"how (much|many \w+) (is|are|was|does|do|will)\b", question.text) and not question.has(
        {"spend", "spent", "total", "altogether", "average", "owe", "there"}
    )
    is_value = is_value and not vocabulary.type_at(question.words[2:3], question.type_words)
    if is_value:
        yield lookups.evidence
    is_repeated = re.search(r"\bhow (many times|often)\b", question.text) and not question.has(grammar.SPENDING)
    if is_repeated:
        yield visits.evidence
    yield sets.evidence
    if spans and is_stretch:
        yield _each_period
    is_ordered = any(grammar.ORDERS.get(word) in ("last", "first", "next") for word in question.undated)
    is_ordered |= "again" in question.words
    if is_ordered and not is_repeated:
        yield visits.evidence
    if not is_value:
        yield lookups.evidence
    if not is_ordered and not is_repeated:
        yield visits.evidence
    yield from (histories.log, stories.conversation, occasions.decided, _period_at_least, stories.evidence)


def _each_period(question: Question, budget: int) -> Section | None:
    return comparing.evidence(question, budget, _exact)


def _exact(question: Question, budget: int) -> Section | None:
    """Return the first answer that accounts for the whole of a question about one period."""
    exact = (_period, sets.evidence, visits.evidence, lookups.evidence)
    found = (way(question, budget) for way in _ways(question) if way in exact)
    return next((one for one in found if one and (one.is_settled or one.query)), None)


def _period_at_least(question: Question, budget: int) -> Section | None:
    """Return what falls in a question's period, if its other words lead to nothing that is stored."""
    if not question.span or not question.records or grammar.operation(question.text) != "list" or question.shown:
        return None
    idle = [
        word
        for word in question.undated
        if word not in question.capitals
        if word not in question.topic or question.is_optional(word) or not entity_queries.is_held(question.reader, word)
    ]
    if section := days.evidence(question.reader, question.asked, question.types, budget * 2 // 3, idle):
        section.is_answer = False
    return section if section and section.pieces else None


def _period(question: Question, budget: int) -> Section | None:
    if section := days.evidence(question.reader, question.asked, question.types, budget):
        section.is_settled = True
        # Where one type has it all, its query can be run again and opened in Browse.
        listing = sets.evidence(question, budget) if section.is_answer else None
        if listing and listing.query and listing.query.total == len(section.pieces) == len(listing.pieces):
            is_same = {one.entity_id for one in listing.pieces} == {one.entity_id for one in section.pieces}
            section.query = listing.query if is_same and not listing.query.matching else None
    return section
