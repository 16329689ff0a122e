"""Receipts for writes, the changes in the log, and checks of the log."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from neotoma_core.results.base import Notice, Result
from neotoma_core.results.entities import Mention
from neotoma_core.results.entities.provenance import FieldChange


class Outcome(Result):
    """What a write did to one entity. The lists of text hold field names.

    `overruled` lost to the owner's correction, and `superseded` to another observation, such as one dated later.
    """

    id: str
    type: str
    name: str
    observation_id: str
    created: bool = False
    match: str | None = None
    changed: list[str] = Field(default_factory=list)
    preserved: list[str] = Field(default_factory=list)
    reasons: dict[str, str] = Field(default_factory=dict)
    nearest: dict[str, str] = Field(default_factory=dict)
    """For a preserved name, the known field that it is most like."""
    overruled: list[str] = Field(default_factory=list)
    superseded: list[str] = Field(default_factory=list)
    near: list[Mention] = Field(default_factory=list)
    deleted: bool = False


class Receipt(Result):
    """The answer to a write: its change, which `undo` takes, and its entities in the order of the input."""

    change_id: str
    summary: str
    entities: list[Outcome] = Field(default_factory=list)
    held: bool = False
    """Whether the write waits for the owner's review. It has then changed no entity."""


class SourceFile(Result):
    """An imported file, whose bytes the store keeps unless they held an entity that was erased."""

    id: str
    name: str
    size: int
    format: str
    rows: int
    has_bytes: bool
    change_id: str
    actor: str
    recorded_at: datetime
    undone: bool


class Change(Result):
    """One atomic write. `entities` holds the first few of the `touched` entities that are left."""

    id: str
    kind: str
    actor: str
    recorded_at: datetime
    summary: str
    undone: bool
    entities: list[Mention]
    touched: int
    file: SourceFile | None
    undoes: list[str] = Field(default_factory=list)
    """The ids of the changes that this one retracts."""


class Effect(Mention):
    """What an undo would do to one entity."""

    effect: Literal["disappears", "appears", "changes"]
    changes: list[FieldChange]


class UndoPreview(Result):
    """What an undo would do. The counts are exact, and `items` holds the first of the entities."""

    disappear: int
    appear: int
    change: int
    items: list[Effect]
    names: dict[str, str]


class Actor(Result):
    """Someone who has written, with how many changes they made and when they last did."""

    name: str
    changes: int
    last_at: datetime


class Verification(Result):
    """Whether the chain is intact and the projections equal a replay of the log. `problems` is `notices` as text.

    A `quick` check is of the chain alone.
    """

    ok: bool
    problems: list[str]
    entries: int
    notices: list[Notice] = Field(default_factory=list)
    quick: bool = False


class Rebuilt(Result):
    """A rebuild of the projections, with the number of entities that came out differently."""

    entries: int
    entities: int
    changed: int


class FilingReceipt(Receipt):
    """The receipt for a rule that was added or changed, with how many entities now have a value from it."""

    rule_id: str
    count: int
