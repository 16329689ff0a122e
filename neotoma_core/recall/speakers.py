"""Which speakers of a chat are the owner."""

from collections.abc import Mapping

from neotoma_core.model.values.text import Json, as_text, fold, word_set
from neotoma_core.model.values.types import elements

_SELF = word_set("user owner me i human you self myself")


def owner_speakers(name: str = "", fields: Mapping[str, Json] | None = None) -> set[str]:
    """Return the folded speakers who are the owner: `user` and the like, and their contact's names and addresses."""
    emails = map(as_text, elements((fields or {}).get("email")))
    return {*_SELF, *map(fold, (name, *name.split()[:1], *emails))} - {""}
