"""Divides a question that names several periods into one question for each, and puts their answers together."""

from collections.abc import Callable
from decimal import Decimal
from itertools import pairwise

from neotoma_core.model.values.text import word_set
from neotoma_core.recall.asking import Section
from neotoma_core.recall.periods import Span, span_in
from neotoma_core.recall.structure import grammar, lines, vocabulary
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.sets import figures, gaps
from neotoma_core.recall.text.quoting import flat
from neotoma_core.results import Query

_BETWEEN = word_set("and or than with to versus vs against compared ,")
_MOST_PERIODS = 4


def periods(question: Question) -> list[Span]:
    """Return the periods that stand in a row, as in `July and October`, if there are several."""
    words, found = question.words, [question.span] if question.span and question.records else []
    while found:
        at = next((at for at in range(found[-1].stop, len(words)) if words[at] not in _BETWEEN), len(words))
        for edge in ([], ["in"]):
            if (more := span_in([*edge, *words[at:]], question.today, question.lean)) and not more.start:
                found.append(more._replace(start=at, stop=at + more.stop - len(edge)))
                break
        else:
            break
    return found if 1 < len(found) <= _MOST_PERIODS and all(one.first and one.after for one in found) else []


def is_one_stretch(question: Question, spans: list[Span]) -> bool:
    """Tell `March and April`, which has one total, from periods that lie apart or are compared."""
    return not question.is_comparing and all(one.after == following.first for one, following in pairwise(spans))


def evidence(question: Question, budget: int, answer: Callable[[Question, int], Section | None]) -> Section | None:
    """Return an answer for each period, or nothing unless each has one."""
    spans, words = periods(question), question.words
    before, after = words[: spans[0].start], words[spans[-1].stop :]
    # In "next week, 19 to 25 October" one period is named twice.
    distinct = list({(one.first, one.after): one for one in spans}.values())
    parts = []
    for span in distinct:
        own = words[span.start : span.stop]
        edge = ["in"] * (not span_in(own, question.today, question.lean))
        asked = grammar.without_comparison([*before, *edge, *own, *after])
        if question.is_comparing and grammar.operation(" ".join(asked)) == "list":
            asked = [*(["how", "many"] if _compares_counts(question) else ["total"]), *asked]
        if not (part := answer(question.reworded(asked), budget * 4 // 5 // len(distinct) - 2)):
            return None
        parts.append(part)
    if len(parts) == 1:
        return parts[0]
    ran = [one.query for one in parts if one.query] if all(one.query for one in parts) else []
    is_added = not question.is_comparing and all(_are_apart(*pair) for pair in pairwise(sorted(distinct)))
    together = _together(ran) if is_added and not any(gaps.may_hide_all(n) for one in parts for n in one.notes) else ""
    lead = " ".join(f"{flat(said)}." for said in (together, *(one.answer for one in ran)) if said)
    section = lines.joined([Section(lead if len(lead) + 2 <= budget // 5 else ""), *parts])
    section.is_settled, section.is_answer = True, all(one.is_answer for one in parts)
    section.together = together
    return section


def _compares_counts(question: Question) -> bool:
    """Tell `more runs in May or June` from `did I run more in May or June`."""
    following = (question.words[at + 1 :] for at, word in enumerate(question.words) if word in grammar.COMPARING)
    return any(vocabulary.type_at(words, question.type_words) for words in following)


def _are_apart(one: Span, following: Span) -> bool:
    return bool(one.after and following.first and one.after <= following.first)


def _together(ran: list[Query]) -> str:
    """Return the sum of some queries, unless one that has members is no sum."""
    sums = figures.by_currency(group for one in ran for group in one.sums)
    if not sums or not all(one.operation == "sum" and (one.sums or not (one.total or one.unreadable)) for one in ran):
        return ""
    is_out = all(Decimal(one.sum or 0) < 0 for one in sums)
    return f"Together {figures.written(sums, -is_out)}{' paid out' * is_out}"
