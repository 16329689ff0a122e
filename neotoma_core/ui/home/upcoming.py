"""What is coming up: open tasks, events that are not cancelled, and birthdays."""

from calendar import isleap
from collections import Counter
from datetime import date, datetime, timedelta
from typing import NamedTuple

from neotoma_core import Memory, wording
from neotoma_core.results import Entity
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, joined, tag
from neotoma_core.ui.widgets import empty, heading, lines

DAYS, SHOWN = 30, 6

_DATED = {"task": ("due_date", ("done", "cancelled")), "event": ("start", ("cancelled",))}


class Coming(NamedTuple):
    """Something on a day, and at a time unless that is blank."""

    day: date
    time: str
    what: str
    entity: Entity


class Agenda(NamedTuple):
    """The first of the things ahead, how many there are, and the conditions and counts of those that Browse lists."""

    items: list[Coming]
    total: int
    lists: list[tuple[str, str, list[str], int]]


def agenda(memory: Memory, today: date) -> Agenda:
    """Gather what falls in the days ahead, leaving out any kind whose field the owner has retired."""
    display, end = Display(memory), today + timedelta(days=DAYS)
    items, total = _birthdays(memory, today, end) if _is_date(display, "contact", "birthday") else ([], 0)
    lists = []
    for entity_type, (name, closed) in _DATED.items():
        if not _is_date(display, entity_type, name):
            continue
        status = display.fields(entity_type).get("status")
        live = [f"status!={one}" for one in closed if status and (one in status.choices or status.type == "text")]
        where = [f"{name}>={today}", f"{name}<{end}", *live]
        found = memory.find(entity_type, where, sort=name, limit=SHOWN)
        due, count = [(one.fields[name], one) for one in found.items], found.total
        if entity_type == "event" and _has_series(memory, display):
            due = _occurrences(memory, today, end, closed)
            count = len(due)
        total += count
        for value, one in due[:SHOWN]:
            at = datetime.fromisoformat(value).astimezone(memory.timezone) if "T" in value else None
            day, time = (at.date(), f"{at:%H:%M}") if at else (date.fromisoformat(value), "")
            items.append(Coming(day, time, "Task due" if entity_type == "task" else "Event", one))
        # Browse lists a series only under its first start.
        words = f"{entity_type}s ahead" if count == found.total else "events that first start in these days"
        lists.append((words, entity_type, where, found.total))
        if entity_type == "task":
            late = [f"{name}<{today}", *live]
            lists.append(("overdue tasks", entity_type, late, memory.find(entity_type, late, limit=0).total))
    return Agenda(sorted(items, key=lambda one: (one.day, one.time))[:SHOWN], total, lists)


def coming_up(ahead: Agenda, today: date) -> Content:
    """Return the agenda as a list."""

    def line(one: Coming) -> tuple[Content, Content]:
        day = {0: "Today", 1: "Tomorrow"}.get((one.day - today).days) or f"{one.day:%a} {wording.day(one.day)}"
        return mention(one.entity.id, one.entity.name), (joined(", ", [day, one.time]), " · ", one.what)

    links = (
        tag(
            "a",
            f"{words.capitalize()} ({count:,})",
            href=address.to("browse", type=name, where=where, sort=_DATED[name][0]),
        )
        for words, name, where, count in ahead.lists
        if count
    )
    return (
        heading("Coming up", f"{ahead.total:,} in {DAYS} days" if ahead.total else None),
        lines(map(line, ahead.items)),
        None if ahead.total else empty("Nothing is due", f"Tasks, events and birthdays show {DAYS} days ahead."),
        tag("p.small", joined(" · ", links)),
    )


def _has_series(memory: Memory, display: Display) -> bool:
    return "recurrence" in display.fields("event") and memory.find("event", "recurrence!=", limit=0).total > 0


def _occurrences(memory: Memory, today: date, end: date, closed: tuple[str, ...]) -> list[tuple[str, Entity]]:
    """Return each start in the days ahead with its event, in order, from the timeline, which expands series."""
    found = memory.timeline(since=today, until=end, limit=None, entity_type="event", kind="dated").items
    starts = [one for one in found if one.field == "start"]
    events = {entity_id: memory.get(entity_id) for entity_id in {one.entity_id for one in starts}}
    return [
        (one.at, events[one.entity_id]) for one in starts if events[one.entity_id].fields.get("status") not in closed
    ]


def _is_date(display: Display, entity_type: str, name: str) -> bool:
    field = display.fields(entity_type).get(name)
    kinds = ("date",) if name == "birthday" else ("date", "datetime")
    return bool(field and field.type in kinds and not field.list)


def _birthdays(memory: Memory, today: date, end: date) -> tuple[list[Coming], int]:
    # Each day of the year is counted first, so that only the contacts that are shown get read.
    days = [today + timedelta(days=n) for n in range((end - today).days)]
    falls_on = {f"-{day:%m-%d}": day for day in days}
    if "-02-28" in falls_on and not isleap(falls_on["-02-28"].year):
        falls_on["-02-29"] = falls_on["-02-28"]
    counts = Counter[str]()
    for month in {ending[:4] for ending in falls_on}:
        for group in memory.totals("contact", f"birthday~{month}", by="birthday:day", limit=None).items:
            counts[group.label[4:]] += group.count
    items: list[Coming] = []
    for ending, day in sorted(falls_on.items(), key=lambda item: item[1]):
        if counts[ending] and len(items) < SHOWN:
            found = memory.find("contact", f"birthday~{ending}", limit=SHOWN)
            items += (Coming(day, "", "Birthday", one) for one in found.items)
    return items, sum(counts[ending] for ending in falls_on)
