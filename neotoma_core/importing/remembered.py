"""Reads a table with the choices that the owner made for earlier tables of its layout.

The log is the memory: each source lists the options that the owner gave for it, so undoing an import forgets them.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.importers import Options, Parsed
from neotoma_core.importing.earlier_options import Read
from neotoma_core.importing.payments import statement_accounts
from neotoma_core.model.values.text import Json, label, quoted
from neotoma_core.results import Notice, Remembered
from neotoma_core.store import Session, lookups

_CONVENTIONS = ("day_first", "decimal_mark", "encoding")
_ANY_ANSWERS: dict[str, Json] = {"day_first": True, "decimal_mark": "."}
_PAYEE_TEXTS = ("description", "counterparty")
_PROBES = ("untyped_row", "transaction")
"""The types under which a refused file shows its columns: one without a schema, and one that needs no header."""


class Reading(NamedTuple):
    """A file as it is read, with the options in force, what was remembered, and what its source is to log."""

    parsed: Parsed
    options: Options
    remembered: Remembered | None
    logged: dict[str, Json]


class Choices:
    """The owner's standing choices, without those of the imports that are being `replaced`."""

    def __init__(self, session: Session, replaced: Collection[str]) -> None:
        self._session, self._replaced = session, replaced

    @cached_property
    def _sources(self) -> list[lookups.ChosenFor]:
        with self._session.reading() as reader:
            return [one for one in lookups.owners_choices(reader) if one.change_id not in self._replaced]

    @cached_property
    def _layouts(self) -> dict[frozenset[str], list[lookups.ChosenFor]]:
        found: dict[frozenset[str], list[lookups.ChosenFor]] = {}
        for one in self._sources:
            found.setdefault(frozenset(one.columns), []).append(one)
        return {layout: sources for layout, sources in found.items() if layout}

    @cached_property
    def _accounts(self) -> statement_accounts.Accounts:
        return statement_accounts.Accounts(self._session, self._sources)

    def reading(self, read: Read, given: Options, name: str) -> Reading:
        """Read a file with the options that were given, and the remembered ones where those leave something open."""
        parsed, options, used = self._with_layout(read, given)
        chosen = {key: getattr(given, key) for key in ("entity_type", "columns", *_CONVENTIONS)}
        chosen = {key: value for key, value in chosen.items() if value not in (None, {})}
        logged: dict[str, Json] = {"chosen": chosen} if parsed.columns and (chosen or used) else {}
        if statement_accounts.is_statement(parsed):
            parsed, options, kept = self._preserving(read, options, parsed)
            parsed, options, evidence = self._accounts.reading(read, options, parsed)
            parsed.warnings += map(_still_preserved, kept.items())
            logged |= {"statement": evidence} if evidence else {}
            used |= {"account": options.account} if options.account != given.account else {}
        parsed.choices |= {"type": used["entity_type"]} if "entity_type" in used else {}
        return Reading(parsed, options, Remembered(file=name, options=used) if used else None, logged)

    def _preserving(self, read: Read, options: Options, parsed: Parsed) -> tuple[Parsed, Options, dict[str, str]]:
        """Leave a column of text preserved if the layout's stored payments have it so, since rules may rest on it."""
        with self._session.reading() as reader:
            earlier, lens = lookups.last_mapping(reader, parsed.columns), reader.catalog.lens("transaction")
        said = set(map(label, options.columns))
        kept = {
            key: field
            for key, field in parsed.columns.items()
            if field in _PAYEE_TEXTS and earlier.get(key, field) is None and label(key) not in said
            if not lens.field(key)
        }
        if kept:
            options = replace(options, columns={**options.columns, **dict.fromkeys(kept)})
        return read(options) if kept else parsed, options, kept

    def _with_layout(self, read: Read, given: Options) -> tuple[Parsed, Options, dict[str, Json]]:
        try:
            parsed = read(given)
        except NeotomaError as error:
            known = self._layout_of(read, given, error)
            if not known or not (found := self._remembering(read, given, known)):
                raise
            return found
        if not parsed.columns or (layout := frozenset(parsed.columns)) not in self._layouts:
            return parsed, given, {}
        return self._remembering(read, given, layout, parsed) or (read(given), given, {})

    def _layout_of(self, read: Read, given: Options, refusal: NeotomaError) -> frozenset[str] | None:
        """Return the layout of a file that was refused, if it is a known one."""
        for probe in _PROBES if self._layouts else ():
            with suppress(NeotomaError):
                options = replace(given, entity_type=probe, columns={})
                layout = frozenset(_answered(read, options, _ANY_ANSWERS)[0].columns)
                # Without a header, the number of columns is too little to give a file its type.
                is_bare = refusal.code == "no_type_given" and all(key.startswith("column ") for key in layout)
                if layout in self._layouts and not is_bare:
                    return layout
        return None

    def _remembering(
        self, read: Read, given: Options, layout: frozenset[str], plain: Parsed | None = None
    ) -> tuple[Parsed, Options, dict[str, Json]] | None:
        """Read a file with its layout's choices. None if they no longer fit, as when a field has been removed."""
        kept, used = _folded(self._layouts[layout], given), dict[str, Json]()
        if "entity_type" in kept and not given.entity_type:
            used["entity_type"] = kept["entity_type"]
        if columns := kept.get("columns"):
            used["columns"] = columns
        options = replace(given, entity_type=used.get("entity_type", given.entity_type))
        options = replace(options, columns={**used.get("columns", {}), **given.columns})
        try:
            parsed, options, answers = _answered(read, options, kept, None if used else plain)
        except NeotomaError as error:
            if error.details.get("argument") in _CONVENTIONS or error.code == "amount_sign":
                raise
            return None
        return parsed, options, used | answers


