"""CSV with any common separator: finding the separator, and splitting lines into cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import Text
from neotoma_core.importers.reading import Cells, Parsed, Upload
from neotoma_core.importers.tables.evidence.start import dated_share
from neotoma_core.importers.tables.layout import HEAD_ROWS, Vocabulary, find_header, width_of
from neotoma_core.importers.tables.table import read_table
from neotoma_core.model.records import MAX_TEXT

# Where two fit equally well, the one that is rarer in ordinary text is the separator.
_SEPARATORS = ("\t", ";", "|", ",")
_FRAMED = re.compile(r"([~^#*!])[|;,]\1")
"""A separator of three characters, such as `~|~`."""
_DECLARATION = re.compile(r'"?sep=([^\w"])"?[,;\t ]*', re.IGNORECASE)
_OPENING = re.compile(r' *"')
_QUOTED = re.compile(r'(?:[^"]++|"")*+')


def read_delimited(upload: Upload) -> Parsed:
    """Read a CSV file."""
    declared = _DECLARATION.fullmatch(next((text := upload.text).lines(), ""))
    separator = declared[1] if declared else _find_separator(text, Vocabulary(upload.options, upload.catalog))
    skip = 1 if declared else 0

    def rows() -> Iterator[Cells]:
        return split(islice(text.lines(), skip, None), separator, text.name, first_line=skip + 1)

    return read_table(rows, upload, replace(upload.parsed("csv"), choices={"separator": separator}))


def _find_separator(text: Text, vocabulary: Vocabulary) -> str:
    """Return the separator that gives the most telling header, then cells of dates and numbers, then even rows."""
    sample = list(islice((line[:100_000] for line in text.lines() if line.strip()), 4 * HEAD_ROWS))

    def fit(separator: str) -> tuple[float, ...]:
        rows: list[list[str]] = []
        # A wrong separator makes nonsense of the quotes; the rows before that still count.
        with suppress(NeotomaError):
            for row in split(sample, separator, text.name):
                if width_of(row.cells):
                    rows.append(row.cells)
        at = find_header(rows[:HEAD_ROWS], vocabulary) if rows else 0
        is_dated = dated_share(rows[:HEAD_ROWS][-20:]) >= 0.25
        if not rows or len(rows[at]) == 1:
            return vocabulary.count(rows[at]) if rows else 0, is_dated, False, separator == ","
        even = sum(len(row) == len(rows[at]) for row in rows[at:]) / len(rows[at:])
        return vocabulary.count(rows[at]), is_dated, True, even, len(rows[at]), -at

    framed = {found[0] for line in sample[:HEAD_ROWS] if (found := _FRAMED.search(line))}
    whole = [one for one in sorted(framed) if all(line.count(one) == line.count(one[1]) for line in sample)]
    return max((*whole, *_SEPARATORS), key=fit)


def split(lines: Iterable[str], separator: str, name: str, first_line: int = 1) -> Iterator[Cells]:
    """Split lines into rows of cells; a quoted cell may run over several lines."""
    if len(framed := separator) > 1:
        lines, separator = (line.replace(framed, framed[1]) for line in lines), framed[1]
    numbered = enumerate(lines, first_line)
    dialect = csv.reader((), delimiter=separator, strict=True).dialect
    padded_quote = re.compile(f'(?:^|{re.escape(separator)}) +"')
    for row, (number, line) in enumerate(numbered, 1):
        if len(line) > MAX_TEXT:
            raise NeotomaError(f"{name}, line {number}: it has over {MAX_TEXT:,} characters, the limit. Shorten it.")
        if '"' not in line:
            yield Cells(row, number, number, line.split(separator))
            continue
        # The csv module is fast, but it caps a cell's size for the whole process and misreads stray quotes.
        try:
            cells = None if ' "' in line and padded_quote.search(line) else next(csv.reader((line,), dialect))
        except csv.Error:
            cells = None
        last = number
        if cells is None:
            cells, last = _split_with_care(line, number, numbered, separator, name)
        yield Cells(row, number, last, cells)


def _split_with_care(
    line: str, number: int, following: Iterator[tuple[int, str]], separator: str, name: str
) -> tuple[list[str], int]:
    """Return the cells of the row that starts with the given line, and the number of its last line."""
    cells: list[str] = []
    start = 0
    while start <= len(line):
        if not (opening := _OPENING.match(line, start)):
            end = _cell_end(line, start, separator)
            cells.append(line[start:end])
            start = end + 1
            continue
        opened, inside, parts, size = number, opening.end(), [], 0
        while (close := _closing_quote(line, inside)) == len(line):
            parts.append(line[inside:])
            size += len(line) + 1
            number, line = next(following, (0, ""))
            if not number or size > MAX_TEXT:
                raise _unclosed(name, opened)
            inside = 0
        end = _cell_end(line, close + 1, separator)
        if not line[close + 1 : end].strip():
            cells.append("\n".join([*parts, line[inside:close]]).replace('""', '"'))
        elif parts or (end := _balanced_end(line, start, separator)) < 0:
            raise _unclosed(name, opened)
        else:
            # Quotes that nobody doubled, as in `"Bo" Lee` or `"the "big" one"`, are part of the text.
            cell = line[start:end].strip()
            cells.append(cell[1:-1] if cell.endswith('"') else cell)
        start = end + 1
    return cells, number


def _closing_quote(line: str, start: int) -> int:
    found = _QUOTED.match(line, start)
    return found.end() if found else start


def _cell_end(line: str, start: int, separator: str) -> int:
    end = line.find(separator, start)
    return len(line) if end < 0 else end


def _balanced_end(line: str, start: int, separator: str) -> int:
    """Return the first end of a cell before which its quotes pair up, or -1."""
    quotes = 0
    while start <= len(line):
        end = _cell_end(line, start, separator)
        quotes += line.count('"', start, end)
        if quotes % 2 == 0:
            return end
        start = end + 1
    return -1


def _unclosed(name: str, line: int) -> NeotomaError:
    return NeotomaError(
        f'{name}, line {line}: a quote (") opens a cell and is not closed, so the end of the row is unknown. '
        'Close or remove it, and write a quote inside a cell as "".'
    )
