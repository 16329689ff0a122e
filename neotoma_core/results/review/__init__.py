"""What goes into the review queue, and what comes out of it."""

from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import Field as Default

from neotoma_core.model.ids import subject_of, with_version
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.model.values.text import Json, canonical
from neotoma_core.model.values.types import FieldType
from neotoma_core.results.agents import AgentWrite, ProposedWrite
from neotoma_core.results.base import Result
from neotoma_core.results.entities import Entity, Mention
from neotoma_core.results.entities.provenance import FieldChange, Source

Kind: TypeAlias = Literal["field", "type", "alias", "retype", "duplicate", "conflict", "fact", "filing", "write"]
Origin: TypeAlias = Literal["rule", "model", "agent"]


class Sample(Result):
    """A value, with its entity and its source."""

    value: Json
    entity_id: str
    entity_name: str
    source: Source
    note: str = ""


class ValueCount(Result):
    """How often a value was seen."""

    value: Json
    count: int


class Confidence(Result):
    """A score from 0 to 1 that is computed from the data, with its parts.

    `share` is the part of the `looked_at` values that convert without loss; for a duplicate, how well the two agree.
    """

    score: float
    entities: int
    sources: int
    share: float
    looked_at: int


class Advice(Result):
    """What a model or an agent says about a suggestion. `edits` are the arguments with which to approve its version."""

    origin: Origin
    by: str
    summary: str
    reason: str
    edits: dict[str, Json]
    confidence: Confidence
    demo: bool
    model: str | None = None
    """The model that an agent says it runs on."""


class ProposedRule(Result):
    """The conditions of a filing rule that a suggestion would add, and the ref field that the rule fills."""

    entity_type: str
    where: list[str]
    field: str


class ProposedFiling(Result):
    """What a filing suggestion would do. With neither a `target` nor a `new_company`, the owner must choose.

    `counts` gives the records that wait, by type. `labels` tells the suggestion's entities apart, by id.
    `category` is the one that an earlier rule gives the same target.
    """

    rules: list[ProposedRule]
    counts: dict[str, int]
    target: str | None
    new_company: str | None
    category: str | None
    labels: dict[str, str]


class ProposedValues(Result):
    """A filing rule that sets something other than a payee."""

    where: list[str]
    set: dict[str, Json]


class Suggestion(Result):
    """A pending proposal. It changes nothing until it is approved. `impact` counts the entities that it touches."""

    id: str
    kind: Kind
    origin: Origin
    entity_type: str
    field: str | None = None
    field_type: FieldType | None = None
    title: str
    reason: str
    impact: int
    confidence: Confidence
    keys: list[str] = Default(default_factory=list)
    """The names under which the values are preserved now."""
    onto: str | None = None
    """The existing field or type that an alias would lead to."""
    definition: Field | None = None
    type_definition: Schema | None = None
    folds: dict[str, str] = Default(default_factory=dict)
    """The fields and types that are offered as one with another, each with that other. `apart` takes these names."""
    left_out: list[str] = Default(default_factory=list)
    """The columns that only number a file's rows. They get no field, and stay preserved."""
    entities: list[Mention] = Default(default_factory=list)
    value: Json = None
    quote: str | None = None
    source: Mention | None = None
    samples: list[Sample] = Default(default_factory=list)
    values: list[ValueCount] = Default(default_factory=list)
    filing: ProposedFiling | None = None
    write: ProposedWrite | None = None
    rule: ProposedValues | None = None
    settles_invoice: bool = False
    """Whether this is the fact that a payment settles an invoice. `entities` has the payments, then the invoices."""
    choices: list[str] = Default(default_factory=list)
    """The payments or invoices that fit equally well, of which `onto` must name one.

    Where agents disagree, their names: first the one whose value stands, which `onto` may replace by the other.
    """
    by: str | None = None
    advice: list[Advice] = Default(default_factory=list)
    replaces: list["Suggestion"] = Default(default_factory=list)
    """The rules' cards that this vetted version stands in for. Each can still be approved by its own id."""
    demo: bool = False

    @property
    def subject(self) -> str:
        return subject_of(self.id)

    def versioned(self, *more: Json) -> "Suggestion":
        """Return the card under an id that changes when the schema that it proposes does."""
        proposed = self.model_dump(mode="json", include={"onto", "definition", "type_definition"})
        if proposed["definition"]:
            proposed["definition"]["choices"].sort()
        return self.model_copy(update={"id": with_version(self.id, canonical([proposed, *more]))})


class PreviewRow(Result):
    """An entity before and after. `before` is missing if the entity would be new."""

    before: Entity | None
    after: Entity
    changes: list[FieldChange]


class Preview(Result):
    """What a decision would do. The counts are exact; `rows`, `failures` and `dated` are samples of them."""

    title: str
    diff: list[str] = Default(default_factory=list)
    entities: int
    converted: int = 0
    unconverted: int = 0
    """Values that would be preserved afterwards."""
    created: int = 0
    """Entities that refs would start."""
    joined: int = 0
    """Entities that would be merged into another."""
    joins: list[Sample] = Default(default_factory=list)
    """Some of them, each with the name of the entity that it would join."""
    overlaps: int = 0
    """Entities that already have a value for a field that would get more."""
    events: int = 0
    """Items that would appear on the timeline."""
    lost_events: int = 0
    """Items that would leave it."""
    lost: int = 0
    """Values that entities show now, and that would be left only in their history. `leaving` has samples."""
    leaving: list[Sample] = Default(default_factory=list)
    rows: list[PreviewRow] = Default(default_factory=list)
    failures: list[Sample] = Default(default_factory=list)
    dated: list[Sample] = Default(default_factory=list)
    writes: list[AgentWrite] = Default(default_factory=list)
    """The held writes that would be made, as before and after."""


class FilingPreview(Preview):
    """What a rule would do. Of the entities that it `fits`, `count` would have a value from it."""

    fits: int
    count: int


class Decision(Result):
    """A verdict on a suggestion. It is `standing` unless it was undone or a later one replaced it."""

    suggestion_id: str
    verdict: Literal["approved", "rejected", "reopened"]
    kind: Kind
    entity_type: str
    field: str | None
    title: str
    reason: str
    actor: str
    recorded_at: datetime
    change_id: str
    undone: bool
    standing: bool
    batch: str | None = None
    """The first change of those that one call of `approve_each` or `reject_each` made."""


class Filed(Result):
    """The answer to a proposal. Filing the same one again gives its first change."""

    change_id: str
    suggestion: Suggestion


class HeldBack(Result):
    """A preserved key that the promotion rule did not promote, and why."""

    entity_type: str
    key: str
    reason: str


class Promoted(Result):
    """A run of the promotion rule: one change, or none if nothing qualified. `held_back` says why, by field."""

    change_id: str | None
    items: list[Suggestion]
    total: int
    held_back: dict[str, str]
    held_back_keys: list[HeldBack] = Default(default_factory=list)
    """The same as `held_back`, with each type and key apart."""


class Plan(Result):
    """A schema change that can be previewed, and applied while `base` is still the type's current version."""

    definition: Schema
    base: int | None
    reason: str
    retired: list[str] = Default(default_factory=list)
    folded: str | None = None
    """The type that becomes an alias of this one. Entities that then prove to be the same are merged."""
