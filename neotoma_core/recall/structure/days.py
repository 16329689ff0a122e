"""Answers what is on, happened, is due or was saved in a period, across all types."""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple, TypeAlias

from neotoma_core.model.values.date_roles import is_to_do, meaning_of
from neotoma_core.model.values.text import counted, word_set
from neotoma_core.recall import agenda, periods
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.dated_lines import occurrence_line
from neotoma_core.recall.structure import lines
from neotoma_core.recall.text.words import CHAT, TYPE_WORDS, singular, tokens
from neotoma_core.results import Notice
from neotoma_core.store import Occurrence, Reader, days, midnight, occurrences, versions

Wanted: TypeAlias = Literal["on", "happened", "due", "expiring", "birthdays", "saved"]

_CUES: dict[Wanted, frozenset[str]] = {
    "birthdays": word_set("birthday birthdays anniversary anniversaries"),
    "expiring": word_set(
        """expire expires expired expiring expiry lapse lapses lapsing renew renews renewing renewed renewal renewals
        end ends ending"""
    ),
    "due": word_set("due deadline deadlines need needs must finish done sort"),
    "saved": word_set(
        """save saved add added store stored record recorded log logged write wrote written down jot jotted remember
        capture captured new noted entry entries journal"""
    ),
    "happened": word_set("happen happened did went"),
    "on": word_set(
        """on happening happens going doing planned plans plan booked scheduled schedule diary calendar agenda coming
        upcoming ahead free busy lined look looks looking like got have anything"""
    ),
}
_IDLE = word_set(
    """what which who whose when is are was were be been am do does has had will ll would i we me us my our you the a an
    there any all everything something things thing else up for in to of from at that it show list give tell about
    please s get how set day week so far or and should can taken take takes place mine ours where"""
)
_KNOWN = _IDLE.union(*_CUES.values())
_CALENDAR = word_set("calendar schedule agenda")
_RUNS_OUT = re.compile(r"\b(?:runs?|running|ran) out\b", re.IGNORECASE)
_OPEN_END = timedelta(days=366)
_SHOWN = {
    "birthday": (),
    "event": ("status", "location", "attendees", "project"),
    "transaction": ("amount", "currency", "counterparty", "category"),
}
"""The details that are enough, in a list of many days, for the types that have many."""
_TITLES: dict[Wanted, str] = {
    "on": "The agenda",
    "happened": "What happened",
    "due": "What is due",
    "expiring": "What expires or renews",
    "birthdays": "Birthdays",
    "saved": "What was saved",
}


class _Question(NamedTuple):
    wanted: Wanted
    types: list[str]
    first: date
    after: date
    is_open: bool


class _Row(NamedTuple):
    """A line that is made only if there may be room for it. Those of the lowest rank are kept."""

    rank: int
    make: Callable[[], lines.Line]
    is_counted: bool = True


