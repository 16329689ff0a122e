"""Makes one version's change to a schema that may differ from the one that it was made from: a three-way merge."""

from neotoma_core.errors import NeotomaError
from neotoma_core.model.schema.definition import Schema, validated
from neotoma_core.model.values.text import Json

_ABSENT = object()


class _Conflict(Exception):
    """The change alters a part that is no longer as it found it."""


def rebased(before: Schema | None, after: Schema, onto: Schema | None) -> Schema | None:
    """Return `onto` with the change from `before` to `after`, or None if that change needs what `onto` lacks."""
    if before is None or onto is None:
        return after if before is onto else None
    try:
        return validated(_merged(before.model_dump(), after.model_dump(), onto.model_dump()), after.name)
    except (_Conflict, NeotomaError):
        return None


def _merged(before: Json, after: Json, onto: Json) -> Json:
    sides = (before, after, onto)
    if all(type(side) is dict for side in sides):
        parts = {key: _merged(*(side.get(key, _ABSENT) for side in sides)) for key in {*before, *after, *onto}}
        return {key: parts[key] for key in _ordered(*map(list, sides)) if parts[key] is not _ABSENT}
    if before == after:
        return onto
    if before == onto:
        return after
    if all(type(side) is list and all(type(one) is str for one in side) for side in sides):
        if any((one in before) != (one in onto) for one in {*before} ^ {*after}):
            raise _Conflict
        return _ordered(*sides)
    raise _Conflict


def _ordered(before: list[str], after: list[str], onto: list[str]) -> list[str]:
    """Return the names of `after` that `onto` has not lost, in their order, and in their places those it gained."""
    names = [name for name in after if name in onto or name not in before]
    for place, name in enumerate(onto):
        if name not in before and name not in after:
            names.insert(max((names.index(one) + 1 for one in onto[:place] if one in names), default=0), name)
    return names
