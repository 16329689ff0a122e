"""Finds the stored task that a checkbox line is, after it was ticked, moved or given another date."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from neotoma_core.importers.notes.tasks import tasks_in
from neotoma_core.model.identity import is_closed
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import LONG_KEY, exact_key, text_key
from neotoma_core.model.vault.names import TASK_ID
from neotoma_core.store import Reader, Tracked, chain, lookups, tombstones

_CLEARED = ("due_date", "priority", "other_details")
_FEW = 10


class _Line(NamedTuple):
    """A task's note, the part of its id that stands for its title, its due date and its state."""

    note: str
    title: str
    due: Json
    status: Json


_LIKENESSES: tuple[Callable[[_Line], object], ...] = (
    lambda line: line,
    lambda line: (line.note, line.title, line.due),
    lambda line: (line.note, line.title),
    lambda line: (line.title, line.due),
)
"""What a line may share with its stored task, the surest first. Only one that has left its note is found elsewhere."""


def identified(
    reader: Reader, notes: Mapping[int, str], tasks: list[Draft], renamed: Mapping[str, str]
) -> Iterator[tuple[Draft, str | None, dict[str, Json]]]:
    """Yield each task with the entity that it must go to, if any, and its cells. `notes` has each file's note's id.

    `renamed` has the new id of a note by the one that it leaves.
    """
    were = _stored_in(reader, {*notes.values(), *renamed})
    stored = {task: line._replace(note=renamed.get(line.note, line.note)) for task, line in were.items()}
    lines = [_line(task.fields, notes[task.notes["source"]]) for task in tasks]
    found: dict[int, Tracked] = {}
    for likeness in _LIKENESSES:
        _pair(lines, stored, likeness, found)
    _pair(lines, {one: was for one, was in stored.items() if not is_closed(one.snapshot, one.lens)}, _title, found)
    unpaired = [task for at, task in enumerate(tasks) if at not in found]
    _pair(lines, _dropped_elsewhere(reader, unpaired, {*notes.values(), *renamed}), _title, found)
    erased = tombstones.erasures(reader.db)
    counts: dict[str, Iterator[int]] = {}
    titles = Counter(map(_title, lines))
    for at, (task, line) in enumerate(zip(tasks, lines, strict=True)):
        entity = found.get(at)
        cells: dict[str, Json] = dict.fromkeys(_taken_off(reader, entity, task)) if entity else {}
        if entity in were and entity and were[entity].note == line.note:
            yield task, None, cells | {EXTERNAL_ID: entity.snapshot.fields[EXTERNAL_ID]}
            continue
        if erased and not entity and (key := _erased_id(reader, erased, task, line.note, renamed)):
            yield task, None, {EXTERNAL_ID: key}
            continue
        # An id that a task has left still leads to it.
        stem = f"{line.note}{TASK_ID}{line.title}"
        keys = (f"{stem}-{number}" for number in counts.setdefault(stem, count(1)))
        key = next(key for key in keys if not _is_taken(reader, key))
        # A title that many lines have, as from a daily template, cannot say which of them another source's task is.
        yield task, entity.id if entity else "new" if titles[line.title] > 1 else None, cells | {EXTERNAL_ID: key}


def _title(line: _Line) -> str:
    return line.title


def _line(fields: Mapping[str, Json], note: str | None = None) -> _Line:
    own_note, _, rest = str(fields.get(EXTERNAL_ID)).rpartition(TASK_ID)
    return _Line(note or own_note, rest.partition("-")[0], fields.get("due_date"), fields.get("status"))


def _stored_in(reader: Reader, notes: set[str]) -> dict[Tracked, _Line]:
    """Return the tasks that stand in some notes, deleted ones too, the oldest first."""
    keys = (key for note in notes for key in lookups.ids_starting(reader, "task", f"{note}{TASK_ID}"[: LONG_KEY // 2]))
    holders = (reader.entities.holders("task", EXTERNAL_ID, key) for key in keys)
    tasks = map(reader.entities.candidate, sorted(set[int]().union(*holders)))
    return {task: line for task in tasks if (line := _line(task.snapshot.fields)).note in notes}


def _dropped_elsewhere(reader: Reader, tasks: list[Draft], notes: set[str]) -> dict[Tracked, _Line]:
    """Return the open tasks of some titles whose lines were taken out of other notes, in earlier imports."""
    found = {}
    for title in dict.fromkeys(str(task.fields["title"]) for task in tasks):
        holders = reader.entities.holders("task", "title", text_key(title))
        for task in map(reader.entities.candidate, sorted(holders) if len(holders) <= _FEW else ()):
            line = _line(task.snapshot.fields)
            if line.note not in notes and not (task.deleted or is_closed(task.snapshot, task.lens)):
                note = lookups.with_id(reader.entities, "note", line.note)
                rows = tasks_in(str(note.snapshot.fields.get("text", "")), line.note, 0) if note else ()
                if note and all(_line(row.record).title != line.title for row in rows):
                    found[task] = line
    return found


def _erased_id(
    reader: Reader, erased: list[dict[str, Json]], task: Draft, note: str, renamed: Mapping[str, str]
) -> str:
    """Return the id under which a line's task was erased while its note had another path, if it was."""
    stored = lookups.with_id(reader.entities, "note", next((old for old in renamed if renamed[old] == note), note))
    own = str(task.fields[EXTERNAL_ID]).rpartition(TASK_ID)[2]
    keys = (f"{one}{TASK_ID}{own}" for one in (lookups.ids_of(reader, stored) if stored else ()))
    return next((key for key in keys if tombstones.have_id(erased, key)), "")


def _pair(
    lines: list[_Line], stored: Mapping[Tracked, _Line], likeness: Callable[[_Line], object], found: dict[int, Tracked]
) -> None:
    """Give each line that has no task yet the first free one that is like it."""
    taken, free = set(found.values()), dict[object, list[Tracked]]()
    for task in reversed([task for task in stored if task not in taken]):
        free.setdefault(likeness(stored[task]), []).append(task)
    for at, line in enumerate(lines):
        if at not in found and (alike := free.get(likeness(line))):
            found[at] = alike.pop()


def _taken_off(reader: Reader, entity: Tracked, task: Draft) -> Iterator[str]:
    """Yield the fields that a file gave a task, and that its line no longer has."""
    for name in _CLEARED:
        origin = entity.snapshot.origins.get(name)
        if origin and name not in task.fields and "source" in chain.payload_at(reader.db, origin.seq):
            yield name


def _is_taken(reader: Reader, key: str) -> bool:
    return bool(reader.entities.holders("task", EXTERNAL_ID, exact_key(key)))
