"""Answers when something last, first or next takes place, and how often: a visit, a payment, a reading, a message."""

import re
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.text import counted, quoted, word_set
from neotoma_core.recall.asking import Section
from neotoma_core.recall.dated_lines import occurrence_line
from neotoma_core.recall.periods import span_in
from neotoma_core.recall.structure import grammar, lines, referents, vocabulary
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.sets.narrowing import Narrower
from neotoma_core.recall.text.words import PARTIES, stem, stems, tokens
from neotoma_core.results import Notice
from neotoma_core.store import Occurrence, Tracked, entity_queries, midnight, occurrences

_LAST, _FIRST, _NEXT, _EVERY = "last", "first", "next", "every"
_CUES = {_FIRST: "first", _LAST: "last latest recent recently previous", _NEXT: "next upcoming again"}
_MEETING = word_set("see saw seen seeing visit visited meet met appointment meeting")
_SPEAKING = word_set("speak spoke spoken talk talked contact touch")
_ERRANDS = word_set("call phone ring book rebook email pay remind reminder cancel reschedule")
_CALLED_OFF = re.compile(r"\b(not?|never|cancel\w*|called off|missed|postponed|declined)\b")
_DAY = timedelta(days=1)
_EARLIEST, _FURTHEST = date(1900, 1, 1), timedelta(days=800)
_MOST_WORDS = 6


class _Topic(NamedTuple):
    """The entities of one type that account for most of a question, and the words that they leave out."""

    type: str
    numbers: set[int]
    words: list[str]
    missing: list[str]


