"""Compares the names of fields and types: by their words and, where those say nothing, by embeddings if they are on."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from neotoma_core.model.values.text import slug
from neotoma_core.review.inference.meanings import Relation, relation
from neotoma_core.store import Reader, settings

if TYPE_CHECKING:
    from neotoma_core.recall.embeddings.embedder import Embedder, Floats

_CLOSE = 0.65
"""How far from unrelated to equal two names must lie. Opposites lie as close, so the values must still agree."""


class Wording:
    def __init__(self, reader: Reader) -> None:
        self._settings = settings.load(reader.db)

    @cached_property
    def _model(self) -> "Embedder | None":
        if not self._settings.embeddings:
            return None
        from neotoma_core.recall.embeddings import vectors  # It loads numpy, which is slow.

        return vectors.usable(self._settings)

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
        if Relation.OPPOSED in found:
            return Relation.OPPOSED
        model = self._model
        is_close = model and _vector(model, ours[0]) @ _vector(model, theirs[0]) >= model.cosine_at(_CLOSE)
        return Relation.RELATED if is_close else Relation.UNKNOWN


@lru_cache(maxsize=1024)
def _vector(model: "Embedder", name: str) -> "Floats":
    return model.embed(slug(name).replace("_", " "))
