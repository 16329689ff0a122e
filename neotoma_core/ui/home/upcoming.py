"""Home's list of what is coming up."""

from datetime import date

from neotoma_core import wording
from neotoma_core.recall.agenda import USUAL_DAYS
from neotoma_core.results import Agenda, AgendaItem
from neotoma_core.ui import address
from neotoma_core.ui.display import mention
from neotoma_core.ui.markup import Content, joined, tag, text
from neotoma_core.ui.widgets import empty, heading, lines

SHOWN = 6
_KINDS = {"task": "Task due", "event": "Event", "birthday": "Birthday"}


def coming_up(ahead: Agenda, today: date) -> Content:
    """Return the agenda as a list, with links to the whole of each kind."""

    def line(one: AgendaItem) -> tuple[Content, Content]:
        day = {0: "Today", 1: "Tomorrow"}.get((one.day - today).days) or f"{one.day:%a} {wording.day(one.day)}"
        when = joined(", ", [day, one.time, f"until {wording.day(one.last_day)}" if one.last_day else None])
        what = _KINDS.get(one.kind) or f"{one.entity.type}: {one.field}".replace("_", " ").capitalize()
        return mention(one.entity.id, one.entity.name), (when, " · ", text(what))

    is_whole = ahead.events and ahead.events.total == ahead.event_count
    events = "Events ahead" if is_whole else "Events that first start in these days"
    links = (
        tag(
            "a",
            f"{words} ({one.total:,})",
            href=address.to("browse", type=one.entity_type, where=one.where, sort=one.sort),
        )
        for words, one in (("Tasks ahead", ahead.tasks), ("Overdue tasks", ahead.overdue), (events, ahead.events))
        if one and one.total
    )
    return (
        heading("Coming up", f"{ahead.total:,} in {USUAL_DAYS} days" if ahead.total else None),
        lines(map(line, ahead.items)),
        None
        if ahead.total
        else empty("Nothing is due", f"Events, birthdays and due dates show {USUAL_DAYS} days ahead."),
        (tag("p.small.muted", text(warning)) for warning in ahead.warnings[:1]),
        tag("p.small", joined(" · ", links)),
    )
