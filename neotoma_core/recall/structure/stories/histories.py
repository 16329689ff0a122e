"""Tells one entity's story in order: its changes, what is linked to it, and how it stands now."""

from collections.abc import Collection
from datetime import timedelta
from itertools import groupby

from neotoma_core.model.history import stamp_of
from neotoma_core.model.identity import marks_held
from neotoma_core.model.lineage import SOURCE_MESSAGE
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.snapshot import NOTHING
from neotoma_core.model.values.text import counted
from neotoma_core.recall import dated_lines
from neotoma_core.recall.asking import Section
from neotoma_core.recall.structure import closing, grammar, lines, referents, vocabulary
from neotoma_core.recall.structure.lines import Heading, Line
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.text.words import ASKING, CHAT, PARTIES, stems
from neotoma_core.store import AsOf, Past, Reader, Tracked, entity_queries, midnight, versions

MATTERS = ("project", "invoice")
_RECORDS = ("note", "decision", "agreement", "transaction")
_BESIDE = ("note", "preference")
_CHANGES = ("lost", "gained", "gone", "down", "dropped", "trend")
_FURTHEST = 4
_SMALL = 20
_NAMED = "named in the question"
_SAID = Heading("Said at the time", form="{}:")


def standing(question: Question, entity: Tracked, asked: list[str]) -> tuple[str, list[Line]]:
    """Return what some fields of an entity hold on the day asked about, and the lines that show it."""
    reader, day = question.reader, question.day or question.today
    if rows := dated_lines.version_lines(reader, entity, day, _NAMED):
        found = versions.of(reader, entity, day)
        names = [*asked, *sorted(dated_lines.differing(found))]
        told = [one for one in found if one.state == "in_force"] + [one for one in found if one.state == "coming"][:1]
        said = (f"{dated_lines.standing(one, day).capitalize()}: {_values(reader, one.entity, names)}." for one in told)
        return " ".join(said) if names else "", rows
    changes = [one for one in _changes(reader, entity, 1)[0] if any(d.name in asked for d in one.piece.details)]
    rows = [lines.entity_line(reader, entity, _NAMED), *(changes if len(changes) > 1 else [])]
    if day >= question.today:
        closed = closing.closed_on(reader, entity) if question.has({"when"}) and question.lean == "past" else None
        first = f"Recorded as {closed[0]} on {closed[1]}. " if closed else ""
        return (first + f"{_values(reader, entity, asked)}." * bool(asked)).strip(), rows
    as_of = AsOf(reader, midnight(reader, day + timedelta(days=1)) - 1, None)
    if not as_of.existing([entity.n]):
        return f"Nothing was recorded by {day}. Now: {_values(reader, entity, asked)}." * bool(asked), rows
    then = as_of.entity(entity.n)
    was, now = (one.snapshot.preserved | one.snapshot.fields for one in (then, entity))
    names = asked or (list(was) if was != now else [])
    return f"On {day}: {_values(reader, then, names)}." * bool(names), rows


def _values(reader: Reader, entity: Tracked, names: Collection[str]) -> str:
    fields, preserved = (
        {key: held[key] for key in held if key in (*names, "currency")} for held in entity.snapshot[:2]
    )
    preserved |= {key: value for key, value in lines.other_details(entity).items() if key in names}
    skip = [entity.lens.name_field or ""]
    details = [one for one in lines.facts(reader, entity, fields, preserved, skip) if one.name in names]
    return lines.in_a_row(details) or f"no {' or '.join(names)} is recorded"


