"""Entities as dated lines, and as many whole lines as a budget holds."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from neotoma_core.model.schema.bookkeeping import OTHER_DETAILS, is_bookkeeping
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, as_text, clip
from neotoma_core.model.values.times import Unreadable, from_micros, read_moment
from neotoma_core.model.values.types import elements
from neotoma_core.recall.asking import Section
from neotoma_core.recall.text import quoting
from neotoma_core.recall.text.quoting import flat
from neotoma_core.results import Detail, Notice, Piece
from neotoma_core.store import Reader, Tracked, entity_queries

SHORTEST = 16
"""No line is shorter, which bounds how many entities a budget can show."""
OWN_DATES = ("date", "start", "sent_at")
_RULE, _INTERVAL = re.compile(r"RRULE:.*?FREQ=(\w+)"), re.compile(r"INTERVAL=(\d+)")


class Line(NamedTuple):
    """A piece of evidence. Where not all lines fit, those of the lowest `rank` are kept."""

    piece: Piece
    rank: float = 0


class Heading(NamedTuple):
    """A section's title, and the line under it."""

    title: str
    summary: str = ""
    form: str = "## {}"

    def __str__(self) -> str:
        return f"{self.form.format(flat(self.title))}\n{flat(self.summary)}".rstrip("\n")


def local_day(reader: Reader, micros: int) -> str:
    """Return the reader's day at a time."""
    return from_micros(micros).astimezone(reader.zone).date().isoformat()


def shown(reader: Reader, entity: Tracked, name: str, value: Json) -> str:
    """Return a field's value with names for ids, and in local time."""
    field, parts = entity.lens.fields[name], elements(value)
    if field.type == "ref":
        targets = filter(None, map(reader.entities.surviving, parts))
        parts = [target.name + " (deleted)" * target.deleted for target in targets]
    elif field.type == "datetime":
        parts = [
            part if len(part) == 10 else datetime.fromisoformat(part).astimezone(reader.zone).isoformat(" ")[:16]
            for part in parts
        ]
    return flat(", ".join(map(as_text, parts)))


def is_own_date(lens: Lens, name: str) -> bool:
    """Tell whether a field says when its entity took place."""
    return name in (*OWN_DATES, *lens.telling_dates)


def other_details(entity: Tracked) -> dict[str, str]:
    """Return the columns that an import had no field for, apart from those that only repeat a part of another."""
    fields = entity.snapshot.fields
    pairs = (line.partition(": ")[::2] for line in as_text(fields.get(OTHER_DETAILS, "")).splitlines())
    known = f"{entity.name} {fields.get('address', '')}"
    return {key: value for key, value in pairs if value and value not in known and not is_bookkeeping(key)}


def own_date(reader: Reader, entity: Tracked) -> tuple[str, str] | None:
    """Return the field that says when an entity took place, and its value in local time."""
    fields, preserved = entity.snapshot[:2]
    for name in (*OWN_DATES, *entity.lens.telling_dates):
        if name in fields and entity.lens.fields[name] in entity.lens.dated and not entity.lens.fields[name].list:
            return name, shown(reader, entity, name, fields[name])
        if type(preserved.get(name)) is str:
            try:
                moment = read_moment(preserved[name])
            except Unreadable:
                continue
            return name, date(moment.year, moment.month, moment.day).isoformat()
    return None


def facts(
    reader: Reader, entity: Tracked, fields: dict[str, Json], preserved: dict[str, Json], skip: Collection[str] = ()
) -> list[Detail]:
    """Return some of an entity's values as they are printed."""
    said = {
        name: "cleared" if fields[name] is None else shown(reader, entity, name, fields[name])
        for name in entity.lens.fields
        if name in fields
    }
    if rule := _RULE.search(said.get("recurrence", "")):
        said["recurrence"] = rule[1].lower() + "".join(f", every {n}" for n in _INTERVAL.findall(said["recurrence"]))
    if "amount" in said and "currency" in said and "amount" not in skip:
        said["amount"] += " " + said.pop("currency")
    details = [Detail(kind="field", name=name, text=text) for name, text in said.items()]
    for name, value in sorted(preserved.items()):
        details.append(Detail(kind="preserved", name=name, text=flat(", ".join(map(as_text, elements(value))))))
    return [one for one in details if one.text and one.name not in skip and not is_bookkeeping(one.name)]


def links(reader: Reader, entity: Tracked) -> list[Detail]:
    """Return the links from an entity that are no ref fields."""
    ends = ((relation, reader.entities.candidate(n)) for relation, n in entity_queries.free_links(reader, entity.n))
    return [Detail(kind="link", name=relation, text=other.name, entity_id=other.id) for relation, other in ends]


def in_a_row(details: list[Detail]) -> str:
    """Return details as `status: done; outcome: Sent`."""
    return "; ".join(f"{flat(one.name)}: {one.text}" for one in details)


