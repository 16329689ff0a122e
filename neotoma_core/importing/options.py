"""Checks the options that a caller gives for an import."""

from collections.abc import Mapping
from datetime import tzinfo
from typing import Any, Literal

from neotoma_core import clock
from neotoma_core.errors import NeotomaError
from neotoma_core.importers.reading import Options
from neotoma_core.model.records import checked_text, observed_at, plain, type_name
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import from_micros

_OWN = ("entity_type", "day_first", "decimal_mark", "encoding", "account", "columns")


def checked_options(
    entity_type: object,
    day_first: bool | None,
    decimal_mark: Literal[".", ","] | None,
    encoding: object,
    account: object,
    columns: object,
    zone: tzinfo,
) -> Options:
    """Return the options as importers take them, or refuse one of the wrong kind."""
    if decimal_mark not in (None, ".", ","):
        raise NeotomaError('decimal_mark must be "." or ",".')
    mapping = {} if columns is None else plain(columns, "columns")
    if type(mapping) is not dict or not all(isinstance(field, str | None) for field in mapping.values()):
        raise NeotomaError('columns maps each header to a field, or to None: {"Handy": "phone"}.')
    return Options(
        entity_type=None if entity_type is None else type_name(entity_type),
        day_first=None if day_first is None else bool(day_first),
        decimal_mark=decimal_mark,
        account=None if account is None else checked_text(account, "account").strip() or None,
        encoding=None if encoding is None else checked_text(encoding, "encoding"),
        columns=mapping,
        zone=zone,
    )


def from_arguments(given: Mapping[str, Any], zone: tzinfo) -> tuple[Options, int | None]:
    """Return the options and the `as_of` among the named arguments of an import."""
    if unknown := sorted(given.keys() - {*_OWN, "as_of"}):
        cause = f"There is no option {unknown[0]}. The options are {', '.join(_OWN)} and as_of."
        raise NeotomaError(cause, code="bad_argument", argument=unknown[0])
    if not isinstance(given.get("day_first"), bool | None):
        raise NeotomaError("day_first is True, False or None.", code="bad_argument", argument="day_first")
    arguments: dict[str, Any] = {name: given.get(name) for name in _OWN}
    as_of = None if given.get("as_of") is None else observed_at(given["as_of"], zone, clock.now(), "as_of")
    return checked_options(zone=zone, **arguments), as_of


def as_arguments(given: Mapping[str, Any], zone: tzinfo) -> dict[str, Json]:
    """Return those of an import's named arguments that say something, checked, and as JSON that can be kept."""
    options, as_of = from_arguments(given, zone)
    said = {name: getattr(options, name) for name in _OWN}
    said["as_of"] = None if as_of is None else from_micros(as_of).isoformat()
    return {name: value for name, value in said.items() if value not in (None, {})}


def options_by_file(files: object, shared: Options) -> dict[str, Options]:
    """Return the options of each file that has its own, by its path within the import. `shared` gives the rest."""
    given = {} if files is None else plain(files, "files")
    if type(given) is not dict or not all(type(own) is dict and own.keys() <= {*_OWN} for own in given.values()):
        raise NeotomaError(f"files maps the path of each file to its options, which may be {', '.join(_OWN)}.")
    found = {}
    for path, own in given.items():
        values: dict[str, Any] = {key: getattr(shared, key) if own.get(key) is None else own[key] for key in _OWN}
        found[path] = checked_options(**values, zone=shared.zone)
    return found
