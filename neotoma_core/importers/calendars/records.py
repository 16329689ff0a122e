"""Turns a calendar file's components into rows: their identities, their people and their series."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import NamedTuple

from neotoma_core.importers.calendars.components import RECORDS, Component, Property, components
from neotoma_core.importers.calendars.fields import Entry, moment_text
from neotoma_core.importers.calendars.zones import Zones
from neotoma_core.importers.one_type import is_plain_id
from neotoma_core.importers.reading import LocalId, Row, Unread, Upload
from neotoma_core.model.values.recurrence import OCCURRENCE_SEPARATOR, read_series
from neotoma_core.model.values.text import Json, canonical, quoted
from neotoma_core.model.values.times import Unreadable
from neotoma_core.model.values.types import READERS

_MAX_WARNINGS = 200


class _Seen(NamedTuple):
    """What later components need to know about one with the same UID."""

    title: str | None
    start: date | None
    sequence: int
    observed_at: datetime | None


def _hashed(*parts: Json) -> str:
    return hashlib.sha256(canonical(parts).encode()).hexdigest()[:24]


def _person(one: Property) -> dict[str, str]:
    """Return the name and the email of a participant, and nothing for a room or a shared calendar."""
    is_thing = one.parameters.get("CUTYPE", "").upper() in ("ROOM", "RESOURCE")
    if is_thing or one.raw.lower().strip().endswith("calendar.google.com"):
        return {}
    name, person = one.parameters.get("CN", "").replace("\\", "").strip(" \"'"), {}
    for address in (name, one.parameters.get("EMAIL", ""), one.text):
        with suppress(Unreadable):
            person["email"] = READERS["email"](address, UTC)
    return person | ({"name": name} if name and "@" not in name else {})


class CalendarRows:
    """The rows of one file."""

    def __init__(self, upload: Upload) -> None:
        self._text, self._warnings = upload.text, upload.warnings
        self._options, self._catalog = upload.options, upload.catalog
        definitions = [one for one in components(upload.text) if one.kind == "VTIMEZONE"]
        self._zones = Zones(definitions, upload.options.zone, upload.warnings)
        self._seen: dict[str, _Seen] = {}
        self._people: set[tuple[str, ...]] = set()

    def __iter__(self) -> Iterator[Row | Unread]:
        edited = []
        for component in components(self._text):
            if component.kind not in RECORDS:
                if component.kind != "VTIMEZONE":
                    yield Unread(component.place, "it is no event, to-do or journal entry.", is_meant=True)
            elif "RECURRENCE-ID" in component.lines:  # It refers to its series, which has to be written first.
                edited.append(component)
            else:
                yield from self._tried(component)
        for component in edited:
            yield from self._tried(component)

    def _tried(self, component: Component) -> list[Row | Unread]:
        try:
            if not component.is_whole:
                raise Unreadable(f"it is cut off before END:{component.kind}")
            return self._rows(component)
        except (Unreadable, OverflowError) as reason:
            return [Unread(component.place, f"{reason}. Mend it, and import the file again.")]

    def _rows(self, component: Component) -> list[Row | Unread]:
        entry, entity_type = Entry(component, self._zones, self._options.zone), RECORDS[component.kind]
        fields, sequence = entry.fields(), component.text("SEQUENCE")
        if not (fields["title"] or entry.start or fields.get("due_date") or component.text("UID")):
            raise Unreadable("it has neither a title nor a date")
        number = int(sequence) if sequence.isdecimal() and len(sequence) < 12 else 0
        this = _Seen(fields["title"], entry.start, number, entry.observed_at())
        key = self._key(component, entry, fields)
        if other := self._seen.get(key):
            if other.sequence > this.sequence:
                return [Unread(component.place, "the file has a later revision of it.", is_meant=True)]
            if other[2:] == this[2:] and other[:2] != this[:2]:  # Some feeds give every event the same UID.
                key += f":{_hashed(this.title, this.start and moment_text(this.start))}"
        self._seen[key] = this
        stamp = {"observed_at": moment_text(this.observed_at)} if this.observed_at else {}
        method = component.inherited("METHOD").upper()
        people: list[Row | Unread] = []
        if entity_type == "event":
            self._check_rule(component, entry, fields)
            fields["organizer"] = next(iter(self._refs(component, "ORGANIZER", stamp, people)), None)
            attendees = self._refs(component, "ATTENDEE", stamp, people)
            fields["attendees"] = attendees if attendees and method != "REPLY" else None
        # An answer or a cancellation repeats only part of its event, so what it leaves out has not been dropped.
        is_partial = method in ("REPLY", "CANCEL", "COUNTER", "REFRESH")
        fields["title"] = fields["title"] or (None if is_partial else f"Untitled {entity_type}")
        lens = self._catalog.lens(entity_type)
        record = {k: v for k, v in fields.items() if v is not None or (not is_partial and k in lens.fields)}
        for doubt in entry.doubts[: max(_MAX_WARNINGS - len(self._warnings), 0)]:
            self._warnings.append(f"{quoted(fields['title'] or key)}, {component.place.label}: {doubt}.")
        typed = {name: text for name, text in entry.typed.items() if record.get(name)}
        uid = component.text("UID")
        local = LocalId(f"ical:{uid}", number > 0 or is_partial) if uid and is_plain_id(uid) else None
        record = {"entity_type": entity_type, "external_id": key, **record, **stamp}
        return [*people, Row(record, component.place, typed, id_hint=local)]

    def _key(self, component: Component, entry: Entry, fields: dict[str, Json]) -> str:
        """Return the `external_id`, and give an edited occurrence what ties it to its series."""
        uid = component.text("UID")
        if not uid:
            told_by = ("title", "start", "date", "due_date", "location")
            uid = _hashed(component.kind, *map(fields.get, told_by))
        elif uid.isdecimal() and len(uid) < 8:  # A counter, which another calendar may use too.
            uid += f"@{_hashed(component.inherited('PRODID'), component.inherited('X-WR-CALNAME'))}"
        key = f"ical:{uid}"
        if entry.replaces is None:
            return key
        series, replaces = self._seen.get(key), entry.replaces
        # Outlook names a day of an all-day series by its midnight.
        is_all_day = not isinstance(series.start, datetime) if series else entry.is_all_day
        original = moment_text(replaces.date() if is_all_day and isinstance(replaces, datetime) else replaces)
        if series:
            fields["title"] = component.text("SUMMARY") or series.title
        if component.kind == "VEVENT":
            fields |= {"original_start": original} | ({"series": key} if series else {})
        return f"{key}{OCCURRENCE_SEPARATOR}{original}"

    def _check_rule(self, component: Component, entry: Entry, fields: dict[str, Json]) -> None:
        if (replaced := component.first("RECURRENCE-ID")) and "RANGE" in replaced.parameters:
            entry.doubts.append("its edit is meant for later occurrences too, but is shown on this one only")
        if not (fields["recurrence"] and entry.start):
            return
        if "recurrence" not in self._catalog.lens("event").fields:
            entry.doubts.append("it will repeat on the timeline once the type event has the field recurrence")
        try:
            read_series(fields["recurrence"], entry.start, UTC)
        except Unreadable as reason:
            entry.doubts.append(f"it is shown only at its start, since {reason}")

    def _refs(self, component: Component, name: str, stamp: dict[str, str], rows: list[Row | Unread]) -> list[str]:
        """Return the people of a property as refs, and add a contact for each that is new to the file."""
        people = list(filter(None, map(_person, component.every(name))))
        for person in people:
            if len(person) == 2 and tuple(person.values()) not in self._people:
                self._people.add(tuple(person.values()))
                rows.append(Row({"entity_type": "contact", **person, **stamp}, component.place, {}, is_extra=True))
        return list(dict.fromkeys(person.get("email") or person["name"] for person in people))
