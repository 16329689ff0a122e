"""The log's entries about entities, as the reducer sees them."""

from collections.abc import Mapping
from datetime import UTC, tzinfo
from types import MappingProxyType
from typing import Literal, NamedTuple, TypeAlias

from neotoma_core.model.values.text import Json

EntryKind: TypeAlias = Literal[
    "observation", "correction", "release", "removal", "binding", "link", "unlink", "delete", "restore"
]
Refs: TypeAlias = Mapping[str, Mapping[str, str]]
"""For each key of a record that held a ref: the text as given, and the id that it was resolved to."""

OWNER = "owner"
PROMOTION_RULE = "promotion rule"
"""The actor of the changes that the owner's promotion rule makes. No caller may take this name."""

AGENT_RANK, IMPORT_RANK, OWNER_RANK = 0, 1, 2
NO_REFS: Refs = MappingProxyType({})


class Entry(NamedTuple):
    """One thing said about one entity. Entries sort by when they were observed, then by when they were written."""

    at: int
    seq: int
    kind: EntryKind
    entity: str
    fields: Mapping[str, Json]
    refs: Refs = NO_REFS
    rank: int = OWNER_RANK
    zone: tzinfo = UTC
    payload: Mapping[str, Json] = MappingProxyType({})
    change: int = 0


class Move(NamedTuple):
    """A merge of `origin` into `target` or, with observations, a split of those from `origin` to `target`."""

    seq: int
    change: int
    origin: str
    target: str
    observations: tuple[int, ...] = ()


def rank_of(actor: str, change_kind: str) -> int:
    """Return a change's weight under the `priority` policy. An agent's import weighs as the agent does."""
    if actor != OWNER:
        return AGENT_RANK
    return IMPORT_RANK if change_kind == "import" else OWNER_RANK
