"""The exports of TickTick and Todoist."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from neotoma_core.importers.tables.layout import Line, Omitted
from neotoma_core.importers.tables.profiles.plain import DETAILS, Profile, Record, Texts, add_detail, derived_id
from neotoma_core.importers.tables.profiles.tasks import instant
from neotoma_core.importers.tables.words import word, words
from neotoma_core.model.schema.definition import RESERVED_KEYS

_LABEL = re.compile(r"(?:^|\s)@([\w/-]+)(?=\s|$)")
_DATED = re.compile(r"\d{4}|\d+[./-]\d+[./-]\d+")


class _App(Profile):
    """An export with fixed English headers."""

    entity_type = "task"
    signature: tuple[str, ...]
    known: Texts
    """The field that each header feeds as it is."""
    worked: Texts
    """The field that each header bears on. What is in neither, and is no field, is kept among the other details."""

    @classmethod
    def is_certain(cls, keys: Sequence[str]) -> bool:
        return set(map(word, keys)) >= set(cls.signature)

    @classmethod
    def applies(cls, keys: Sequence[str]) -> bool:
        return cls.is_certain(keys)

    def map_columns(self) -> None:
        known, worked = ({word(key): field for key, field in one.items()} for one in (self.known, self.worked))
        for key, field in self.chosen.items():
            if field and worked.get(word(key)) == field:
                del self.fields[key]
        self._keys = {word(key): key for key in self.free()}
        for key in self.free():
            if word(key) in known and known[word(key)] not in self.chosen.values():
                self.fields[key] = known[word(key)]
            elif key not in RESERVED_KEYS and key != "external_id":
                self.taken[key] = worked.get(word(key), DETAILS)

    def cell(self, raw: Texts, header: str) -> str:
        """Return a row's cell under a header, unless the owner gave that column another use."""
        return raw.get(self._keys.get(word(header), ""), "")

    def put(self, record: Record, typed: Texts, field: str, value: str | None, cell: str) -> None:
        """Give a field what a cell stands for."""
        if value and field not in self.fields.values():
            record[field] = value
            typed.update({field: cell} if cell != value else {})


class TickTick(_App):
    """Reads TickTick's numbered statuses and priorities, and its days, which it writes as midnights in UTC."""

    signature = words("list name, title, status, created time")
    known = {"title": "title", "list name": "project", "tags": "tags", "content": "notes"}  # noqa: RUF012
    worked = {  # noqa: RUF012
        **dict.fromkeys(("due date", "timezone", "is all day", "is floating"), "due_date"),
        **dict.fromkeys(("taskid", "order", "column order", "view mode", "kind", "is check list"), "external_id"),
        **{"status": "status", "priority": "priority", "parentid": "notes"},
    }

    def map_columns(self) -> None:
        super().map_columns()
        self._created: Counter[str] = Counter()
        self._titles: Texts = {}
        stamps = (re.match(r"(?i)date: *(\d{4}-\d\d-\d\d)", row.cells[0]) for row in self.layout.above)
        self._exported = next((instant(found[1], UTC) for found in stamps if found), None)

    def see(self, raw: Texts) -> None:
        self._created[self.cell(raw, "created time")] += 1
        self._titles[self.cell(raw, "taskid")] = self.cell(raw, "title")

    def finish(self, record: Record, typed: Texts, raw: Texts) -> str | None:
        super().finish(record, typed, raw)
        status, priority, due = (self.cell(raw, key) for key in ("status", "priority", "due date"))
        statuses = {"0": "open", "1": "done", "2": "done", "-1": "cancelled"}
        self.put(record, typed, "status", statuses.get(status.removesuffix(".0"), status), status)
        priorities = {"0": "", "1": "low", "3": "medium", "5": "high"}
        self.put(record, typed, "priority", priorities.get(priority.removesuffix(".0"), priority), priority)
        zone = self._zone(self.cell(raw, "timezone"))
        moment = instant(due, zone)
        self.put(record, typed, "due_date", moment.astimezone(zone).date().isoformat() if moment else due, due)
        if parent := self.cell(raw, "parentid"):
            add_detail(record, "Part of", self._titles.get(parent, parent))
        created, own = self.cell(raw, "created time"), self.cell(raw, "taskid")
        # A backup shows each task as it was on the backup's day, which has no time.
        times = [self._exported, instant(created, UTC), instant(self.cell(raw, "completed time"), UTC)]
        if self._exported or times[2]:
            record.setdefault("observed_at", max(filter(None, times)).isoformat())
        if own and not (created and own.isdigit() and len(own) < 8):
            record.setdefault("external_id", f"ticktick:{own}")
            return None
        # Such an id only numbers the rows of one backup.
        is_unique = created and self._created[created] == 1
        return derived_id("ticktick", created, "" if is_unique else self.cell(raw, "title"))

    def _zone(self, name: str) -> tzinfo:
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            return self.options.zone


class Todoist(_App):
    """Joins Todoist's notes to the task above them, and takes the labels out of its titles."""

    signature = words("type, content, priority, indent")
    known = {"content": "title", "description": "notes", "date": "due_date", "deadline": "due_date"}  # noqa: RUF012
    worked = {  # noqa: RUF012
        **dict.fromkeys(("date lang", "deadline lang", "timezone"), "due_date"),
        **{"type": "notes", "indent": "notes", "priority": "priority", "responsible": "assignee"},
    }

    def lines(self, lines: Iterator[Line | Omitted]) -> Iterator[Line | Omitted]:
        kind_at, content_at = (list(map(word, self.layout.keys)).index(key) for key in ("type", "content"))
        task: Line | None = None
        self._notes: list[str] = []
        self._section = ""
        for line in lines:
            cells = [*line.cells, *[""] * self.layout.width] if isinstance(line, Line) else []
            kind = cells[kind_at].lower() if cells else ""
            if task and kind == "note":
                self._notes.append(cells[content_at])
                task = task._replace(row=task.row._replace(last_line=line.row.last_line))
                continue
            if task:
                yield task
            task, self._notes = None, []
            if kind in ("section", "meta", "note"):
                self._section = cells[content_at] if kind == "section" else self._section
                yield Omitted(line.row, f"it is a {kind} of the project")
            elif isinstance(line, Line):
                task = line
            else:
                yield line
        if task:
            yield task

    def cleaned(self, cells: list[str]) -> list[str]:
        # `every day` and `in 5 days` name no day.
        is_due = (self.fields.get(key) == "due_date" for key in self.layout.keys)
        return ["" if due and not _DATED.search(cell) else cell for cell, due in zip(cells, is_due, strict=False)]

    def finish(self, record: Record, typed: Texts, raw: Texts) -> str | None:
        super().finish(record, typed, raw)
        content, key = self.cell(raw, "content"), self._keys.get("content", "")
        title = _LABEL.sub("", content).strip() or content
        if title != content:
            record[key], typed[key], record["tags"] = title, content, _LABEL.findall(content)
        if self._notes:
            notes = next(iter(self.feeding("notes")), "notes")
            record[notes] = "\n\n".join(filter(None, (record.get(notes), *self._notes)))
        priority, person = self.cell(raw, "priority"), self.cell(raw, "responsible")
        priorities = {"1": "urgent", "2": "high", "3": "medium", "4": ""}
        self.put(record, typed, "priority", priorities.get(priority, priority), priority)
        self.put(record, typed, "assignee", re.sub(r" \(\d+\)$", "", person), person)
        if (due := self.cell(raw, "date")) and not _DATED.search(due):
            add_detail(record, "Due", due)
        if self._section:
            add_detail(record, "Section", self._section)
        return derived_id("todoist", title)
