"""Task lists of any origin."""

import re
from collections.abc import Sequence
from datetime import datetime, time, tzinfo

from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.profiles.plain import (
    Profile,
    Record,
    Texts,
    add_detail,
    derived_id,
    has_words,
    roles_in,
)
from neotoma_core.importers.tables.words import word, words
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.times import Unreadable, read_moment

_TASK = words("""task, task name, tasks, to do, to dos, action item, aufgabe, aufgaben, zu erledigen, tâche, tâches,
    à faire, tarea, tareas, tareas pendientes, por hacer""")
_TICKS = dict.fromkeys(words("true, yes, y, x, 1, ja, wahr, oui, vrai, sí, verdadero, done"), "done")
_TICKS |= dict.fromkeys(words("false, no, n, 0, nein, falsch, non, faux, falso"), "open")
_TICKS |= dict.fromkeys("✓✔☑✅☒√", "done") | dict.fromkeys("☐✗✘❌⬜-–", "open")
_TICKS |= {"[x]": "done", "[ ]": "open"}
_SHARE = re.compile(r"(\d{1,3})(?:[.,]\d+)? ?%")
# Columns that only one app's export has. The first holds a task's id.
_APPS = {
    "asana": words("task id, section/column"),
    "jira": words("issue key, summary"),
    "trello": words("card id, card name, list name"),
}
_OUTLOOK = words("subject, % complete, date completed")
_ZONE = re.compile(r" \([A-Z]{2,5}(?:[+-][\d:]+)?\)")


def instant(text: str, zone: tzinfo) -> datetime | None:
    """Return the time that a cell gives, if it gives one."""
    try:
        moment = read_moment(text)
    except Unreadable:
        return None
    moment = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)) if 1 < moment.year < 9999 else None


def _ticked(cell: str) -> str | None:
    """Return the status that a tick, a yes or no, or a share such as 50% stands for."""
    if share := _SHARE.fullmatch(cell):
        return {0: "open", 100: "done"}.get(int(share[1]), "in_progress")
    return _TICKS.get(cell.rstrip("\ufe0f")) or _TICKS.get(word(cell))


def _last_day(cell: str) -> str:
    """Return the end of a span such as Notion's `March 7, 2026 → March 9, 2026 3:00 PM (GMT+1)`, without its zone."""
    return next((part for part in reversed(_ZONE.sub("", cell).split(" → ")) if re.search(r"\d{4}", part)), cell)


class Tasks(Profile):
    """Reads a column of ticks as the status, and the time of the last change as that of the observation."""

    entity_type = "task"

    @classmethod
    def is_certain(cls, keys: Sequence[str]) -> bool:
        return any(map(set(map(word, keys)).issuperset, (*_APPS.values(), _OUTLOOK)))

    @staticmethod
    def is_likely(keys: Sequence[str], lens: Lens) -> bool:
        roles = roles_in(keys, lens.type).keys()
        if any(word(key) in _TASK for key in keys):
            return len(roles) > 1 or any(lens.field(key) for key in keys if word(key) not in _TASK)
        if "title" in roles:
            return "due_date" in roles or "done" in roles or roles >= {"status", "priority"}
        # Invoices have a name, a due date and a status too.
        fields = {field.name for key in keys if (field := lens.field(key))} | roles
        is_tracked = not fields.isdisjoint(("status", "done", "assignee", "priority"))
        is_listed = fields >= {"title", "due_date"} or fields >= {"done", "due_date"}
        return is_listed and is_tracked and "amount" not in roles_in(keys, "transaction")

    def map_columns(self) -> None:
        super().map_columns()
        self._revised = "" if "observed_at" in self.layout.keys else self.roles.get("observed_at", [""])[0]
        if self._revised:
            self.fields[self._revised] = "observed_at"
        self.guess("title", (key for key in self.unknown() if all(map(has_words, self.layout.sample(key)))))
        # Under `Status`, a 1 may be any app's code.
        stated = {key: self.layout.sample(key) for key in self.feeding("status")}
        ticked = [key for key, cells in stated.items() if key in self.chosen or not any(map(str.isdigit, cells))]
        columns = ticked if stated else [key for key in self.roles.get("done", []) if key in self.free()]
        self._tick = next((key for key in columns if all(map(_ticked, self.layout.sample(key)))), "")
        # Beside ticks, a cross means no.
        self._has_ticks = bool(self._tick) and any(cell[0] in "✓✔✅√" for cell in self.layout.sample(self._tick))
        if self._tick:
            self.fields[self._tick] = "status"
        ended = [key for key in (*self.roles.get("done_at", []), *self.roles.get("done", [])) if key in self.free()]
        self._ended = [] if self.feeding("status") else ended
        self._due = self.feeding("due_date")
        by_word = {word(key): key for key in self.layout.keys}
        self._ids = {app: by_word[own[0]] for app, own in _APPS.items() if by_word.keys() >= set(own)}

    def cleaned(self, cells: list[str]) -> list[str]:
        is_due = (key in self._due for key in self.layout.keys)
        return [_last_day(cell) if due else cell for cell, due in zip(cells, is_due, strict=False)]

    def finish(self, record: Record, typed: Texts, raw: Texts) -> str | None:
        super().finish(record, typed, raw)
        if (status := _ticked(raw.get(self._tick, ""))) and status != raw[self._tick]:
            status = "open" if self._has_ticks and word(raw[self._tick]) == "x" else status
            record[self._tick], typed[self._tick] = status, raw[self._tick]
        if ended := next((raw[key] for key in self._ended if is_date(raw.get(key, ""))), None):
            record["status"], typed["status"] = "done", ended
        if self._revised in record and not instant(record[self._revised], self.options.zone):
            del record[self._revised]
            typed.pop(self._revised, None)
            add_detail(record, self._revised, raw[self._revised])
        return next((derived_id(app, raw[key]) for app, key in self._ids.items() if key in raw), None)
