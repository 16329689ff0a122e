"""An entity's history as the reducer sees it: the entries about it, and its merges and splits."""

from collections.abc import Callable, Mapping
from datetime import UTC, tzinfo
from operator import attrgetter
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from neotoma_core.model.values.text import Json, clip, fold

Refs: TypeAlias = Mapping[str, Mapping[str, str]]
"""For each key of a record that held a ref: the text as given, and the id that it was resolved to."""

OWNER = "owner"
PROMOTION_RULE = "promotion rule"
"""The actor of the changes that the owner's promotion rule makes. No caller may take this name."""

AGENT_RANK, IMPORT_RANK, OWNER_RANK = 0, 1, 2
EMPTY: Mapping[str, Json] = MappingProxyType({})
CLAIMS, VISIBILITY = ("observation", "correction"), ("delete", "restore")
"""The kinds of entry that give values, and those that hide or show an entity."""

KEPT_IN_MERGE = "kept through a merge"
"""The `match` of a correction by which a merge keeps a value that the other side would have replaced."""

stamp_of: Callable[[object], tuple[int, int]] = attrgetter("at", "seq")
"""Return when an entry or a claim was observed, then its position: between equal times the later write wins."""


class Entry(NamedTuple):
    """One thing said about one entity. Entries sort by when they were observed, then by when they were written."""

    at: int
    seq: int
    kind: str
    entity: str
    fields: Mapping[str, Json]
    refs: Refs = EMPTY
    rank: int = OWNER_RANK
    zone: tzinfo = UTC
    payload: Mapping[str, Json] = EMPTY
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


def agent_name(claimed: str | None) -> str:
    """Return the actor for a client's name. A name that resembles the owner's gets "(agent)" added."""
    name = clip("".join(filter(str.isprintable, claimed or "")), 80)
    return f"{name or 'unnamed'} (agent)" if fold(name) in ("", OWNER, "you", PROMOTION_RULE) else name