def _still_preserved(mapping: tuple[str, str]) -> Notice:
    column, field = mapping
    return Notice(
        code="still_preserved",
        cause=f"The column {quoted(column)} is preserved, as in the last such statement, but looks like the {field}. "
        "Map it to that field to find payees by it.",
        details={"column": column, "field": field},
    )


def _folded(sources: list[lookups.ChosenFor], given: Options) -> dict[str, Json]:
    """Return the latest choice of each kind. A mapping holds for its type, and gives way to one that is given."""
    kept: dict[str, Json] = {key: value for one in sources for key, value in one.chosen.items()}
    wanted, columns = given.entity_type or kept.get("entity_type"), dict[str, Json]()
    for one in sources:
        if wanted in (None, one.entity_type, one.chosen.get("entity_type")):
            columns = _without(columns, one.chosen.get("columns", {})) | one.chosen.get("columns", {})
    return kept | {"columns": _without(columns, given.columns)}


def _without(columns: Mapping[str, Json], later: Mapping[str, Json]) -> dict[str, Json]:
    """Return a mapping without the headers that a later one maps, or whose fields it feeds from others."""
    headers, fields = set(map(label, later)), set(filter(None, later.values())) - {"other_details"}
    return {key: field for key, field in columns.items() if label(key) not in headers and field not in fields}


def _answered(
    read: Read, options: Options, answers: Mapping[str, Json], parsed: Parsed | None = None
) -> tuple[Parsed, Options, dict[str, Json]]:
    """Read a file, and take a convention from `answers` only where its own evidence leaves that open."""
    used: dict[str, Json] = {}
    while True:
        try:
            parsed = parsed or read(options)
            asked = [_question(one) for one in parsed.warnings if isinstance(one, Notice)]
        except NeotomaError as error:
            asked = [_question(error)]
            if asked[0] not in _CONVENTIONS or asked[0] not in answers or getattr(options, asked[0]) is not None:
                raise
        new = {key: answers[key] for key in _CONVENTIONS if key in asked and key in answers}
        new = {key: value for key, value in new.items() if getattr(options, key) is None}
        if parsed and not new:
            return parsed, options, used
        options, used, parsed = replace(options, **new), used | new, None


def _question(about: Notice | NeotomaError) -> str:
    return "encoding" if about.code == "guessed_encoding" else str(about.details.get("argument"))
