"""Answers when a visit or meeting last, first or next takes place, and how often."""

import re

from neotoma_core.model.values.text import as_text, counted, fold, word_set
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.structure import lines
from neotoma_core.recall.structure.grammar import span_in
from neotoma_core.recall.words import PARTIES, stem, stems, telling, tokens
from neotoma_core.store import Reader, Tracked, entity_queries

_VISITING = word_set(
    """saw seen seeing visit visited visits appointment appointments meet met meeting meetings event been gone
    previous upcoming coming scheduled booked date day long due attend attended times often"""
)
_VISITS = ("event", "appointment", "visit", "meeting")
_CALLED_OFF = re.compile(r"cancel|called off|no.?show|missed|postponed|declined")
_ERRANDS = word_set("call phone ring book rebook email pay remind reminder cancel reschedule")
_LAST, _FIRST, _NEXT, _EVERY = "latest past", "first", "next", "past"


def visit(reader: Reader, asked: Asked, types: list[str], budget: int) -> Section | None:
    """Return the events asked for with someone or about something, of those that were not cancelled."""
    is_past = not {"did", "was", "have", "were"}.isdisjoint(tokens(asked.text))
    words, span = span_in(tokens(asked.text), asked.today, "past" if is_past else "near")
    kinds, picks = [name for name in _VISITS if name in types], _picks(words, has_period=bool(span))
    topic = [word for word in telling(words) if word not in _VISITING]
    if {"when", "see", *_VISITING}.isdisjoint(words) or not picks or not kinds or not 0 < len(topic) < 6:
        return None
    is_set = picks != [_EVERY] and not {"appointments", "visits", "meetings"}.isdisjoint(words)
    if is_set or re.search(rf"\bnot?\b|{_CALLED_OFF.pattern}", " ".join(words)):
        return None
    if span_in(words, asked.today, "past")[1]:
        return None
    if not (dated := _dated(reader, topic, kinds, types)):
        return None
    today, (since, until) = asked.today.isoformat(), span or ("", "~")
    held = [(day, event) for day, event in dated if since <= day < until and not _is_called_off(event)]
    past = [event for day, event in held if day < today]
    picked = {_FIRST: past[:1], _LAST: past[-1:], _EVERY: past}
    # Only the day is known, so an event today may be on either side.
    groups = [(pick, picked[pick]) for pick in picks if pick in picked]
    groups += [("today", [event for day, event in held if day == today and not (past and picks == [_FIRST])])]
    groups += [(_NEXT, [event for day, event in held if day > today][:1])] * (_NEXT in picks)
    rows = [lines.entity_line(reader, event, f"{why}, and not cancelled") for why, chosen in groups for event in chosen]
    which = "Every past" if picks == [_EVERY] else f"The {' and '.join(picks)}"
    period = f", from {since}" * bool(since) + f", before {until}" * (until != "~")
    title = f"{which} event for {' '.join(topic)} that is not cancelled{period}, as of {today}"
    summary = f"Total: {len(rows):,}." * (picks == [_EVERY]) if rows else f"None among {counted(len(dated), 'event')}."
    section = lines.fitted(lines.Heading(title, summary), rows, budget, ["find", "event"])
    is_own = not {"i", "my", "we", "our"}.isdisjoint(words)
    section.is_answer = bool(section.pieces) and is_own and ("when" in words or picks == [_EVERY])
    return section


def _picks(words: list[str], *, has_period: bool) -> list[str]:
    """Return which of some events a question asks for."""
    if re.search(r"\bhow (many times|often)\b", " ".join(words)):
        return [_EVERY] * ("will" not in words)
    cues = {_FIRST: "first", _LAST: "last latest recent recently previous", _NEXT: "next upcoming again"}
    picks = [pick for pick, cue in cues.items() if not word_set(cue).isdisjoint(words)]
    is_past = not {"did", "was"}.isdisjoint(words)
    if picks:
        return [_NEXT] if picks == [_FIRST] and words[:2] == ["when", "is"] else picks
    if words[:1] != ["when"] or {"visit", "appointment", "see", "seeing"}.isdisjoint(words):
        return []
    return [_NEXT] if not is_past else [_EVERY] if has_period else [_LAST]


def _dated(reader: Reader, topic: list[str], kinds: list[str], types: list[str]) -> list[tuple[str, Tracked]]:
    """Return the events for some words with their days, in order."""
    numbers = set.intersection(*(_events_of(reader, word, kinds, types) for word in topic))
    events = [reader.entities.candidate(n) for n in entity_queries.in_time_order(reader, numbers)]
    # A calendar's "Call the dentist" is no visit, where there are others.
    events = [one for one in events if (_ERRANDS - set(topic)).isdisjoint(tokens(one.name)[:1])] or events
    dated = [(when[1], event) for event in events if (when := lines.own_date(reader, event))]
    return [(at[:10], event) for at, event in sorted(dated, key=lambda pair: pair[0])]


def _events_of(reader: Reader, word: str, kinds: list[str], types: list[str]) -> set[int]:
    """Return the events that hold a word, or are linked to a person, company or project that does."""
    found = {hit.n for hit in entity_queries.holding(reader, [word], kinds)}
    for hit in entity_queries.holding(reader, [word], {*PARTIES, "project"} & set(types), 50):
        fields = reader.entities.candidate(hit.n).snapshot.fields
        # Someone whose notes say "recommended a dentist" is not one.
        notes = telling(tokens(fields.get("notes", "")))
        if stem(word) in stems(f"{hit.name} {fields.get('role', '')}") or notes == [word]:
            found |= {tie.n for tie in entity_queries.ties(reader, hit.n) if tie.type in kinds}
            found |= {one.n for one in entity_queries.holding(reader, tokens(hit.name), kinds)}
    # Nor is a lunch whose notes mention one a visit, where there are others.
    return {n for n in found if not _only_in_notes(reader, n, word)} or found


def _only_in_notes(reader: Reader, n: int, word: str) -> bool:
    event = reader.entities.candidate(n)
    if stem(word) not in stems(event.snapshot.fields.get("notes", "")):
        return False
    people = (reader.entities.candidate(tie.n) for tie in entity_queries.ties(reader, n))
    texts = [f"{one.name} {one.snapshot.fields.get('role', '')}" for one in (event, *people)]
    return stem(word) not in stems(" ".join([*texts, event.snapshot.fields.get("location", "")]))


def _is_called_off(event: Tracked) -> bool:
    status = " ".join(as_text(values.get("status", "")) for values in event.snapshot[:2])
    return bool(_CALLED_OFF.search(fold(status)) or re.search(r"\bcancell?ed\b", fold(event.name)))
