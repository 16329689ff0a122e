"""A statement's dates that no single cell shows to be dates: six bare digits, or a day and month without a year."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.reading import Cells
from neotoma_core.importers.tables.cells.dates import days_of, is_date
from neotoma_core.importers.tables.evidence.payments import Evidence
from neotoma_core.importers.tables.evidence.sample import SAMPLE_ROWS
from neotoma_core.importers.tables.evidence.start import dated_share
from neotoma_core.importers.tables.headers import distinct_keys
from neotoma_core.importers.tables.layout import HEAD_ROWS, Rows, width_of
from neotoma_core.model.values.text import quoted

_SIX = re.compile(r"(\d\d)(\d\d)(\d\d)")
_YEARLESS = (
    (re.compile(r"\d\d?/\d\d?"), "{cell}/{year}"),
    (re.compile(r"\d\d?\.\d\d?\."), "{cell}{year}"),
    (re.compile(r"\d\d? [^\W\d_]{3,9}\.?|[^\W\d_]{3,9} \d\d?"), "{cell} {year}"),
    (re.compile(r"\d\d?[月월] ?\d\d?[日일]"), "{year}年{cell}"),
)
_YEAR = re.compile(r"(?<![\d,])(20\d\d)(?=(?:[01]\d(?:[0-3]\d)?)?(?![\d,]|\.\d\d\b(?!\.)))")
_LEAP_YEAR = "2000"


class Respelt(NamedTuple):
    """A table's rows with whole dates, and what the report is to say of them."""

    rows: Rows
    warnings: list[str]


def with_whole_dates(rows: Rows, name: str, is_typed: bool) -> Respelt:
    """Write out a column of short dates, if the table has no others and is a statement with them.

    Dates whose year is unknown are refused, unless the owner named the type, and so asked for the rows as they are.
    """
    filled = ([cell.strip() for cell in row.cells[:100]] for row in rows() if width_of(row.cells))
    head = [*islice(filled, HEAD_ROWS)]
    for at in range(max(map(len, head), default=0)):
        start = next((row for row, cells in enumerate(head) if at < len(cells) and _is_short(cells[at])), None)
        if start is None or dated_share(head[start:]) >= 0.5:
            continue
        head += islice(filled, SAMPLE_ROWS - len(head))
        cells = [row[at] for row in head[start:] if at < len(row) and _is_short(row[at])]
        has_year = bool(_SIX.fullmatch(cells[0]))
        spell = _six_digits(cells) if has_year else _with_year(_LEAP_YEAR)
        if not (spell and 2 * len(cells) > len(head) - start and _is_statement(head, start, at, spell)):
            continue
        if not has_year:
            if not (year := _year(name, head[:start], cells)):
                if is_typed:
                    break
                raise _no_year(name, cells[0])
            spell = _with_year(year)
        said = f"{name}: its dates are short, and {quoted(cells[0])} was read as {spell(cells[0])}."
        return Respelt(_respelt(rows, at, spell), [said])
    return Respelt(rows, [])


def _is_short(cell: str) -> bool:
    return 2 < len(cell) < 14 and bool(_SIX.fullmatch(cell) or _with_year(_LEAP_YEAR)(cell) != cell)


def _with_year(year: str) -> Callable[[str], str]:
    def spell(cell: str) -> str:
        bare = cell.removeprefix("'")
        whole = next((form.format(cell=bare, year=year) for short, form in _YEARLESS if short.fullmatch(bare)), "")
        return whole if whole and is_date(whole) else cell

    return spell


def _six_digits(cells: Sequence[str]) -> Callable[[str], str] | None:
    """Find the year among three pairs of digits: it changes less than the other end does, and by one at most."""
    pairs = [found.groups() for cell in cells if (found := _SIX.fullmatch(cell))]
    first, last = (max(ends) - min(ends) for ends in ([int(pair[at]) for pair in pairs] for at in (0, 2)))
    form = r"20\1-\2-\3" if first < last else r"\1/\2/20\3"

    def spell(cell: str) -> str:
        return six.expand(form) if (six := _SIX.fullmatch(cell)) else cell

    return spell if first != last and min(first, last) < 2 and all(map(is_date, map(spell, cells))) else None


def _is_statement(head: Sequence[list[str]], start: int, at: int, spell: Callable[[str], str]) -> bool:
    rows = [[spell(cell) if place == at else cell for place, cell in enumerate(row)] for row in head[start:]]
    titles = head[start - 1] if start else []
    keys = distinct_keys([*titles, *[""] * (max(map(len, rows)) - len(titles))])
    shown = Evidence(keys, rows)
    return shown.date == keys[at] and shown.is_statement(is_likeliest=False)


def _year(name: str, above: Sequence[list[str]], cells: Sequence[str]) -> str | None:
    """Return the one year that the titles name, or else the file's name, unless the dates cross a new year."""
    years = {*_YEAR.findall(" ".join(map(" ".join, above)))} or {*_YEAR.findall(PurePosixPath(name).stem)}
    return years.pop() if len(years) == 1 and not _crosses_year([*map(_with_year(_LEAP_YEAR), cells)]) else None


def _no_year(name: str, sample: str) -> NeotomaError:
    return NeotomaError(
        f"{name}: its dates, such as {quoted(sample)}, have no year, and no one year is stated for all of them.",
        code="no_year",
        fix="Add the year to the dates or, if they are all of one year, to the file's name.",
        file=name,
    )


def _crosses_year(dates: Sequence[str]) -> bool:
    """Tell whether neighbours lie over half a year apart under each reading, as December and January do."""
    return all(any(abs(one - other) > 183 for one, other in pairwise(days)) for days in days_of(dates))


def _respelt(rows: Rows, at: int, spell: Callable[[str], str]) -> Rows:
    def respelt() -> Iterator[Cells]:
        for row in rows():
            cells = row.cells
            yield row._replace(cells=[*cells[:at], spell(cells[at].strip()), *cells[at + 1 :]]) if cells[at:] else row

    return respelt
