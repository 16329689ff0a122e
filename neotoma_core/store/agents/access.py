"""Each agent's permissions. Like the settings they are no part of the log, and are read anew for every transaction."""

from collections.abc import Mapping
from functools import lru_cache

import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import OWNER, PROMOTION_RULE
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.text import fold, quoted
from neotoma_core.results import Permissions
from neotoma_core.store.file.database import Database

NEW_AGENTS = ""
"""The name under which the default is saved. No actor can have it."""

_UNBOUND = Permissions.model_construct(access="write", hidden_types=[])


def saved(db: Database) -> Mapping[str, Permissions]:
    """Return the permissions that the owner has set, by folded name. They are shared: do not alter them."""
    return _parsed(db.value("select value from settings where name = 'agents'") or "{}")


@lru_cache(maxsize=4)
def _parsed(text: str) -> Mapping[str, Permissions]:
    return {name: Permissions(**given) for name, given in orjson.loads(text).items()}


def save(db: Database, changed: Mapping[str, Permissions]) -> None:
    """Replace the permissions of some agents."""
    every = {**saved(db), **{fold(name): one for name, one in changed.items()}}
    text = orjson.dumps({name: one.model_dump() for name, one in every.items()}).decode()
    db.execute("insert or replace into settings values ('agents', ?)", (text,))


def of(db: Database, actor: str) -> Permissions:
    """Return what an actor may do now."""
    if actor in (OWNER, PROMOTION_RULE):
        return _UNBOUND
    every = saved(db)
    return every.get(fold(actor)) or every.get(NEW_AGENTS) or _UNBOUND


def hidden_names(permissions: Permissions, catalog: Catalog) -> frozenset[str]:
    """Return every name of the hidden types: their own and their aliases."""
    lenses = list(map(catalog.lens, permissions.hidden_types))
    aliases = (alias for lens in lenses if lens.schema for alias in lens.schema.aliases)
    return frozenset((*(lens.type for lens in lenses), *aliases))


def check_change(permissions: Permissions, kind: str) -> None:
    """Refuse a change that an agent's access does not let it make at once."""
    if permissions.access == "read":
        cause = "The owner lets this agent read, but not write. Nothing was stored."
        raise NeotomaError(cause, code="read_only", fix="Ask them for access.")
    if permissions.access == "review" and kind != "suggest":
        cause = f"The owner reviews this agent's writes, and this kind ({kind}) cannot wait for review."
        raise NeotomaError(cause, code="cannot_be_held", fix="Ask them to do it.", kind=kind)


def hidden_type(name: str) -> NeotomaError:
    """Return the refusal to read or write a hidden type."""
    cause = f"The owner has hidden the type {quoted(name)} from this agent, which can neither read nor write it."
    return NeotomaError(cause, code="hidden_type", type=name)


def partly_hidden(action: str) -> NeotomaError:
    """Return the refusal of something that would reach what an agent may not see."""
    cause = f"This agent cannot {action}, as that would reach what the owner keeps from it. Ask them to do it."
    return NeotomaError(cause, code="partly_hidden")
