"""Dated fields and changes in order of time."""

from datetime import date
from typing import Literal

from pydantic import Field

from neotoma_core.results.base import Page, Result
from neotoma_core.results.entities.provenance import Attribution, FieldChange


class TimelineItem(Result):
    """The current value of a date field (`dated`), or a write, merge or decision on an entity (`changed`)."""

    kind: Literal["dated", "changed"]
    at: str
    day: date
    entity_id: str
    entity_type: str
    entity_name: str
    field: str | None
    value: str | None
    created: bool
    changes: list[FieldChange]
    observation: Attribution
    merged_name: str | None = None
    """If this happened to an entity that was later merged into this one, its name at the time."""
    end: str | None = None
    """When an occurrence of a recurring event ends. Unlike a single event's end, that is no item of its own."""
    ongoing: bool = False
    """It began before the period, at `value`, and lasts into it. `at` is the period's start."""
    cancelled: bool = False


class Timeline(Page[TimelineItem]):
    """Items in order of time. `day` is each item's day in the reader's zone."""

    names: dict[str, str]
    repeats_until: date | None = None
    """The day before which endless events were stopped, because no `until` was given."""
    warnings: list[str] = Field(default_factory=list)
    """The recurring events that are shown only at their start, each with the reason."""

    @property
    def caveats(self) -> list[str]:
        """Say in what ways recurring events are not shown in full."""
        stop = f"Endless recurring events are shown up to {self.repeats_until}. Give an end date to see further."
        return [stop] * bool(self.repeats_until) + self.warnings


class Activity(Result):
    """How many timeline items of one type fall in the period that starts on a day."""

    day: date
    type: str
    count: int
