"""Which fields of a new type tell two entities of one name apart, as its records did before it had a schema."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from neotoma_core.model.identity.occurrences import Named, lies_ahead
from neotoma_core.model.values.date_roles import Dated, occurrence_dates, role_of
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import text_key

_TRIED = 20


class Described(NamedTuple):
    """An entity's name and values by field, the fields that its first record set, and when it was last observed."""

    name: str
    values: Mapping[str, Json]
    from_start: set[str]
    at: int


def distinguishing_fields(entities: list[Described], candidates: Iterable[str], named: Named) -> list[str]:
    """Return the dates that say when a thing happened and, where the type is one of occurrences, whom it was about."""
    dates = [(one, occurrence_dates(one.values)) for one in entities]
    later = _later_stages(dates)
    dates = [(one, {field: date for field, date in dated.items() if field not in later}) for one, dated in dates]
    namesakes = Counter(one.name for one, dated in dates if dated)
    when, is_sure = list[str](), False
    for field in (candidates := list(candidates)):
        holders = [(one, dated[field]) for one, dated in dates if field in dated]
        if len(holders) * 2 <= sum(field in one.values for one in entities):
            continue
        own = [one for one, date in holders if field in one.from_start and not lies_ahead(date, one.at)]
        if role_of(field) == "plain" or any(namesakes[one.name] > 1 for one in own):
            when, is_sure = [*when, field], True
        elif len(own) * 2 > len(holders):
            when.append(field)
    # A pet has a birthday and a vet, and is the same pet at another vet.
    others = [field for field in candidates if field not in when] if is_sure else []
    return when + [field for field in others if _names_entities(entities, field, named)]


def _later_stages(dates: list[tuple[Described, dict[str, Dated]]]) -> set[str]:
    """Return the dates that entities have beside a commoner one, as a bill has the day on which it was paid.

    A record with only such a date is news of an entity, unless two namesakes have that date.
    """
    counts = Counter(field for _, dated in dates for field in dated)
    per_name = Counter((one.name, field) for one, dated in dates for field in dated)
    beside = {field for _, dated in dates for field in dated if counts[field] < max(counts[other] for other in dated)}
    repeated = {field for (_, field), count in per_name.items() if count > 1}
    return {field for field in beside - repeated if role_of(field) != "plain"}


def _names_entities(entities: list[Described], field: str, named: Named) -> bool:
    values = {text_key(value): value for one in entities if (value := one.values.get(field)) is not None}
    tried = list(values.values())[:_TRIED]
    return sum(type(value) is str and bool(named(value)) for value in tried) * 2 >= max(len(tried), 1)
