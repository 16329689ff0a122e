"""iCalendar: events, to-dos as tasks, and journal entries as notes."""

import re

from neotoma_core.importers.folded_lines import read_folded
from neotoma_core.importers.reading import Format, Parsed, Upload

_BEGIN = r"[ \t]*BEGIN:V(?:CALENDAR|EVENT|TODO|JOURNAL)[ \t]*[\r\n]"


def _fits(upload: Upload) -> bool:
    # Only a file that is named as a calendar may have something in front; an email that holds one is still an email.
    if upload.suffix in ("ics", "ical", "icalendar", "vcs"):
        return bool(re.search(rf"(?:^|[\r\n]){_BEGIN}", upload.start, re.IGNORECASE))
    return bool(re.match(_BEGIN, upload.start.lstrip(), re.IGNORECASE))


def _read(upload: Upload) -> Parsed:
    from neotoma_core.importers.calendars.records import CalendarRows

    if upload.options.entity_type not in (None, "event"):
        upload.warnings.append(f"{upload.name} gives its own types, so {upload.options.entity_type} was not used.")
    return read_folded("ics", upload, CalendarRows)


FORMAT = Format(_fits, _read)
