"""What recall returns."""

from datetime import date
from typing import Literal, TypeAlias

from pydantic import Field

from neotoma_core.results.base import Notice, Page, Result
from neotoma_core.results.entities import Group, Mention

Strategy: TypeAlias = Literal["structured", "themes", "similar"]


class Detail(Result):
    """A value or a link that a piece gives, as it is printed. A link has the `entity_id` of its other end."""

    kind: Literal["field", "preserved", "link"]
    name: str
    text: str
    entity_id: str | None = None


class Part(Result):
    """Which of a long text's `total` passages a piece is, from 1, and the characters of the text that it spans."""

    number: int
    total: int
    start: int
    stop: int


class Piece(Result):
    """One piece of evidence, with why it was chosen. `why(entity_id, field)` traces it to its source.

    `text` is made of `speaker` or `name`, and `body`: a message's words, or the `details` in a row. `section` is the
    heading above it, and `is_current` marks the piece that ends a story with how its entity stands now.
    A piece with a `part` is one passage of a long text, all of which is the `field` of `get(entity_id)`.
    """

    kind: Literal["entity", "change", "link", "message", "fact"]
    entity_id: str
    field: str | None = None
    text: str
    at: str | None = None
    reason: str
    entity_type: str = ""
    name: str = ""
    speaker: str = ""
    body: str = ""
    details: list[Detail] = Field(default_factory=list)
    section: str = ""
    is_current: bool = False
    part: Part | None = None


class Comparison(Result):
    """One condition of a query, in its parts."""

    field: str
    operator: str
    value: str


class Query(Result):
    """A `find` that was run, and its total. `unreadable` counts the entities that it could not judge.

    `sums` has the sum of `amount` in each currency, unless only the first few members were asked for.
    `counted_twice` and `duplicate_ids` are as on `Totals`.

    For a question, `answer` is the figure asked for, by `operation`. `summed` names the field in `sums`, and `groups`
    divides the members `by` a field, as `totals` does. `at` is the day at whose end the set was read. `matching` has
    the names that narrow the `find` further, as no condition can: by a mention, or by any of several fields.
    """

    entity_type: str
    where: list[str] = Field(default_factory=list)
    linked_to: str | None = None
    sort: str | None = None
    total: int
    conditions: list[Comparison] = Field(default_factory=list)
    sums: list[Group] = Field(default_factory=list)
    unreadable: int = 0
    counted_twice: int = 0
    duplicate_ids: list[str] = Field(default_factory=list)
    answer: str = ""
    operation: Literal["list", "count", "sum", "average"] = "list"
    summed: str | None = None
    by: str | None = None
    groups: list[Group] = Field(default_factory=list)
    at: date | None = None
    matching: list[str] = Field(default_factory=list)


class Recollection(Result):
    """The evidence for a question. `text` holds all of it within the budget, and `notes` says what is left out.

    `strength` is the share of the question that the best of the ranked passages covers, from 0 to 1. `queries` has
    every query that was run, such as one for each of two periods or namesakes, and `together` the sum of the periods.
    """

    question: str
    strategy: Strategy
    text: str
    pieces: list[Piece]
    query: Query | None = None
    queries: list[Query] = Field(default_factory=list)
    together: str | None = None
    notes: list[str]
    notices: list[Notice] = Field(default_factory=list)
    strength: float = 0.0


class BriefItem(Piece):
    """A line of the brief: `at` if it is dated, then `text`, then a `remark` such as its number of links."""

    remark: str = ""


class Tier(Result):
    """The lines of one tier of the brief that fit the budget, and how many there are in all."""

    name: Literal["Recent", "Active", "Lasting"]
    items: list[BriefItem]
    total: int


class Brief(Result):
    """A MEMORY.md within a budget, and the tiers from which it is written."""

    text: str
    tiers: list[Tier] = Field(default_factory=list)


class AgendaItem(Result):
    """A task that is due, an event, a birthday, or the `date` in any other `field`, such as an expiry.

    `time` is local, as `19:00`, and absent for a whole day. What lasts several days has its `last_day`, and its `day`
    is the first of them in the period.
    """

    kind: Literal["task", "event", "birthday", "date"]
    day: date
    time: str | None = None
    entity: Mention
    field: str = ""
    last_day: date | None = None


class Agenda(Page[AgendaItem]):
    """What falls in some days, in order, with the queries that list the tasks, the events and what was due earlier.

    `events` finds a series only by its first start, whereas `event_count` counts every occurrence. `cancelled` has the
    first of what was called off, and `warnings` the repeating events that are listed only at their start.
    """

    tasks: Query | None = None
    overdue: Query | None = None
    events: Query | None = None
    event_count: int = 0
    cancelled: list[AgendaItem] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)


class Consolidated(Result):
    """What a run of `consolidate` did, and what there is now."""

    messages: int
    vectors: int
    episodes: int
    facts: int
    themes: int
