"""The kinds of suggestion. A new kind is one module here, a line in `KINDS` and its name in `results.Kind`."""

from neotoma_core.review.kinds import alias, conflict, duplicate, fact, field, filing, retype, type, write
from neotoma_core.review.kinds.base import SuggestionKind

KINDS: dict[str, SuggestionKind] = {
    "field": field.NewField(),
    "type": type.NewType(),
    "alias": alias.Alias(),
    "retype": retype.Retype(),
    "duplicate": duplicate.Duplicate(),
    "conflict": conflict.Conflict(),
    "fact": fact.NewFact(),
    "filing": filing.Filing(),
    "write": write.Write(),
}