def evidence(reader: Reader, asked: Asked, types: list[str], budget: int, idle: Collection[str] = ()) -> Section | None:
    """Return what falls in the period of a question that asks for nothing else, `idle` words apart."""
    if not (question := _read(reader, asked, types, idle)):
        return None
    warnings: list[str] = []
    if question.wanted == "saved":
        rows = _saved(reader, question, types)
    else:
        rows = list(_dated(reader, question, types, asked.today, warnings))
    last = question.after - timedelta(days=1)
    period = (
        f"{'for' if question.wanted == 'on' else 'on'} {last:%A} {last}"
        if last == question.first
        else f"from {question.first} to {last}"
    )
    period = f"up to {last}" if question.is_open and question.wanted == "due" else period
    title = f"{_TITLES[question.wanted]} {period}" + f": {', '.join(question.types)}" * bool(question.types)
    total = sum(one.is_counted for one in rows)
    if not rows and set(types) <= set(CHAT):
        return None
    summary = f"Total: {total:,}." if total else "Nothing is recorded for this."
    if from_files := sum(one.rank for one in rows) * (question.wanted == "saved"):
        summary += f" From imported files, and listed last: {from_files:,}."
    summary += f" Not counted: {len(rows) - total:,} cancelled." * (total < len(rows))
    summary += f" Perhaps more: the repeats of {counted(len(warnings), 'event')} cannot be read." * bool(warnings)
    kept = sorted(sorted(range(len(rows)), key=lambda place: rows[place].rank)[: budget // lines.SHORTEST + 1])
    made = [rows[place].make()._replace(rank=rows[place].rank) for place in kept]
    command = ["timeline", "--since", str(question.first), "--until", str(question.after)]
    section = lines.fitted(lines.Heading(title, summary), made, budget, command, len(rows) - len(kept))
    section.notes += [Notice(code="unread_recurrence", cause=warning) for warning in warnings]
    # What was said tells what happened too, and may hold a plan that no record has.
    section.is_answer = "message" not in types or (
        bool(rows) and (question.wanted != "happened" or bool(question.types))
    )
    return section


def _read(reader: Reader, asked: Asked, types: list[str], idle: Collection[str]) -> _Question | None:
    words, today = tokens(_RUNS_OUT.sub("expires", asked.text)), asked.today
    lean = periods.lean_of(words)
    span = periods.span_in(words, today, lean)
    rest = words[: span.start] + words[span.stop :] if span else words
    # The owner's own type may be called run or plan.
    named = {word: _type_named(word, types) for word in rest if word not in _CALENDAR}
    named = {word: name for word, name in named.items() if name or word not in (*_KNOWN, *idle)}
    cued = [wanted for wanted, cues in _CUES.items() if not cues.isdisjoint(set(rest) - named.keys())]
    if lean == "near" and cued and cued[0] != "on":
        lean = "past" if cued[0] in ("saved", "happened") else "future"
        span = periods.span_in(words, today, lean)
    if not span and not {"coming", "upcoming"}.isdisjoint(words):
        span = periods.Span(today, today + timedelta(days=agenda.USUAL_DAYS), 0, 0)
    if not span or not all(named.values()) or not (cued or named or idle or words[:1] in (["what"], ["where"])):
        return None
    own = sorted(set(filter(None, named.values())))
    wanted = cued[0] if cued else "on"
    if wanted == "on" and "to do" in " ".join(words):
        wanted = "due"
    if own and own != ["event"] and wanted not in ("saved", "birthdays", "expiring"):
        # A type with dates is asked about by a query, and one without by when its records were written.
        if (wanted == "due" or any(occurrences.has_dates(reader, name) for name in own)) and own != ["note"]:
            return None
        wanted = "saved"
        span = periods.span_in(words, today, "past") or span
    elif set(own) & set(CHAT):
        return None
    is_behind = lean == "past" or wanted == "saved"
    wanted = "happened" if wanted == "on" and is_behind else wanted
    first = span.first or (min(span.after or today, today + timedelta(days=1)) - _OPEN_END if is_behind else today)
    after = span.after or (today + timedelta(days=1) if is_behind and first <= today else first + _OPEN_END)
    return _Question(wanted, own, min(first, after), after, span.first is None)


def _type_named(word: str, types: list[str]) -> str | None:
    noun = singular(word)
    return next((name for name in types if noun == singular(name) or noun in TYPE_WORDS.get(name, ())), None) or (
        "event" if noun == "event" else None
    )


def _dated(reader: Reader, question: _Question, types: list[str], today: date, warnings: list[str]) -> Iterator[_Row]:
    wanted, own, first, after, is_open = question
    is_past = wanted == "happened" and not own
    chosen = own or (types if is_past else agenda.planned(types))
    found = occurrences.between(
        reader, date.min if is_open and wanted == "due" else first, after, chosen, once=wanted == "due"
    )
    warnings += found.warnings if wanted in ("on", "happened") else []
    kept = [one for one in found if _answers(one, wanted, today)]
    if wanted == "expiring":
        kept = sorted([*kept, *_ending_versions(reader, chosen, first, after, today)], key=lambda one: one.day)
    if not is_past:
        yield from (_occurrence(reader, one) for one in kept)
        return
    # Two occurrences of a series on one day are both listed, whereas a record is listed once.
    events = [one for one in kept if one.type == "event"]
    items = days.items_in(reader, first, after, (one for one in kept if one.type != "event"))
    seen = {(max(one.day, first), one.entity) for one in events}
    rows = [((max(one.day, first), one.at), _occurrence(reader, one)) for one in events]
    rows += [((one.day, one.at), _happening(reader, one)) for one in items if (one.day, one.entity) not in seen]
    yield from (row for _, row in sorted(rows, key=lambda pair: pair[0]))


def _ending_versions(
    reader: Reader, types: Collection[str], first: date, after: date, today: date
) -> Iterator[Occurrence]:
    """Yield the ends of the versions in force, whose successors have taken their place in the index of dates."""
    for entity in map(reader.entities.candidate, versions.about_to_change(reader, types, today)):
        for one in versions.of(reader, entity, today):
            key = next((key for key in sorted(one.keys) if meaning_of(key) == "ends"), None)
            if key and one.state == "in_force" and (day := one.until) and first <= day < after:
                at = midnight(reader, day)
                yield Occurrence(at, entity.n, entity.lens.type, key, True, day, day, False, False, False)


def _answers(one: Occurrence, wanted: Wanted, today: date) -> bool:
    """Tell whether an occurrence is of the kind asked for."""
    meaning = meaning_of(one.field)
    if wanted == "birthdays":
        return meaning == "yearly"
    if wanted == "due":
        return meaning == "ends" and not one.closed and (is_to_do(one.field) or one.day >= today)
    if wanted == "expiring":
        return meaning == "ends" and not one.closed and one.type not in ("task", "invoice", "event")
    return wanted == "happened" or not one.closed or (one.cancelled and one.type == "event")


def _occurrence(reader: Reader, one: Occurrence) -> _Row:
    rank = 3 if one.cancelled else 0 if one.type == "event" else 2 if one.type == "transaction" else 1
    only = _SHOWN.get("birthday" if meaning_of(one.field) == "yearly" else one.type)
    return _Row(rank, lambda: occurrence_line(reader, one, "falls in the period", only), not one.cancelled)


def _happening(reader: Reader, item: days.Item) -> _Row:
    if item.occurrence:
        return _occurrence(reader, item.occurrence)

    def said() -> lines.Line:
        entity = reader.entities.candidate(item.entity)
        text = f"{entity.lens.type} {lines.title(entity)} ({counted(item.messages, 'message')})"
        return lines.line(entity, str(item.day), "has messages of that day", text)

    return _Row(3, said) if item.messages else _written(reader, item.entity, item.at)


def _written(reader: Reader, number: int, at: int, rank: int = 1, since: int | None = None) -> _Row:
    """Return an entity dated by when it was written. With `since`, it has only the values that are no older."""

    def make() -> lines.Line:
        entity = reader.entities.candidate(number)
        stamps = {key: one.at for key, one in (entity.snapshot.origins | entity.snapshot.preserved_origins).items()}
        older = [key for key, said in stamps.items() if since is not None and said < since]
        piece = lines.entity_line(reader, entity, "was written down in the period", skip=older).piece
        day = lines.local_day(reader, at)
        remark = "changed" if older else f"of {piece.at}" * bool(lines.own_date(reader, entity) and piece.at != day)
        return lines.Line(piece.model_copy(update={"at": day, "text": piece.text + f" [{remark}]" * bool(remark)}))

    return _Row(rank, make)


def _saved(reader: Reader, question: _Question, types: list[str]) -> list[_Row]:
    """Return what was written or changed in a period, the latest first, and what came from files after the rest."""
    _, own, first, after, _ = question
    found = days.saved(reader, first, after, own or [name for name in types if name not in CHAT])
    since: int | None = midnight(reader, first)
    if own == ["note"]:  # A note that has a date is from that day, whenever it was imported.
        since = None
        found = {
            n: one for n, one in found.items() if not (one[1] and lines.own_date(reader, reader.entities.candidate(n)))
        }
    if "note" in (own or types):
        dated = occurrences.between(reader, first, after, ["note"])
        found |= {one.entity: (one.at, False) for one in dated if one.is_own}
    order = sorted(found, key=lambda number: (found[number][1], -found[number][0], -number))
    return [_written(reader, number, *found[number], since) for number in order]
