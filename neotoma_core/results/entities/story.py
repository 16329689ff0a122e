"""An entity's story, and its neighbours by type."""

from datetime import date
from typing import Literal

from neotoma_core.results.base import Notice, Page, Result
from neotoma_core.results.entities import Entity, Mention, Relative


class EntityVersion(Entity):
    """An entity with the values that hold from `since` through `until`, and whether they do on the day asked for.

    `differing` names the values that are not the same in all of its versions.
    """

    since: date | None
    until: date | None
    state: Literal["past", "in_force", "coming"]
    differing: list[str]


class StoryItem(Result):
    """An entity that is linked to the subject of a story or, if it has a `quote`, that only mentions it.

    `at` is a date or an instant: the value of `date_field`, or, without one, when the entity was first observed.
    `channel` is the format of the file that it came from, if it came from one, and `through` is the person or the
    invoice that joins it to the subject, unless it is linked directly.
    """

    entity: Entity
    at: str
    day: date
    date_field: str | None
    channel: str | None
    relations: list[str]
    through: Mention | None = None
    quote: str | None = None
    quote_field: str | None = None


class MoneyFlow(Result):
    """What came in and went out in one currency, both as positive sums. Of a whole story, it has no `month`."""

    currency: str | None
    month: str | None = None
    received: str
    paid: str
    count: int


class Story(Page[StoryItem]):
    """All that is linked to an entity or mentions it, newest first, with what it adds up to.

    `kinds` counts the items of each type, and `mentions` those of them that are no links. Only links count towards
    the rest, except that an event which mentions it stands in for a last or next contact that links do not give.
    `money_unreadable` counts the payments that are in no sum, and `notices` tells of those that may be in one twice.
    """

    kinds: dict[str, int]
    mentions: int
    people: list[Mention]
    last_contact: StoryItem | None
    next_contact: StoryItem | None
    money: list[MoneyFlow]
    money_by_month: list[MoneyFlow]
    money_unreadable: int
    notices: list[Notice]
    open_tasks: Page[StoryItem]
    open_invoices: Page[StoryItem]
    notes: Page[StoryItem]


class Neighbours(Result):
    """The entities that are linked to one, as a page for each of their types."""

    types: dict[str, Page[Relative]]
