"""The report of an import."""

from pydantic import Field

from neotoma_core.model.values.text import Json
from neotoma_core.results.base import Notice, Result
from neotoma_core.results.entities.provenance import FieldChange


class Problem(Result):
    """A part of a file that could not be read."""

    place: str
    line: int
    reason: str


def notice(cause: str, *, code: str = "note", fix: str = "", **details: Json) -> Notice:
    """Return a warning. One that only informs needs no code."""
    return Notice(code=code, cause=cause, fix=fix, details=details)


class Overwrite(FieldChange):
    """An existing value that an import changed."""

    entity_id: str
    entity_name: str
    entity_type: str


class NameMatch(Result):
    """A row that went into an existing entity with nothing but its name to show that they are the same."""

    place: str
    entity_id: str
    entity_name: str
    entity_type: str


class BalanceCheck(Result):
    """Whether a statement's payments lead to the balances in so many `rows`.

    `gaps` counts the rows where they do not. The oldest is `row`, at `line`, with its `stated` and `expected` balance.
    """

    file: str
    column: str
    rows: int
    gaps: int = 0
    row: int | None = None
    line: int | None = None
    stated: str | None = None
    expected: str | None = None


class Remembered(Result):
    """The `options` that a file was read with because the owner chose them for an earlier one of its layout.

    They are named as the arguments of `import_file` that override them.
    """

    file: str
    options: dict[str, Json]


class ImportReport(Result):
    """What an import did. `created`, `updated` and `skipped` add up to `total`.

    `skipped` is the rows that told nothing new (`unchanged`), those that could not be read (`unreadable`), and those
    that are left in the source on purpose, of which `discarded` counts the `spam`, `trash` and `drafts`.
    `samples` are the first records as they were read.
    `problems`, `overwrites` and `name_matches` are the first of `unreadable`, `overwritten` and `matched_by_name`.
    `warnings` is `notices` as text.
    """

    change_id: str | None
    file: str
    format: str
    encoding: str = ""
    repeated: bool = False
    total: int = 0
    created: int = 0
    updated: int = 0
    skipped: int = 0
    unchanged: int = 0
    unreadable: int = 0
    discarded: dict[str, int] = Field(default_factory=dict)
    overwritten: int = 0
    matched_by_name: int = 0
    types: dict[str, int] = Field(default_factory=dict)
    columns: dict[str, str | None] = Field(default_factory=dict)
    preserved: dict[str, int] = Field(default_factory=dict)
    choices: dict[str, Json] = Field(default_factory=dict)
    remembered: list[Remembered] = Field(default_factory=list)
    samples: list[dict[str, Json]] = Field(default_factory=list)
    problems: list[Problem] = Field(default_factory=list)
    overwrites: list[Overwrite] = Field(default_factory=list)
    name_matches: list[NameMatch] = Field(default_factory=list)
    balances: list[BalanceCheck] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)
    notices: list[Notice] = Field(default_factory=list)


def discards(report: ImportReport) -> str:
    """Return a report's `discarded` in words."""
    return ", ".join(f"{count:,} in {folder}" for folder, count in sorted(report.discarded.items()))


def warn(report: ImportReport, *warnings: Notice | str, prefix: str = "") -> None:
    """Add warnings to a report, as data and as text."""
    for one in (notice(one) if isinstance(one, str) else one for one in warnings):
        report.notices.append(one.model_copy(update={"cause": prefix + one.cause}))
        report.warnings.append(str(report.notices[-1]))
