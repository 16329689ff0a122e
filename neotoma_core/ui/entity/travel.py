"""An entity as it was on a day, by either clock, and what differs between two days."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import streamlit as st

from neotoma_core import Memory, NeotomaError, clock, wording
from neotoma_core.model.values.text import quoted, same
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Attribution, Entity
from neotoma_core.ui import address
from neotoma_core.ui.display import NOTHING, Display
from neotoma_core.ui.markup import Content, Html, tag, text
from neotoma_core.ui.widgets import empty, heading, notice, table

PRESENT = dict.fromkeys(("at", "versus", "clock"))
CLOCKS = {"": "What was true", "recorded": "What memory knew"}


@dataclass(frozen=True)
class When:
    """A point in time: the end of a day, by observed or by recorded time, or the present if there is no day."""

    day: date | None
    recorded: bool
    zone: ZoneInfo

    def __str__(self) -> str:
        return wording.day(self.day) if self.day else "Now"

    @property
    def end(self) -> datetime | None:
        """The day's last instant."""
        return datetime.combine(self.day, time.max, self.zone) if self.day else None

    @property
    def observed(self) -> datetime | None:
        """The moment's place in a history, which runs along the clock of what was true."""
        return None if self.recorded else self.end

    @property
    def known(self) -> datetime | None:
        """The moment, if it is one on the clock of what memory knew."""
        return self.end if self.recorded else None

    @property
    def today(self) -> date:
        """The day from which the page counts."""
        return self.day or from_micros(clock.now()).astimezone(self.zone).date()

    def address_of(self, entity: Entity) -> str:
        """Return an entity's page, at this moment if it has a story. A record may have been observed only later."""
        if not self.day or entity.type not in ("contact", "company", "project", "conversation"):
            return address.to("entity", id=entity.id)
        return address.to("entity", id=entity.id, at=str(self.day), clock="recorded" if self.recorded else None)

    def includes(self, said: Attribution) -> bool:
        """Tell whether something had been said by then."""
        return self.end is None or (said.recorded_at if self.recorded else said.observed_at) <= self.end

    def entity(self, memory: Memory, now: Entity) -> Entity | None:
        """Return an entity as it was then, unless nothing was known of it."""
        if not self.day:
            return now
        try:
            return memory.get(now.id, self.observed, self.known, include_deleted=True)
        except NeotomaError:
            return None


def asked(zone: ZoneInfo) -> When:
    """Return the moment that the address names."""
    if (chosen := address.get("clock")) not in (None, "observed", "recorded"):
        raise NeotomaError(f"{quoted(chosen)} is not a clock. Use observed or recorded.")
    return When(address.given_day("at"), chosen == "recorded", zone)


def draw_controls(zone: ZoneInfo) -> tuple[When, When | None]:
    """Draw the boxes for time travel, and return the moment to show and the one to compare it with."""
    other = None
    with st.container(horizontal=True, horizontal_alignment="right", width="content", key="as-of"):
        address.day("As of", "at")
        if any(map(address.get, PRESENT)):
            other = address.day("Compare with", "versus")
            address.choice("Clock", "clock", CLOCKS)
    when = asked(zone)
    return when, replace(when, day=other) if other else None


def banner(when: When, then: Entity | None, has_story: bool) -> Html:
    """Return a reminder that the page shows the past, with the way back."""
    words = f"As memory knew it at the end of {when}." if when.recorded else f"As it was at the end of {when}."
    if then is None and has_story:
        words += " Its own fields were first observed later."
    elif then is None:
        words = (
            f"Memory had not heard of it by the end of {when}."
            if when.recorded
            else f"Nothing is known of it by {when}."
        )
    back = tag("a", "Back to the present", href=address.here(**PRESENT, observation=None))
    compare = tag("a", "Compare with now", href=address.here(at=None, versus=str(when.day), observation=None))
    return notice(
        words, " It was deleted." if then and then.deleted else None, " ", compare, " · ", back, tone="warning"
    )


def difference(memory: Memory, now: Entity, one: When, other: When, display: Display) -> Content:
    """Return the values that differ between two moments, the earlier moment first."""
    moments = sorted((one, other), key=lambda when: when.day or date.max)
    sides = [when.entity(memory, now) for when in moments]
    rows: list[list[Content]] = []
    for preserved in (False, True):
        before, after = ((side.preserved if preserved else side.fields) if side else {} for side in sides)
        for name in before | after:
            if same(before.get(name), after.get(name)):
                continue
            field = None if preserved else display.fields(now.type).get(name)
            cells = [
                display.value(values.get(name), field, side.names, brief=False) if side else NOTHING
                for values, side in zip((before, after), sides, strict=True)
            ]
            rows.append([(text(display.label(now.type, name)), " (preserved)" * preserved), *cells])
    gone = [bool(side and side.deleted) for side in sides]
    if gone[0] != gone[1]:
        rows.append(["Deleted", *("Yes" if is_gone else "No" for is_gone in gone)])
    stop = tag("a", "Stop comparing", href=address.here(versus=None), data_stay="")
    body = tag("div.difference", table(["Field", *map(str, moments)], rows)) if rows else empty("Nothing differs")
    return heading("What changed", stop), body
