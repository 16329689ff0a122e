"""A web page's table under a workbook's name, which is how some banks export to Excel."""

import re
from html.parser import HTMLParser

from neotoma_core.importers.reading import Cells, Format, Parsed, Upload
from neotoma_core.importers.tables.table import read_table


class _Rows(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[list[str]]] = [[]]
        self._cell: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            span = re.match(r"[0-9]{1,2}", dict(attrs).get("colspan") or "")
            self._cell = []
            self.rows[-1] += [self._cell, *[[] for _ in range(int(span[0]) - 1 if span else 0)]]
        elif tag in ("br", "p", "div"):
            self._cell.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self._cell = []

    def handle_data(self, data: str) -> None:
        self._cell.append(data)


def _fits(upload: Upload) -> bool:
    return upload.suffix == "xls" and upload.start.lstrip().startswith("<") and "<tr" in upload.start.lower()


def _read(upload: Upload) -> Parsed:
    parser = _Rows()
    # The parser raises at an unknown marked section.
    parser.feed("".join(upload.text.pieces()).replace("<![", "<!x"))
    texts = ([" ".join("".join(cell).split()) for cell in row] for row in parser.rows if row)
    rows = [Cells(number, 0, 0, cells) for number, cells in enumerate(texts, 1)]
    return read_table(lambda: iter(rows), upload, upload.parsed("html"))


FORMAT = Format(_fits, _read, max_bytes=100_000_000)
