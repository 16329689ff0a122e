"""Compares the names of fields and types by their words."""

from collections.abc import Iterable

from neotoma_core.review.inference.meanings import Relation, relation
from neotoma_core.store import Reader, settings


class Wording:
    def __init__(self, reader: Reader) -> None:
        self._settings = settings.load(reader.db)

    def of_fields(self, ours: Iterable[str], theirs: Iterable[str]) -> Relation:
        """Return how two fields, each with its spellings, stand to each other."""
        return self._between(list(ours), list(theirs), of_types=False)

    def of_types(self, ours: Iterable[str], theirs: Iterable[str]) -> Relation:
        """Return how two types, each with its aliases, stand to each other."""
        return self._between(list(ours), list(theirs), of_types=True)

    def _between(self, ours: list[str], theirs: list[str], *, of_types: bool) -> Relation:
        found = [relation(one, other, of_types=of_types) for one in ours for other in theirs]
        if Relation.SAME in found or found[0] != Relation.UNKNOWN:
            return Relation.SAME if Relation.SAME in found else found[0]
        return Relation.OPPOSED if Relation.OPPOSED in found else Relation.UNKNOWN
