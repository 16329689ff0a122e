"""The fields of an event, a task or a note, from one component."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo

from icalendar import vDuration

from neotoma_core.importers.calendars.components import Component, Property
from neotoma_core.importers.calendars.zones import Zones
from neotoma_core.importers.html_text import html_text
from neotoma_core.model.values.recurrence import day_meant
from neotoma_core.model.values.repeat_rules import read_stamp
from neotoma_core.model.values.text import Json, clip, quoted
from neotoma_core.model.values.times import Unreadable, instant_text

_TASK_STATUS = {"NEEDS-ACTION": "open", "IN-PROCESS": "in_progress", "COMPLETED": "done"}
_PRIORITY = dict.fromkeys("1234", "high") | {"5": "medium"} | dict.fromkeys("6789", "low")
_MARKUP = re.compile(r"(?i)<br ?/?>|</(?:a|b|i|u|p|em|strong|div|span|ul|ol|li|html|html-blob)>")
_LINK = re.compile(r"""(?is)<a\s[^<>]*?href=["'](https?://[^"'<>]+)["'][^<>]*>([^<]*)""")
_BRACKETED = re.compile(r"<(?=https?://|[^\s<>@]+@)")
_duration: Callable[[str], timedelta] = vDuration.from_ical


def moment_text(moment: date) -> str:
    """Return a date or an instant as a field holds it."""
    return instant_text(moment.astimezone(UTC)) if isinstance(moment, datetime) else moment.isoformat()


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _without_markup(text: str) -> str:
    """Return a description that Google wrote in HTML as text, with its links. Its line breaks count too."""
    if not _MARKUP.search(text):
        return text
    text = _LINK.sub(lambda link: link[2] if link[1] in link[2] else f"{link[2]} ({link[1]})", text)
    try:
        return html_text(_BRACKETED.sub("&lt;", text).replace("\n", "<br>"))
    except RecursionError:
        raise Unreadable("its description nests HTML too deeply") from None


class Entry:
    """Reads one component. `typed` gathers the times as written, and `doubts` what had to be left out."""

    def __init__(self, component: Component, zones: Zones, owners: tzinfo) -> None:
        self._component, self._zones = component, zones
        self._home = zones.usual(component) or owners
        self.typed: dict[str, str] = {}
        self.doubts: list[str] = []
        self.replaces = self._moment("RECURRENCE-ID")
        self.start = self._moment("DTSTART", "date" if component.kind == "VJOURNAL" else "start") or self.replaces
        self.is_all_day = not isinstance(self.start, datetime)
        if isinstance(self.start, datetime) and component.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE":
            self.start, self.is_all_day = day_meant(self.start, self._home), True

    def _read(self, text: str, one: Property) -> date:
        moment = read_stamp(text)
        if not isinstance(moment, datetime) or one.parameters.get("VALUE", "").upper() == "DATE":
            return _day(moment)
        return self._zones.localised(moment, one.parameters.get("TZID", ""), self._component)

    def _moment(self, name: str, field: str = "") -> date | None:
        if not (one := self._component.first(name)):
            return None
        try:
            moment = self._read(one.raw, one)
        except Unreadable as reason:
            raise Unreadable(f"its {name} cannot be read: {reason}") from None
        if field:
            self.typed[field] = f"{one.raw} {one.parameters.get('TZID', '')}".strip()
        return moment

    def _end(self, name: str, field: str) -> date | None:
        """Return the end as the file means it, by time or by duration. A bad end does not cost the record."""
        duration = self._component.text("DURATION").upper()
        try:
            if (end := self._moment(name, field)) or not (duration and self.start):
                return end
            self.typed[field] = duration
            # Days follow the clock across a change to summer time, and hours do not.
            days = duration.partition("T")[0]
            whole = _duration(days) if days[-1:] in ("D", "W") else timedelta()
            end, rest = self.start + whole, _duration(duration) - whole
            return (end.astimezone(UTC) + rest).astimezone(end.tzinfo) if isinstance(end, datetime) else end + rest
        except (ValueError, OverflowError):
            self.doubts.append(f"its {name} or DURATION cannot be read, and was left out")
            self.typed.pop(field, None)
            return None

    def _event_end(self) -> str | None:
        start, end = self.start, self._end("DTEND", "end")
        if start is None or end is None:
            return None
        if not isinstance(start, datetime):
            last = day_meant(end, self._home).toordinal() - 1
            return date.fromordinal(last).isoformat() if last > start.toordinal() else None
        if end < start if isinstance(end, datetime) else end < start.date():
            self.doubts.append("it ends before it starts, so its end was left out")
            return None
        return moment_text(end)

    def _recurrence(self) -> str | None:
        """Return the rules as written, and the dates in UTC, which needs no definition of a zone."""
        every = self._component.every
        lines = [f"{name}:{one.raw.strip()}" for name in ("RRULE", "EXRULE") for one in every(name)]
        if self.replaces or not (lines or every("RDATE")):
            return None
        for name in ("RDATE", "EXDATE"):
            values = set()
            for one in every(name):
                for value in filter(str.strip, one.raw.split(",")):
                    try:
                        moment = self._read(value.partition("/")[0], one)
                    except Unreadable:
                        self.doubts.append(f"its {name} {quoted(value)} cannot be read, and was left out")
                        continue
                    moment = day_meant(moment, self._home) if self.is_all_day else moment
                    values.add(re.sub("[-:]", "", moment_text(moment)))
            lines += [f"{name}:{','.join(sorted(values))}"] if values else []
        return "\n".join(lines) or None

    def observed_at(self) -> datetime | None:
        """Return when the component was last revised, or else written."""
        for name in ("LAST-MODIFIED", "DTSTAMP"):
            with suppress(Unreadable):
                moment = self._moment(name)
                if moment and not isinstance(moment, datetime):
                    moment = datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
                if isinstance(moment, datetime) and moment.year > 1970:
                    return moment
        return None

    def fields(self) -> dict[str, Json]:
        """Return the fields, with None for each that the component could have given and does not."""
        component = self._component
        described = "\n\n".join(one.text.strip() for one in component.every("DESCRIPTION")).strip()
        text = _without_markup(described) or None
        status = "CANCELLED" if component.inherited("METHOD").upper() == "CANCEL" else component.text("STATUS").upper()
        fields: dict[str, Json] = {"title": component.text("SUMMARY") or (text and clip(text.splitlines()[0], 80))}
        if component.kind == "VEVENT":
            rule = self._recurrence()
            zone = self.start.tzinfo if isinstance(self.start, datetime) else self._home
            return fields | {
                "start": self.start and moment_text(self.start),
                "end": self._event_end(),
                "status": status.lower() or None,
                "location": component.text("LOCATION") or None,
                "notes": text,
                "recurrence": rule,
                "time_zone": str(zone) if rule else None,
            }
        if component.every("RRULE"):
            self.doubts.append("only events repeat, so it was imported once")
        tags = (tag for one in component.every("CATEGORIES") for tag in re.split(r"(?<!\\),", one.raw))
        if named := [tag.replace("\\", "").strip() for tag in tags if tag.strip()]:
            fields["tags"] = named
        if component.kind == "VJOURNAL":
            return fields | {"text": text, "date": self.start and _day(self.start).isoformat()}
        due = self._end("DUE", "due_date")
        if isinstance(due, datetime) and due.tzinfo is UTC:
            due = day_meant(due, self._home)
        is_done = component.text("COMPLETED") or component.text("PERCENT-COMPLETE") == "100"
        return fields | {
            "status": _TASK_STATUS.get(status, status.lower()) or ("done" if is_done else None),
            "due_date": due and _day(due).isoformat(),
            "priority": _PRIORITY.get(component.text("PRIORITY")),
            "notes": text,
        }
