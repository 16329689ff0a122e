"""Says which members of a set were read in another version than their latest, or hold on another day."""

from collections.abc import Iterator
from datetime import date

from neotoma_core.model.values.text import counted
from neotoma_core.recall.structure import lines
from neotoma_core.recall.structure.sets.query import SetQuery
from neotoma_core.results import Notice
from neotoma_core.store import Reader, Selection, Tracked, versions

_MOST_READ, _MOST_NAMED = 50, 3


def is_out(reader: Reader, entity: Tracked, day: date) -> bool:
    """Tell whether an entity's values hold for some period, and none of them on a day."""
    states = {one.state for one in versions.of(reader, entity, day)}
    return bool(states) and "in_force" not in states


def notices(reader: Reader, query: SetQuery, members: Selection) -> Iterator[Notice]:
    """Name the versions that a figure leaves out, and count the members that it has though they are not in force."""
    if not (day := query.in_force_on):
        return
    shown = {*query.mentioned, *(one.field for one in query.where), query.measure.name if query.measure else ""}
    named = query.select(reader, []).numbers
    said = []
    for one in (one for one in query.versions if one.n in named):
        for version in [each for each in versions.of(reader, one, day) if each.state == "coming"][:1]:
            fields = version.entity.snapshot.fields
            changed = {key: fields[key] for key in shown & fields.keys() if fields[key] != one.snapshot.fields.get(key)}
            if values := lines.in_a_row(lines.facts(reader, one, changed, {})):
                said.append(f"From {version.since}, {lines.title(one)} has {values}.")
    if said:
        cause = " ".join([f"Values are those in force on {day}.", *said[:_MOST_NAMED]])
        yield Notice(code="not_counted", cause=cause, details={"why": "not_in_force", "count": len(said)})
    is_read = query.operation in ("sum", "average") and len(members.numbers) <= _MOST_READ
    if is_read and (count := sum(is_out(reader, reader.entities.candidate(n), day) for n in members.numbers)):
        cause = f"Counted, though not in force on {day}: {counted(count, 'record')}."
        yield Notice(code="not_in_force", cause=cause, details={"count": count})
