"""Calendars as tables, which give the day and the time in separate columns."""

import re
from datetime import date, datetime, timedelta

from neotoma_core.importers.tables.profiles.plain import Profile, Record, Texts
from neotoma_core.importers.tables.words import word, words
from neotoma_core.model.values.times import Unreadable, read_moment

_TIMES = {
    "start": words("start time, time, start, from, begin, uhrzeit, beginnt um, heure, heure de début, hora"),
    "end": words("end time, end, to, until, endet um, heure de fin, hora de finalización"),
}
_DAYS = {"start": words("datum, beginnt am, date de début, fecha"), "end": words("endet am, date de fin")}
_ALL_DAY = words("all day event, all day, ganztägiges ereignis, journée entière, todo el día")
_YES = words("true, yes, 1, ein, wahr, vrai, verdadero")
_CLOCK = re.compile(r"\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\.?)?|\d\d? ?[ap]\.?m\.?", re.IGNORECASE)


class Events(Profile):
    """Joins each column of times to its column of days."""

    entity_type = "event"

    def map_columns(self) -> None:
        self._times: Texts = {}
        for field, known in _TIMES.items():
            for key in self.layout.keys:
                if self.chosen[key] == field if key in self.chosen else word(key) in known:
                    cells = self.layout.sample(key)
                    if any(map(_CLOCK.fullmatch, cells)) or (not cells and word(key) == known[0]):
                        self._times.setdefault(field, key)
        for field, key in self._times.items():
            self.fields.pop(key, None)
            self.taken[key] = field
        for field, known in _DAYS.items():
            if not self.feeding(field):
                self.fields |= {key: field for key in self.free() if word(key) in known}
        self._days = {field: next(iter(self.feeding(field)), "") for field in _TIMES}
        self._all_day = [key for key in self.free() if word(key) in _ALL_DAY] if self._times else []
        self.taken |= dict.fromkeys(self._all_day, "start")

    def finish(self, record: Record, typed: Texts, raw: Texts) -> None:
        super().finish(record, typed, raw)
        if any(word(raw.get(key, "")) in _YES for key in self._all_day):
            return
        days = {field: record.get(key) for field, key in self._days.items()}
        start: date | None = None
        for field, key in self._times.items():
            if not (clock := raw.get(key)):
                continue
            try:
                moment = read_moment(f"{days[field] or days['start']} {clock}")
            except Unreadable:
                record[f"{key} (preserved)"] = clock
                continue
            if not days[field] and isinstance(start, datetime) and moment.isoformat() < start.isoformat():
                moment += timedelta(days=moment.year < date.max.year)  # It ends after midnight.
            target, start = self._days[field] or field, moment
            record[target] = moment.isoformat()
            typed[target] = " | ".join(filter(None, (raw.get(self._days[field]), clock)))
