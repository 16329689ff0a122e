"""Checks the options that a caller gives for an import."""

from datetime import tzinfo
from typing import Literal

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.reading import Options
from neotoma_core.model.records import checked_text, plain, type_name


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
    mapping = {} if columns is None else plain(columns, "columns")
    if type(mapping) is not dict or not all(isinstance(field, str | None) for field in mapping.values()):
        raise NeotomaError('columns maps each header to a field, or to None: {"Handy": "phone"}.')
    return Options(
        entity_type=None if entity_type is None else type_name(entity_type),
        day_first=day_first,
        decimal_mark=decimal_mark,
        account=None if account is None else checked_text(account, "account").strip() or None,
        encoding=None if encoding is None else checked_text(encoding, "encoding"),
        columns=mapping,
        zone=zone,
    )
