"""Cuts a calendar file into components one at a time, so that a broken one costs only itself."""

import quopri
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from icalendar.parser import Contentline

from neotoma_core.importers.decoding import Text, text_of
from neotoma_core.importers.reading import Place

RECORDS = {"VEVENT": "event", "VTODO": "task", "VJOURNAL": "note"}
_TOP = {*RECORDS, "VTIMEZONE", "VFREEBUSY", "VAVAILABILITY"}
_NAME = re.compile(r"[A-Za-z0-9-]+(?=[;:])")
_SOFT_BREAK = re.compile(r"[^:]*QUOTED-PRINTABLE", re.IGNORECASE)
# Outlook leaves the quotes off a zone's name, though it holds a colon and commas.
_BARE_ZONE = re.compile(r'(?i);TZID=([^";]*?)(?=;[\w-]+=|:\s*\d{4}-?\d\d-?\d\d)')
_content_line: Callable[[str], Contentline] = Contentline


class Property(NamedTuple):
    """One line of a component, with its value as written and as text."""

    parameters: dict[str, str]
    raw: str
    text: str


@dataclass
class Component:
    """A BEGIN and END block. `calendar` holds the properties of the calendar around it."""

    kind: str
    line: int
    calendar: "Component | None" = None
    last_line: int = 0
    is_whole: bool = False
    lines: dict[str, list[str]] = field(default_factory=dict)
    parts: list["Component"] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return Place(f"line {self.line}", self.line, max(self.line, self.last_line))

    def every(self, name: str) -> list[Property]:
        """Return the properties of a name that have a value."""
        return [one for one in map(_property, self.lines.get(name, ())) if one.raw.strip()]

    def first(self, name: str) -> Property | None:
        """Return the first property of a name that has a value."""
        return next(iter(self.every(name)), None)

    def text(self, name: str) -> str:
        """Return a property's text, which is empty if there is none."""
        return one.text.strip() if (one := self.first(name)) else ""

    def inherited(self, name: str) -> str:
        """Return the text of one of the calendar's own properties."""
        return self.calendar.text(name) if self.calendar else ""


def _property(line: str) -> Property:
    if ";" in line.partition(":")[0]:
        line = _BARE_ZONE.sub(r';TZID="\1"', line[:500], count=1) + line[500:]
    try:
        _, given, raw = _content_line(line).raw_parts()
        parameters = {
            name.upper(): ",".join(value) if isinstance(value, list) else str(value) for name, value in given.items()
        }
    except ValueError:
        parameters, raw = {}, line.partition(":")[2]
    if parameters.get("ENCODING", "").upper() == "QUOTED-PRINTABLE":
        return Property(parameters, raw, text_of(quopri.decodestring(raw.encode()), parameters.get("CHARSET")))
    return Property(parameters, raw, _content_line(f"X:{raw}").parts()[2] if "\\" in raw else raw)


def _unfolded(text: Text) -> Iterator[tuple[int, str]]:
    start, parts = 0, [""]
    for number, line in enumerate(text.lines(), 1):
        if parts[-1].endswith("=") and _SOFT_BREAK.match(parts[0]) and not line.upper().startswith("END:"):
            parts[-1:] = [parts[-1][:-1], line]
        elif line.startswith((" ", "\t")):
            parts.append(line[1:])
        elif line:
            yield start, "".join(parts)
            # Files that were joined keep their byte-order marks.
            start, parts = number, [line.lstrip("\ufeff")]
    yield start, "".join(parts)


def components(text: Text) -> Iterator[Component]:
    """Yield what the calendars hold. An alarm, or a zone's summer time, is among the `parts` of its component."""
    calendar, opened = Component("VCALENDAR", 0), list[Component]()
    for number, line in _unfolded(text):
        if not (found := _NAME.match(line := line.lstrip())):
            continue
        name = found[0].upper()
        kind = line[found.end() + 1 :].strip().upper() if name in ("BEGIN", "END") else ""
        if opened and (kind == "VCALENDAR" or (name == "BEGIN" and kind in _TOP)):
            yield opened[0]
            opened = []
        if opened:
            opened[0].last_line = number
        if name == "BEGIN" and kind == "VCALENDAR":
            calendar = Component(kind, number)
        elif name == "BEGIN":
            opened.append(Component(kind, number, calendar))
            if len(opened) == 2:
                opened[0].parts.append(opened[1])
        elif name != "END":
            (opened[-1] if opened else calendar).lines.setdefault(name, []).append(line)
        elif opened and kind == opened[0].kind:
            opened[0].is_whole = True
            yield opened[0]
            opened = []
        elif len(opened) > 1:
            opened.pop()
    yield from opened[:1]
