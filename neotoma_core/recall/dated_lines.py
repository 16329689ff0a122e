"""Lines that say when something is on, and which of its versions holds."""

from collections.abc import Collection
from datetime import date

from neotoma_core.model.values.text import same
from neotoma_core.recall.agenda import kind_of, local_time
from neotoma_core.recall.structure import lines
from neotoma_core.recall.structure.lines import Line
from neotoma_core.recall.text.quoting import flat
from neotoma_core.store import Occurrence, Reader, Tracked, Version, versions

_OF_A_SERIES = ("start", "end", "recurrence", "time_zone", "series", "original_start")
_ORDER = ("in_force", "coming", "past")


def occurrence_line(reader: Reader, one: Occurrence, reason: str, only: Collection[str] | None = None) -> Line:
    """Return an entity as a line that is dated by one of its occurrences, and says what falls then."""
    entity = reader.entities.candidate(one.entity)
    fields = entity.snapshot.fields
    skip = {one.field, *(_OF_A_SERIES if one.type == "event" else ())}
    if not one.is_own:  # A version that starts or ends on the day is the one to show.
        edges = (version for version in versions.of(reader, entity, one.day) if version.state == "in_force")
        entity = next((version.entity for version in edges), entity)
    piece = lines.entity_line(reader, entity, reason, skip=skip, only=only).piece
    remarks = {
        "cancelled": one.cancelled and "status" not in {detail.name for detail in piece.details},
        one.field: not one.is_own or (kind_of(one) == "date" and one.field != "date"),
        f"until {one.last_day}": one.last_day > one.day,
        "repeats": one.type == "event" and "recurrence" in fields,
    }
    said = ", ".join(remark for remark, holds in remarks.items() if holds)
    at = " ".join(filter(None, [str(one.day), local_time(reader, one)]))
    changed = {"at": at, "field": one.field, "text": piece.text + f" [{flat(said)}]" * bool(said)}
    return Line(piece.model_copy(update=changed))


def version_lines(reader: Reader, entity: Tracked, day: date, reason: str) -> list[Line]:
    """Return the version in force on a day, then those to come, then earlier ones. One that simply holds needs none."""
    found = versions.of(reader, entity, day)
    if [one.state for one in found] == ["in_force"]:
        return []
    rows = []
    for one in sorted(found, key=lambda one: _ORDER.index(one.state)):
        piece = lines.entity_line(reader, one.entity, reason).piece
        changed = {
            "at": str(one.since or piece.at),
            "text": f"{piece.text} [{standing(one, day)}]",
            "is_current": one.state == "in_force",
        }
        rows.append(Line(piece.model_copy(update=changed), _ORDER.index(one.state)))
    return rows


def standing(one: Version, day: date) -> str:
    """Say whether a version holds on a day."""
    if one.state == "in_force":
        return f"in force on {day}" + f", until {one.until}" * bool(one.until)
    return f"not in force until {one.since}" if one.state == "coming" else f"ended {one.until}"


def differing(found: list[Version]) -> set[str]:
    """Return the keys, apart from those of the period, whose values are not the same in all versions."""
    values = [one.entity.snapshot.preserved | one.entity.snapshot.fields for one in found]
    return {key for own in values[1:] for key in own if not same(own[key], values[0].get(key))} - found[0].keys