def evidence(question: Question, budget: int) -> Section | None:
    """Return the occurrences asked for, of those that were not cancelled."""
    picks = _picks(question)
    words = [word for word in question.topic if word not in (*grammar.OCCASIONS, *grammar.IDLE, *_SPEAKING)]
    if not picks or not 0 < len(words) <= _MOST_WORDS or _CALLED_OFF.search(question.text):
        return None
    if span_in(question.undated, question.today, "past") and question.span:
        return None
    if question.has(grammar.WRITING | _SPEAKING) and (heard := _heard(question, words, picks, budget)):
        return heard
    topics = _topics(question, words, is_ordered=question.has(" ".join(_CUES.values()).split()) or picks == [_EVERY])
    parts: list[Section] = []
    for topic in topics[:3]:
        left = budget - sum(len(part.text) + 2 for part in parts)
        part = _section(question, topic, picks, left if not parts else min(left, budget // 4))
        if part and (not parts or part.is_answer):
            parts.append(part)
    if not parts:
        return None
    section = lines.joined(parts)
    section.is_settled = any(part.is_answer for part in parts) and not topics[0].missing
    is_when = question.has({"when"}) or picks == [_EVERY]
    section.is_answer = parts[0].is_answer and section.is_settled and is_when and question.has(grammar.SELF)
    section.strength = len(topics[0].words) / (len(topics[0].words) + len(topics[0].missing))
    return section


def _picks(question: Question) -> list[str]:
    """Return which occurrences a question asks for."""
    words, is_past = question.undated, question.lean == "past"
    if re.search(r"\bhow (many times|often)\b", question.text):
        return [_EVERY]
    picks = [pick for pick, cue in _CUES.items() if not word_set(cue).isdisjoint(words)]
    is_when = bool(re.search(r"\b(when|whens|how long|(what|which) (day|date|time))\b", question.text))
    if picks and (is_when or question.has({*grammar.OCCASIONS, *grammar.WRITING, "time"}) or words[0] in picks):
        return [_NEXT] if picks == [_FIRST] and words[:2] == ["when", "is"] else picks
    is_when |= bool(question.span) and words[:1] in (["is"], ["was"]) and "on" in question.words
    return [] if not is_when else [_EVERY] if question.span else [_LAST] if is_past else [_NEXT]


def _topics(question: Question, words: list[str], *, is_ordered: bool) -> list[_Topic]:
    """Return the types that account best for some words, the likeliest first."""
    needed = [word for word in words if not question.is_optional(word)]
    is_paying = question.has(grammar.SPENDING | grammar.EARNING)
    found = []
    for name in question.records:
        if name in (*PARTIES, "note", "decision") or not occurrences.has_dates(question.reader, name):
            continue
        held = {word: _members(question, word, name) for word in words}
        if name == PAYMENT:
            held = {word: held[word] for word in needed}
        counts = Counter[int]()
        for word, numbers in held.items():
            counts.update(dict.fromkeys(numbers, 2 if word in needed else 1))
        most = max(counts.values(), default=0)
        numbers = {n for n, count in counts.items() if count == most}
        used = [word for word in held if numbers and max(numbers) in held[word]]
        numbers.intersection_update(*map(held.__getitem__, used))
        missing = [word for word in needed if word not in used]
        # An unknown name is not made up for by the other words.
        is_enough = len(missing) * 2 <= len(needed) and not (
            missing and (question.capitals & set(missing) or not is_ordered)
        )
        if used and is_enough and (name != "task" or not missing):
            liking = (name == PAYMENT) == is_paying and name in (PAYMENT, "event")
            found.append(
                ((len(missing), not liking, -most, name in (PAYMENT, "task")), _Topic(name, numbers, used, missing))
            )
    found.sort(key=lambda pair: pair[0])
    topics = [topic for _, topic in found if len(topic.missing) == len(found[0][1].missing)]
    is_meeting = question.has(_MEETING) and topics and topics[0].type == "event"
    return topics[:1] if is_meeting else topics


def _members(question: Question, word: str, entity_type: str) -> set[int]:
    """Return the entities of a type that hold a word, or belong to someone or something that it describes."""
    reader = question.reader
    kind = vocabulary.type_at([word], question.type_words)
    if stem(entity_type) in vocabulary.roots(word) or (kind and kind[0] == entity_type):
        return set(entity_queries.some(reader, entity_type))
    field = reader.catalog.lens(entity_type).field(word) if entity_type not in (PAYMENT, "event", "task") else None
    if field and entity_type not in question.holders(word):  # "Ana's piano", where each tuning names its piano.
        return entity_queries.with_value(reader, entity_type, field.name, entity_queries.some(reader, entity_type))
    others = [name for name in referents.things(question) if name != entity_type]
    groups = referents.called(question, [word], others)[:2]
    # The book club is not all that concerns someone who belongs to it.
    is_occasion = "event" in question.holders(word) and not question.has(grammar.SPENDING)
    kept = [group for group in groups if not (is_occasion and referents.is_trait(question, group, [word]))]
    if entity_type == PAYMENT and kept == groups:
        meanings = Narrower(question, reader.catalog.lens(PAYMENT)).meant([word], None, None)
        return set[int]().union(*(one.numbers | one.alike for one in meanings))
    found = set[int]().union(*(question.holding([one], entity_type) for one in vocabulary.other_words(word)))
    belonging = set[int]()
    for group in kept:
        belonging = set[int]().union(*(referents.belonging(question, one, entity_type) for one in group[:8]))
        if belonging:
            break
    if entity_type != "event" or len(found) > 200:
        return found | belonging
    # Nor is a lunch whose notes mention the dentist a visit, or "Call the dentist", where there are others.
    return {n for n in found if not _is_aside(reader.entities.candidate(n), word)} | belonging or found


def _is_aside(event: Tracked, word: str) -> bool:
    fields = event.snapshot.fields
    is_in_notes = stem(word) in stems(fields.get("notes", "")) - stems(f"{event.name} {fields.get('location', '')}")
    return is_in_notes or not (_ERRANDS - {word}).isdisjoint(tokens(event.name)[:1])


def _section(question: Question, topic: _Topic, picks: list[str], budget: int) -> Section | None:
    reader, today = question.reader, question.today
    chosen, cancelled = _chosen(question, topic, picks)
    what = f"{'payment' if topic.type == PAYMENT else topic.type} for {' '.join(topic.words)}"
    notes = []
    if topic.missing:
        cause = f"No such record has {quoted(' '.join(topic.missing))}, so this may be something else."
        notes.append(Notice(code="not_understood", cause=cause, details={"words": topic.missing}))
    if cancelled:
        cause = f"Not counted: {len(cancelled):,} cancelled, the last on {cancelled[-1].day}."
        notes.append(Notice(code="not_counted", cause=cause, details={"why": "cancelled", "count": len(cancelled)}))
    rows = [
        occurrence_line(reader, one, f"{why}, and not cancelled") for why, one in chosen[: budget // lines.SHORTEST + 1]
    ]
    summary = " ".join(one.cause for one in notes)
    if picks == [_EVERY]:
        days = f", from {chosen[0][1].day} to {chosen[-1][1].day}" if chosen else ""
        title, summary = f"{counted(len(chosen), 'time')}: {what}{days}", f"Total: {len(chosen):,}. {summary}"
        if not chosen and topic.type == "event" and not topic.missing and question.span and question.span.first:
            near = occurrences.around(reader, topic.numbers, midnight(reader, question.span.first))
            rows = [occurrence_line(reader, one, "the nearest") for one in near if one]
            title, summary = f"{title}, in that period", f"{summary.strip()} The nearest are shown."
    elif chosen:
        title = "; ".join(f"{why.capitalize()}: {row.piece.at}" for (why, _), row in zip(chosen, rows, strict=False))
        title += f" ({what}, as of {today})"
    elif topic.missing:
        return None
    else:
        ends = [one for one in occurrences.around(reader, topic.numbers, midnight(reader, today)) if one]
        rows = [occurrence_line(reader, one, "the nearest") for one in ends]
        title = f"No {' or '.join(picks)} {what} is recorded, as of {today}"
    if not rows:
        return None
    section = lines.fitted(
        lines.Heading(title, summary), rows, budget, ["find", topic.type], max(0, len(chosen) - len(rows))
    )
    section.notes += notes
    section.is_answer = bool(chosen and section.pieces)
    return section


def _chosen(
    question: Question, topic: _Topic, picks: list[str]
) -> tuple[list[tuple[str, Occurrence]], list[Occurrence]]:
    """Return the occurrences asked for, each with why, and the cancelled ones that would otherwise have been."""
    reader, today, span = question.reader, question.today, question.span
    first, after = (span.first, span.after) if span else (None, None)
    if not span and _FIRST not in picks and _EVERY not in picks:
        last = occurrences.around(reader, topic.numbers, midnight(reader, today) - 1)[0]
        later = occurrences.around(reader, topic.numbers, midnight(reader, today + _DAY) - 1)[1]
        first = last.day if last and _LAST in picks else today
        after = (later.day if later and _NEXT in picks else today) + _DAY
    is_ahead = _NEXT in picks or (picks == [_EVERY] and question.lean != "past" and bool(span))
    after = after or today + (_FURTHEST if is_ahead else _DAY)
    found = list(occurrences.between(reader, first or _EARLIEST, after, among=topic.numbers))
    dated = {one.entity for one in found if one.is_own}
    found = [one for one in found if one.is_own or (one.entity not in dated and not (one.closed and one.day >= today))]
    if topic.type == PAYMENT and question.has(grammar.SPENDING) and not question.has({"me", "us"}):
        amounts = {one: reader.entities.candidate(one.entity).snapshot.fields.get("amount") for one in found}
        found = [one for one in found if str(amounts[one]).startswith("-")] or found
    held = [one for one in found if not one.cancelled]
    past, cancelled = [one for one in held if one.day < today], [one for one in found if one.cancelled]
    # Only the day is known, so an event today may be on either side.
    now = [("today", one) for one in held if one.day <= today <= one.last_day and one not in past]
    if picks == [_EVERY]:
        return [("in the period", one) for one in held if is_ahead or one.day <= today], cancelled
    picked = {_FIRST: past[:1], _LAST: past[-1:]}
    chosen = [(pick, one) for pick in picks for one in picked.get(pick, ())]
    chosen += now[:3] if not (past and picks == [_FIRST]) else []
    chosen += [(_NEXT, one) for one in held if one.day > today][:1] if _NEXT in picks else []
    return chosen, cancelled if _FIRST not in picks else []


def _heard(question: Question, words: list[str], picks: list[str], budget: int) -> Section | None:
    """Return the last or first message from someone, or to them."""
    reader, names = (
        question.reader,
        [word for word in words if word not in grammar.WRITING and word not in question.verbs],
    )
    if "message" not in question.types or not names or picks not in ([_LAST], [_FIRST]) or question.span:
        return None
    is_to = bool(re.search(r"\b(i|we) (last |first )?(?!hear|get|receive)\w+ (to )?(?!from)", question.text))
    is_to &= not question.has(_SPEAKING) and "from" not in question.words
    relations = ("sent_by", "recipients") if question.has(_SPEAKING) else ("recipients",) if is_to else ("sent_by",)
    groups, rows = referents.called(question, names, PARTIES), []
    for group in groups:
        for party in group[:3]:
            people = [tie.n for tie in entity_queries.ties(reader, party.n, ["contact"])] * (
                party.lens.type == "company"
            )
            ties = (tie for n in (party.n, *people) for tie in entity_queries.ties(reader, n, ["message"]))
            numbers = {tie.n for tie in ties if tie.relation in relations}
            if question.has({"email", "emailed", "mail"}):
                numbers = entity_queries.with_value(reader, "message", "subject", numbers) or numbers
            if order := list(entity_queries.in_time_order(reader, numbers)):
                message = reader.entities.candidate(order[0 if picks == [_FIRST] else -1])
                rows.append(
                    (party, lines.entity_line(reader, message, f"the {picks[0]} of {counted(len(order), 'message')}"))
                )
        if rows:
            break
    if not rows:
        return None
    way = "with" if len(relations) > 1 else "to" if is_to else "from"
    title = "; ".join(dict.fromkeys(f"{row.piece.at} ({way} {party.name})" for party, row in rows))
    unique = list({row.piece.entity_id: row for _, row in rows}.values())
    section = lines.fitted(
        lines.Heading(f"{picks[0].capitalize()} message: {title}"), unique, budget, ["find", "message"]
    )
    section.is_settled = True
    section.is_answer = bool(section.pieces) and not question.has(_SPEAKING)
    return section
