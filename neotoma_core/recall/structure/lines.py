"""Entities as dated lines, and as many whole lines as a budget holds."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from typing import Literal, NamedTuple

from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, as_text, clip
from neotoma_core.model.values.times import Unreadable, from_micros, read_moment
from neotoma_core.model.values.types import elements
from neotoma_core.recall.asking import Section
from neotoma_core.results import Piece
from neotoma_core.store import Reader, Tracked, entity_queries

SHORTEST = 16
"""No line is shorter, which bounds how many entities a budget can show."""
OWN_DATES = ("date", "start", "sent_at")


class Line(NamedTuple):
    """A piece of evidence. Where not all lines fit, those of the lowest `rank` are kept."""

    piece: Piece
    rank: float = 0


def flat(text: str) -> str:
    """Return text on one line."""
    return " ".join(text.split())


def local_day(reader: Reader, micros: int) -> str:
    """Return the reader's day at a time."""
    return from_micros(micros).astimezone(reader.zone).date().isoformat()


def shown(reader: Reader, entity: Tracked, name: str, value: Json) -> str:
    """Return a field's value with names for ids, and in local time."""
    field, parts = entity.lens.fields[name], elements(value)
    if field.type == "ref":
        targets = filter(None, map(reader.entities.surviving, parts))
        parts = [target.name for target in targets if not target.deleted]
    elif field.type == "datetime":
        parts = [
            part if len(part) == 10 else datetime.fromisoformat(part).astimezone(reader.zone).isoformat(" ")[:16]
            for part in parts
        ]
    return flat(", ".join(map(as_text, parts)))


def own_date(reader: Reader, entity: Tracked) -> tuple[str, str] | None:
    """Return the field that says when an entity took place, and its value in local time."""
    fields, preserved = entity.snapshot[:2]
    for name in OWN_DATES:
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
) -> str:
    """Return some of an entity's values as `status: done; outcome: Sent`."""
    said = {
        name: "cleared" if fields[name] is None else shown(reader, entity, name, fields[name])
        for name in entity.lens.fields
        if name in fields and name != EXTERNAL_ID
    }
    if "amount" in said and "currency" in said and "amount" not in skip:
        said["amount"] += " " + said.pop("currency")
    strays = [(flat(name), flat(", ".join(map(as_text, elements(value))))) for name, value in sorted(preserved.items())]
    return "; ".join(f"{name}: {text}" for name, text in (*said.items(), *strays) if text and name not in skip)


def title(entity: Tracked) -> str:
    """Return an entity's whole name."""
    return flat(as_text(entity.snapshot.fields.get(entity.lens.name_field or "", entity.name)))


def line(
    entity: Tracked,
    at: str,
    text: str,
    reason: str,
    kind: Literal["entity", "change", "link", "message"] = "entity",
    field: str | None = None,
) -> Line:
    """Return a dated line about an entity."""
    return Line(Piece(kind=kind, entity_id=entity.id, field=field, text=text, at=at, reason=reason))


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
    """Return an entity as it is now, under its own date or else that of its last change."""
    fields, preserved = entity.snapshot[:2]
    dated = (dated_by, shown(reader, entity, dated_by, fields[dated_by])) if dated_by and dated_by in fields else None
    field, at = (
        dated or own_date(reader, entity) or ("", local_day(reader, entity_queries.last_change(reader, entity.n)))
    )
    if entity.lens.type == "message":
        speaker = fields.get("speaker") or shown(reader, entity, "sent_by", fields.get("sent_by")) or "Someone"
        return line(entity, at, f"{flat(speaker)}: {fields.get('text', '')}", reason, "message", "text")
    if dated_by and not dated:
        at = f"(no {dated_by})"
    hidden = {*skip, field, *(name for name in ("name", "title") if preserved.get(name) == entity.name)}
    hidden |= {entity.lens.name_field or ""} & set(fields)
    if only is not None:
        hidden |= {*fields, *preserved} - set(only)
    parts = [facts(reader, entity, fields, preserved, hidden)]
    if only is None:
        links = entity_queries.free_links(reader, entity.n)
        parts += [f"{relation}: {reader.entities.candidate(n).name}" for relation, n in links]
    details = "; ".join(filter(None, parts))
    text = f"{entity.lens.type} " * typed + title(entity) + (f" ({details})" if details else "")
    return line(entity, at, text, reason)


def written(one: Line) -> str:
    """Return a line as it stands in the text."""
    return f"- {one.piece.at} {one.piece.text}"


def size(head: str, lines: Iterable[Line]) -> int:
    """Return the characters that a heading and all its lines take."""
    return len(head) + sum(len(written(one)) + 1 for one in lines)


def fitted(head: str, lines: Sequence[Line], budget: int, how: str, unread: int = 0) -> Section:
    """Return a heading and the whole lines that fit, saying how many, `unread` ones too, are left out."""
    if not unread and size(head, lines) <= budget:
        return Section("\n".join([head, *map(written, lines)]), [one.piece for one in lines])
    total = len(lines) + unread
    advice = f"Raise the budget, or use {how}."
    # Under a small budget, evidence is worth more than advice.
    ending = f"{{:,}} of {total:,} left out. ", advice if len(advice) * 4 < budget else "Raise the budget."
    room, kept = budget - len(head) - 1 - len(ending[0].format(total) + ending[1]), list[int]()
    if room < 0:
        short = ending[0].format(total) + "Raise the budget."
        note = f"{clip(head.lstrip('# '), 200)}: {ending[0].format(total)}{advice}"
        return Section(short if total and len(short) <= budget else "", notes=[note])
    for place in sorted(range(len(lines)), key=lambda place: lines[place].rank):
        if (length := len(written(lines[place])) + 1) <= room:
            room -= length
            kept.append(place)
    chosen, left_out = [lines[place] for place in sorted(kept)], ending[0].format(total - len(kept))
    text = "\n".join([head, *map(written, chosen), left_out + ending[1]])
    return Section(text, [one.piece for one in chosen], notes=[left_out + advice])


def joined(sections: Iterable[Section]) -> Section:
    """Return sections as one, with a blank line between them."""
    parts = list(sections)
    text = "\n\n".join(part.text for part in parts if part.text)
    return Section(text, [p for part in parts for p in part.pieces], notes=[n for part in parts for n in part.notes])