def title(entity: Tracked) -> str:
    """Return an entity's whole name."""
    return flat(as_text(entity.snapshot.fields.get(entity.lens.name_field or "", entity.name)))


def line(entity: Tracked, at: str, reason: str, text: str, **parts: Any) -> Line:
    """Return a dated line about an entity, with any other parts of its piece."""
    about = {"kind": "entity", "entity_id": entity.id, "entity_type": entity.lens.type, "name": title(entity)}
    return Line(Piece(text=text, at=at, reason=reason, **about | parts))


def entity_line(
    reader: Reader,
    entity: Tracked,
    reason: str,
    *,
    only: Collection[str] | None = None,
    skip: Collection[str] = (),
    typed: bool = True,
    dated_by: str | None = None,
) -> Line:
    """Return an entity as it is now, dated by its date field or else by its last change; a message by its first."""
    fields, preserved = entity.snapshot[:2]
    dated = (dated_by, shown(reader, entity, dated_by, fields[dated_by])) if dated_by and dated_by in fields else None
    changed = entity_queries.first_change if entity.lens.type == "message" else entity_queries.last_change
    field, at = dated or own_date(reader, entity) or ("", local_day(reader, changed(reader, entity.n)))
    if entity.lens.type == "message":
        speaker = fields.get("speaker") or shown(reader, entity, "sent_by", fields.get("sent_by")) or "Someone"
        speaker, body = flat(speaker), as_text(fields.get("text", ""))
        subject = f"[{flat(as_text(fields['subject']))}] " if "subject" in fields else ""
        text = f"{quoting.speaker(speaker)}: {subject}{body}"
        return line(entity, at, reason, text, kind="message", field="text", speaker=speaker, body=body)
    if dated_by and not dated:
        at = f"(no {dated_by})"
    hidden = {*skip, field, *(name for name in ("name", "title") if preserved.get(name) == entity.name)}
    hidden |= {entity.lens.name_field or ""} & set(fields)
    if only is not None:
        hidden |= {*fields, *preserved} - set(only)
    details = facts(reader, entity, fields, preserved, hidden) + (links(reader, entity) if only is None else [])
    body = in_a_row(details)
    named = f"{entity.lens.type} {title(entity)}" if typed else quoting.title(title(entity))
    text = named + (f" ({body})" if body else "")
    return line(entity, at, reason, text, body=body, details=details)


def written(one: Line) -> str:
    """Return a line as it stands in the text."""
    return quoting.continued(f"- {one.piece.at} {one.piece.text}")


def size(head: Heading, lines: Iterable[Line]) -> int:
    """Return the characters that a heading and all its lines take."""
    return len(str(head)) + sum(len(written(one)) + 1 for one in lines)


def fitted(heading: Heading, lines: Sequence[Line], budget: int, command: list[str], unread: int = 0) -> Section:
    """Return a heading and the whole lines that fit. Count the rest, `unread` ones too, which `command` lists."""
    head, total = str(heading), len(lines) + unread
    for one in lines:
        one.piece.section = heading.title
    if not unread and size(heading, lines) <= budget:
        return Section("\n".join([head, *map(written, lines)]), [one.piece for one in lines])
    before, after = "this query with " * (command == ["find"]), " and `related`" * (command[0] == "history")
    advice = f"Raise the budget, or use {before}`neotoma {' '.join(command)}`{after}."
    # Under a small budget, evidence is worth more than advice.
    ending = advice if len(advice) * 4 < budget else "Raise the budget."
    notice = Notice(code="left_out", cause=f"{total:,} of {total:,} left out.", fix=advice, details={"see": command[0]})
    room, kept = budget - len(f"{head}\n{notice.cause} {ending}"), list[int]()
    if room < 0:
        short = f"{notice.cause} Raise the budget."
        notice.cause = f"{clip(str(heading._replace(form='{}')), 200)}: {notice.cause}"
        # Without its heading the line says little, and is worth its room only in place of a set.
        is_said = total and len(short) <= budget and command[0] in ("find", "timeline")
        return Section(short if is_said else "", notes=[notice])
    for place in sorted(range(len(lines)), key=lambda place: lines[place].rank):
        if (length := len(written(lines[place])) + 1) <= room:
            room -= length
            kept.append(place)
    chosen, notice.cause = [lines[place] for place in sorted(kept)], f"{total - len(kept):,} of {total:,} left out."
    text = "\n".join([head, *map(written, chosen), f"{notice.cause} {ending}"])
    return Section(text, [one.piece for one in chosen], notes=[notice])


def joined(sections: Iterable[Section]) -> Section:
    """Return sections as one, with a blank line between them."""
    parts = list(sections)
    text = "\n\n".join(part.text for part in parts if part.text)
    pieces, notes = [p for part in parts for p in part.pieces], [n for part in parts for n in part.notes]
    return Section(text, pieces, notes=notes, of_parts=[query for part in parts for query in part.queries])
