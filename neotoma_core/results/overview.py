"""What happened on one day, and what the imported sources cover."""

from datetime import date
from typing import Literal

from neotoma_core.results.base import Page, Result
from neotoma_core.results.entities import Mention


class DayItem(Result):
    """An entity whose date `field` falls on a day or, without a field, that was written down on it.

    A conversation stands for its `messages` of that day. `time` is local, as `19:00`, and absent for a whole day.
    `last_day` is given for what lasts several days.
    """

    entity: Mention
    field: str | None = None
    time: str | None = None
    messages: int = 0
    cancelled: bool = False
    last_day: date | None = None


class Day(Page[DayItem]):
    """A day's items in order of time. `earlier` has the same date in the earlier years that hold any, latest first."""

    day: date
    earlier: list[date]


class Coverage(Result):
    """What the imports of the same data cover: an account, a chat, a mailbox, a calendar, an address book.

    `first` and `last` are the days of its payments, messages or events, and `as_of` is the day of its latest import,
    or the date that was given for it. `source_id` is that import's file.
    """

    kind: Literal["statement", "chat", "mail", "calendar", "address_book", "notes", "records"]
    name: str
    first: date | None
    last: date | None
    as_of: date
    imports: int
    source_id: str
