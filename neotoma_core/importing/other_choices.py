"""Imports a file again when the owner has chosen to read it another way."""

import codecs
from collections.abc import Collection, Mapping
from dataclasses import replace

from neotoma_core.errors import NeotomaError
from neotoma_core.importers import Options, Parsed
from neotoma_core.model.values.text import Json, label
from neotoma_core.results import ImportReport
from neotoma_core.store import Database, imports


def may_differ(options: Options, earlier: ImportReport, entity_type: str | None) -> bool:
    """Tell whether the options say enough for a file to be read again and compared."""
    said = (options.day_first, options.decimal_mark, options.encoding)
    return bool(options.columns) or any(one is not None for one in said) or _is_other_type(earlier, entity_type)


def _is_other_type(earlier: ImportReport, entity_type: str | None) -> bool:
    return bool(entity_type) and earlier.choices.get("type", entity_type) != entity_type


def completed(options: Options, earlier: ImportReport) -> Options:
    """Return options with the type and the account of the earlier import, where they name none."""
    entity_type, account = earlier.choices.get("type"), earlier.choices.get("account")
    return replace(options, entity_type=options.entity_type or entity_type, account=options.account or account)


def differ(options: Options, parsed: Parsed, earlier: ImportReport, entity_type: str | None) -> bool:
    """Tell whether an option makes this reading another than that of the earlier import."""
    named = set(map(label, options.columns))
    if any(earlier.columns.get(key, field) != field for key, field in parsed.columns.items() if label(key) in named):
        return True
    if _is_other_type(earlier, entity_type):
        return True
    if options.encoding and _codec(parsed.encoding) != _codec(earlier.encoding):
        return True
    now, then = _conventions(parsed.choices), _conventions(earlier.choices)
    is_said = options.day_first is not None or options.decimal_mark is not None
    return is_said and any(then.get(key, way) != way for key, way in now.items())


def _codec(name: str) -> str:
    return name and codecs.lookup(name).name.removesuffix("-sig")


def _conventions(choices: Mapping[str, Json]) -> dict[tuple[str, str], Json]:
    """Return how dates and numbers were read, by sheet and column."""
    found = {("", "day_first"): choices.get("day_first")}
    for sheet, own in {"": choices, **choices.get("sheets", {})}.items():
        found |= {(sheet, key): way for part in ("dates", "numbers") for key, way in own.get(part, {}).items()}
    return found


def check_whole(db: Database, changes: Collection[str], hashes: Collection[str], name: str) -> None:
    """Refuse to replace an import that brought other files too."""
    for change in sorted(changes):
        if not imports.hashes_of(db, change) <= set(hashes):
            raise NeotomaError(
                f"{name} was imported with other files in {change}, and these choices would read it differently.",
                code="imported_with_others",
                fix=f"Import all of those files with these choices, or first run `neotoma undo {change}`.",
                change_id=change,
            )
