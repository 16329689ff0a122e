"""The hashes of the agents' tokens. Like the permissions they are settings, and so no part of the log or an export."""

from collections.abc import Mapping

import orjson

from neotoma_core.results import Token
from neotoma_core.store.file.database import Database


def saved(db: Database) -> dict[str, Token]:
    """Return the tokens by their hashes, oldest first."""
    given = orjson.loads(db.value("select value from settings where name = 'tokens'") or "{}")
    return {digest: Token(**one) for digest, one in given.items()}


def save(db: Database, tokens: Mapping[str, Token]) -> None:
    """Replace the tokens."""
    text = orjson.dumps({digest: one.model_dump() for digest, one in tokens.items()}).decode()
    db.execute("insert or replace into settings values ('tokens', ?)", (text,))