def story(question: Question, entity: Tracked, wanted: set[str], budget: int, room: int) -> Section:
    """Return an entity's story, with the messages behind its changes as far as they fit in `room`."""
    reader = question.reader
    summary, in_force = standing(question, entity, [])
    summary = summary or _regular_payments(reader, entity)
    wanted = wanted - stems(entity.name)
    is_party = entity.lens.type in PARTIES
    is_narrow = bool(wanted) and (is_party or (not question.has(ASKING) and entity.lens.type not in MATTERS))
    beside = () if is_party else PARTIES
    distances = _around(reader, entity)
    order = list(entity_queries.in_time_order(reader, distances))
    places = {n: place for place, n in enumerate(order)}
    # The start of a chain is read even where the middle cannot be.
    read = sorted(order, key=lambda n: (distances[n], places[n] > 2, -places[n]))[: budget // (2 * lines.SHORTEST) + 1]
    changes, sources = _changes(reader, entity, 1)
    has_changed = bool(changes)
    for n in sorted(read, key=lambda n: places[n]):
        other = reader.entities.candidate(n)
        # The invoice that a note or a payment is about has the rest of the chain.
        if other.lens.type == "invoice" and entity.lens.type not in (*PARTIES, "invoice"):
            steps, said = _changes(reader, other, 2)
            if steps:
                changes, sources = changes + steps, sources + said
                continue
        same = [name for name, value in other.snapshot.fields.items() if value in (entity.id, [entity.id])]
        reason = f"linked to {entity.name}" + (f" through {distances[n]} links" if distances[n] > 1 else "")
        piece = lines.entity_line(reader, other, reason, skip=same).piece.model_copy(update={"kind": "link"})
        is_asked = bool(wanted & stems(piece.text[:2000]))
        is_beside = other.lens.type in beside or (other.lens.type in _BESIDE and stems(other.name) & stems(entity.name))
        # Whatever else someone has to do with says nothing to a question about one matter.
        if is_asked or not is_narrow or (distances[n] == 1 and is_beside):
            rank = 1 + distances[n] + (other.lens.type in (*PARTIES, "event")) / 2 - 1.6 * is_asked
            changes.append(Line(piece, rank))
    chain = sorted(changes, key=lambda one: (one.piece.at or "")[:10])
    ends = [place for place, one in enumerate(chain) if one.piece.kind == "change"]
    steps_only = [place for place, one in enumerate(chain) if one.rank < 2.5]
    for places_of, rank in ((steps_only, 0.7), (ends, 0.5)):
        for place in places_of[:1] + places_of[-1:]:
            chain[place] = chain[place]._replace(rank=rank)
    # Of equals, the later is kept.
    chain = [one._replace(rank=one.rank - place * 1e-6) for place, one in enumerate(chain)]
    now = lines.entity_line(reader, entity, _NAMED)
    if in_force[0].piece.text != now.piece.text:
        chain = [*in_force, *(one for one in chain if one.piece.kind != "change")]
    elif not has_changed and entity.lens.type not in (*MATTERS, *PARTIES):
        # A note or a payment that never changed is itself a step.
        chain = [now, *chain] if is_narrow else sorted([now, *chain], key=lambda one: (one.piece.at or "")[:10])
    else:
        at = lines.local_day(reader, entity_queries.last_change(reader, entity.n))
        details = lines.facts(reader, entity, *entity.snapshot[:2], skip=[entity.lens.name_field or ""])
        details += lines.links(reader, entity)[:_SMALL]
        body = lines.in_a_row(details)
        text = f"as it stands, {body or 'nothing more is recorded'}"
        current = lines.line(entity, at, _NAMED, text, body=body, details=details, is_current=True)
        chain = [*chain, current] if entity.lens.type in MATTERS else [current, *chain]
    head, how = Heading(f"{lines.title(entity)} ({entity.lens.type})", summary), ["history", entity.id]
    section = lines.fitted(head, chain, budget, how, len(order) - len(read))
    quoted = [
        lines.entity_line(reader, one, f"the source of a change to {entity.name}") for one in dict.fromkeys(sources)
    ]
    quoted.sort(key=lambda one: one.piece.at or "")
    if quoted and not section.notes and len(section.text) + 2 + lines.size(_SAID, quoted) <= room:
        return lines.joined([section, lines.fitted(_SAID, quoted, room, how)])
    return section


def _regular_payments(reader: Reader, party: Tracked) -> str:
    """Say what someone was paid and when that changed, if it is mostly the same amount."""
    ties = entity_queries.ties(reader, party.n, [PAYMENT]) if party.lens.type in PARTIES else []
    latest = list(entity_queries.in_time_order(reader, {tie.n for tie in ties[-_SMALL * 10 :]}))[-_SMALL * 2 :]
    payments = [reader.entities.candidate(n).snapshot.fields for n in latest]
    runs = [(amount, list(run)) for amount, run in groupby(payments, lambda fields: fields.get("amount"))]
    if not 0 < len(runs) <= min(_FURTHEST, len(payments) - 1):
        return ""
    said = (f"{amount} {counted(len(run), 'time')} from {run[0].get('date')}" for amount, run in runs)
    return f"Its latest payments: {', then '.join(said)}."


def series(question: Question, entity: Tracked, budget: int) -> Section | None:
    """Return the occurrences of one name in order, such as a meter's readings, if an entity is one of several."""
    reader, lens = question.reader, entity.lens
    if lens.schema and not lens.telling_dates:
        return None
    name = marks_held(entity.snapshot, lens).get(lens.by_name or "", [""])[0]
    numbers = sorted(reader.entities.holders(lens.type, lens.by_name or "", name))
    return _in_order(question, f"{lines.title(entity)} ({lens.type})", numbers, budget)


def log(question: Question, budget: int) -> Section | None:
    """Return a number's values in order, where the question names only its field: `how has my weight changed`."""
    words = [word for word in question.topic if not question.is_optional(word) and word not in _CHANGES]
    if not words or not question.has(grammar.SELF) or question.shown:
        return None
    for name in referents.things(question):
        lens = question.reader.catalog.lens(name)
        fields = set.intersection(*(set(vocabulary.fields_like(word, lens)) for word in words))
        for field in sorted(one.name for one in fields if one.type in ("integer", "decimal") and lens.happens_on):
            numbers = entity_queries.with_value(
                question.reader, name, field, entity_queries.some(question.reader, name)
            )
            if section := _in_order(question, f"{field} ({name})", sorted(numbers), budget * 2 // 3):
                section.strength = 1
                return section
    return None


def _in_order(question: Question, title: str, numbers: list[int], budget: int) -> Section | None:
    """Return the latest of some entities by their dates, if there are several."""
    reader, most = question.reader, budget // lines.SHORTEST + 2
    read = [one for one in map(reader.entities.candidate, numbers[-most:]) if not one.deleted]
    if len(read) < 2:
        return None
    rows = []
    for one in read:
        dated_by = next((field for field in one.lens.telling_dates if field in one.snapshot.fields), None)
        rows.append(lines.entity_line(reader, one, _NAMED, dated_by=dated_by))
    rows.sort(key=lambda row: row.piece.at or "")
    day = str(question.day or question.today)
    is_one = question.day or question.has({"what", "last", "latest", "now", "current"})
    latest = next((row for row in reversed(rows) if (row.piece.at or "")[:10] <= day), None)
    said = f"The last up to {day} is of {latest.piece.at}: {latest.piece.body}." if latest and is_one else ""
    rows = [row._replace(rank=-place - most * (row is latest)) for place, row in enumerate(rows)]  # The later are kept.
    unread = max(0, len(numbers) - most)
    return lines.fitted(Heading(title, said), rows, budget, ["search"], unread)


def _around(reader: Reader, start: Tracked) -> dict[int, int]:
    """Return the entities of one story with their distances, without straying into another through a person."""
    distances, frontier, parties = {start.n: 0}, [(start.n, start.lens.type)], []
    in_project = start.lens.type == "project"
    for distance in range(1, 2 if start.lens.type in PARTIES else _FURTHEST + 1):
        reached = []
        for n, kind in frontier[: _SMALL * 5]:
            ties = entity_queries.ties(reader, n)
            for tie in ties if n == start.n or len(ties) <= _SMALL else ():
                is_aside = tie.type in (*PARTIES, *MATTERS, start.lens.type) and tie.type not in _RECORDS
                is_own_matter = tie.type == "invoice" and start.lens.type not in MATTERS and kind in _RECORDS
                if tie.n in distances or tie.type in CHAT or (distance > 1 and is_aside and not is_own_matter):
                    continue
                distances[tie.n] = distance
                in_project |= tie.type == "project"
                if tie.type in PARTIES:
                    parties.append(tie.n)
                elif tie.type not in ("project", *({start.lens.type} & set(MATTERS))):
                    reached.append((tie.n, tie.type))
        frontier = reached
    if not in_project and start.lens.type not in PARTIES:
        # An agreement or a payment may name only the other party. It belongs here unless it has a matter of its own.
        for party in parties[:3]:
            ties = entity_queries.ties(reader, party)
            for tie in ties if len(ties) <= _SMALL else ():
                if tie.type in _RECORDS and not any(one.type in MATTERS for one in entity_queries.ties(reader, tie.n)):
                    distances.setdefault(tie.n, 3)
    del distances[start.n]
    return distances


def _changes(reader: Reader, entity: Tracked, rank: float) -> tuple[list[Line], list[Tracked]]:
    """Return a line for each observation that changed an entity, if more than one did, and the messages behind them."""
    found, sources = [], []
    subject = f"{entity.lens.type} {entity.name} " if rank > 1 else ""
    for turn in sorted(Past(reader.db).story(entity.id, entity.lens), key=lambda turn: stamp_of(turn.entry)):
        before, after = turn.before, turn.after
        names = [name for name in turn.changed if before is not NOTHING or name != entity.lens.name_field]
        fields = {name: after.fields.get(name) for name in names if name in after.fields or name in before.fields}
        preserved = {name: after.preserved[name] for name in names if name in after.preserved}
        if body := lines.in_a_row(details := lines.facts(reader, entity, fields, preserved)):
            verbs = {"correction": "corrected", "merge": "merged with a duplicate"}
            verb = "first recorded" if before is NOTHING else verbs.get(turn.entry.kind, "changed")
            at, field = lines.local_day(reader, turn.entry.at), "status" if "status" in names else names[0]
            text, reason = f"{subject}{verb}, {body}", f"a change to {entity.name}"
            one = lines.line(entity, at, reason, text, kind="change", field=field, body=body, details=details)
            found.append(one._replace(rank=rank))
            said = map(reader.entities.surviving, turn.entry.refs.get(SOURCE_MESSAGE, {}).values())
            sources += [message for message in said if message and not message.deleted]
    return found if len(found) > 1 else [], sources
