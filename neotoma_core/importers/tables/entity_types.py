"""The type of each record in a file: its own, else the one that the owner gave."""

from collections.abc import Callable, Collection

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.importers.reading import Options
from neotoma_core.importers.tables.headers import is_telling
from neotoma_core.model.records import type_name
from neotoma_core.model.schema.lens import Catalog, Lens
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.model.values.types import is_blank

MAX_TYPES = 500


def lenses_for(options: Options, catalog: Catalog) -> list[Lens]:
    """Return the lens of the type that the owner gave or, without one, the lens of every schema."""
    names = [type_name(options.entity_type)] if options.entity_type else sorted(catalog.schemas)
    return [catalog.lens(name) for name in names]


class Types:
    """Finds the lens for each record of one file."""

    def __init__(self, name: str, options: Options, catalog: Catalog, trial: Callable[[Lens], bool]) -> None:
        """`trial` reads the file as a type, and tells whether that gives good records."""
        self._name, self._catalog, self._trial = name, catalog, trial
        self.given = lenses_for(options, catalog)[0] if options.entity_type else None
        self._own: dict[str, Lens] = {}

    def lens(self, own: Json, keys: Collection[str], place: str) -> Lens | str:
        """Return the lens for a record's `entity_type` value, or the reason why that names no type."""
        if own is None or is_blank(own):
            if self.given:
                return self.given
            raise self._untyped(keys, place)
        if type(own) is str and own in self._own:
            return self._own[own]
        try:
            name = type_name(own)
        except NeotomaError:
            return f"its entity_type {quoted(str(own))} cannot name a type"
        if len(self._own) == MAX_TYPES:
            cause = f"{self._name} has more than {MAX_TYPES} values of entity_type, the limit."
            fix = "Rename that key if it does not name the type, and pass --type."
            raise NeotomaError(cause, code="too_many_types", fix=fix, file=self._name)
        return self._own.setdefault(own, self._catalog.lens(name))

    def warnings(self) -> list[str]:
        """Say once that records named another type than the owner did."""
        others = sorted({lens.type for lens in self._own.values() if lens is not self.given})
        if not (self.given and others):
            return []
        listed = ", ".join(others[:5]) + (" and more" if len(others) > 5 else "")
        return [f"{self._name}: records with their own entity_type ({listed}) keep it, and are not {self.given.type}."]

    def _untyped(self, keys: Collection[str], place: str) -> NeedsChoice:
        lenses = lenses_for(Options(), self._catalog)
        scores = dict.fromkeys((lens.type for lens in lenses), 0.0)
        for key in (key for key in keys if key.lower() not in ("type", "kind")):
            # A header that many types share, such as Name, says little.
            fitting = [lens.type for lens in lenses if len(key) <= 100 and is_telling(key, lens)]
            for name in fitting:
                scores[name] += 1 / len(fitting)
        ranked = sorted((lens for lens in lenses if scores[lens.type]), key=lambda lens: -scores[lens.type])
        fit = [lens.type for lens in ranked[:5] if self._trial(lens)]
        likeliest = [name for name in fit if scores[name] > scores[fit[0]] - 1e-9]
        if likeliest := likeliest if len(likeliest) <= 3 else []:
            fix = f"It looks like {' or '.join(likeliest)}: pass --type {likeliest[0]} if so, or a new type's name."
        else:
            fix = "Pass --type with a new type's name for what one record is, which keeps every value."
        cause = f"{self._name} does not say what type its records are."
        if self._own:
            cause = f"{self._name}, {place}: it has no entity_type, unlike the records before it."
        return NeedsChoice(
            cause,
            code="no_type_given",
            fix=fix,
            argument="entity_type",
            choices=[*scores],
            likely=likeliest,
            file=self._name,
        )
