"""Where a value came from, and what it has been."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import Field

from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.text import Json, same
from neotoma_core.results.base import Page, Result
from neotoma_core.results.filing import FilingRule
from neotoma_core.results.schemas import Admission


class Source(Result):
    """Where an observation came from: a place in an imported file, a direct write, or an approved suggestion."""

    kind: Literal["file", "write", "suggestion"]
    name: str
    place: str | None = None
    line: int | None = None
    last_line: int | None = None
    id: str | None = None
    actor: str | None = None
    """Who made a direct write."""

    def __str__(self) -> str:
        return f"{self.name}, {self.place}" if self.place else self.name


class Decided(Result):
    """A decision behind a value: a `merge`, or the verdict on a suggestion of some other kind, such as a `conflict`."""

    kind: str
    verdict: Literal["approved", "rejected", "reopened"]
    title: str
    reason: str
    actor: str
    recorded_at: datetime
    change_id: str
    field: str | None = None
    model: str | None = None
    agent: str | None = None
    advice_taken: bool = False
    """Whether what was approved is what that model or agent proposed."""


class Attribution(Result):
    """Who said something, when and where. What a merge said again in order to keep it is of the kind `merge`.

    In a history, a value that a filing rule gives is attributed to that rule, with the kind `filing_rule`.
    """

    id: str
    kind: str
    observed_at: datetime
    recorded_at: datetime
    actor: str
    change_id: str
    source: Source
    source_message: str | None = None
    quote: str | None = None
    """For an approved fact, the words in `source_message` that its suggestion quoted."""
    decision: Decided | None = None


class Observation(Attribution):
    """All that one source said about one entity, as given, and how it was matched to the entity."""

    entity_id: str
    fields: dict[str, Json]
    match: str | None = None


class Evidence(Attribution):
    """What one observation said about one field: as `typed` in the file, as `given` to the log, and as read."""

    value: Json
    given: Json
    typed: str | None = None
    outcome: Literal["current", "agrees", "superseded", "overruled", "preserved"]
    explanation: str


class Element(Result):
    """An element of a list, with the observation that brought it."""

    value: Json
    observation: Evidence


class Provenance(Result):
    """Why a field has its value. The winning observation comes first."""

    entity_id: str
    field: str
    value: Json
    policy: Literal["latest", "earliest", "priority", "union", "pinned", "default", "preserved", "filed"]
    explanation: str
    observations: list[Evidence]
    total: int
    elements: list[Element]
    admitted: Admission | None
    names: dict[str, str]
    decisions: list[Decided] = Field(default_factory=list)
    """The merges, settled conflicts and approvals that bear on the value, oldest first."""
    rule: FilingRule | None = None
    """The filing rule that gave the value, if the policy is `filed`."""
    matched: dict[str, Json] = Field(default_factory=dict)
    """The observed values that the rule's conditions read, by field."""


class Excerpt(Result):
    """An observation's own text in its source. `lines` starts at line `first_line` and includes some context."""

    source: Source
    first_line: int
    lines: list[str]
    header: list[str]


class Step(Result):
    """A value that a field had for a time. `repeats` counts the later observations that said it again."""

    field: str
    value: Json
    preserved: bool
    since: datetime
    until: datetime | None
    repeats: int
    observation: Attribution


class History(Page[Step]):
    """Each field's values over time, oldest first."""

    names: dict[str, str]


class FieldChange(Result):
    """A field's value before and after."""

    field: str
    before: Json
    after: Json


def field_changes(before: Snapshot, after: Snapshot, names: Iterable[str] | None = None) -> list[FieldChange]:
    """Return the old and new value under each name that differs: of the field, or else of what is preserved."""
    every = {*before.fields, *after.fields, *before.preserved, *after.preserved}
    changes = []
    for name in sorted(every) if names is None else names:
        for old, new in ((before.fields, after.fields), (before.preserved, after.preserved)):
            if not same(old.get(name), new.get(name)):
                changes.append(FieldChange(field=name, before=old.get(name), after=new.get(name)))
                break
    return changes
