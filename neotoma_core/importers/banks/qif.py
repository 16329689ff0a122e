"""Quicken's QIF, which has no ids and no currency, and does not say how it writes dates."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from neotoma_core.importers.banks.statements import (
    Payment,
    Statement,
    amount_reader,
    bank_format,
    day_in,
    one_line,
    without_amount,
)
from neotoma_core.importers.reading import Parsed, Place, Unread, Upload
from neotoma_core.importers.tables.cells.dates import DAY_FIRST, MONTH_FIRST, DateColumn, given_order, is_date
from neotoma_core.model.values.text import counted

_LISTS = ("cat", "class", "tag", "memorized", "prices", "security", "budget", "template", "invitem", "payee")
_TRADES = ("invst", "port", "401(k)/403(b)", "mutual")
_ORDERS = {"option:mdy": MONTH_FIRST, "option:dmy": DAY_FIRST}
_NUMERIC = re.compile(r"(\d\d?) ?([-/.]) ?(\d\d?) ?([-/.']) ?(\d{1,4})")


class _Record(NamedTuple):
    """The lines up to a `^`, each as its letter and its value, under the last `!` line."""

    section: str
    place: Place
    lines: list[tuple[str, str]]

    def get(self, code: str) -> str:
        return next((value for letter, value in self.lines if letter == code), "")

    @property
    def amount(self) -> str:
        return self.get("T") or self.get("U")


def _fits(upload: Upload) -> bool:
    is_headed = re.match(r"(?i)\s*!(?:type ?:|account\s|option:|clear:)", upload.start)
    return bool(is_headed) or (upload.suffix == "qif" and upload.has(r"[\r\n]\^", r"[\r\n][TU]"))


def _records(lines: Iterator[str]) -> Iterator[_Record]:
    section, held, first, last = "", list[tuple[str, str]](), 0, 0
    for number, line in enumerate(map(str.strip, lines), 1):
        code, value = line[:1], one_line(line[1:])
        # A second date starts a new payment, where a bank has left out the `^`.
        is_next = code == "D" and section != "account" and is_date(_date(value)) and "D" in dict(held[:50])
        if held and (code in ("^", "!") or is_next):
            yield _Record(section, Place(f"line {first}", first, last), held)
            held = []
        if code == "!" and not value.lower().startswith(("option", "clear")):
            section = value.lower().rpartition(":")[2].strip()
        elif code not in ("", "^", "!"):
            first, last = first if held else number, number
            held.append((code, value))
    if held:
        yield _Record(section, Place(f"line {first}", first, last), held)


def _date(typed: str) -> str:
    """Return a date as a table would have it. Quicken pads with spaces, and writes 2004 as `' 4`."""
    if not (found := _NUMERIC.fullmatch(typed)):
        return typed
    first, separator, second, mark, year = found.groups()
    if len(year) == 3 or (mark == "'" and len(year) < 3):
        year = str(int(year) + (1900 if len(year) == 3 else 2000))
    return separator.join((first, second, year.zfill(2)))


def _read(upload: Upload, parsed: Parsed) -> list[Statement]:
    statements, entries, trades = [Statement()], list[tuple[Statement, _Record]](), 0
    for record in _records(upload.text.lines()):
        statement, transfer = statements[-1], re.fullmatch(r"\[(.+)\]", record.get("L"))
        if record.section == "account":
            statements.append(Statement(record.get("N")))
        elif record.section in _TRADES:
            trades += 1
            statement.entries.append(Unread(record.place, "it is a trade", is_meant=True))
        elif transfer and (transfer[1] == statement.account or record.get("P").lower() == "opening balance"):
            # Quicken writes an account's opening balance as a transfer to itself.
            statements += [] if transfer[1] == statement.account else [Statement(transfer[1])]
            statements[-1].entries.append(Unread(record.place, "it gives a balance", is_meant=True))
        elif record.section not in _LISTS:
            entries.append((statement, record))
    amount_of = amount_reader(upload, "T", (record.amount for _, record in entries))
    dates = _dates(upload, [record for _, record in entries])
    for statement, record in entries:
        statement.entries.append(_payment(record, amount_of, dates))
    if dates.way:
        parsed.choices["dates"] = {"D": dates.way}
    if trades:
        what = counted(trades, "trade or other entry", "trades and other entries")
        parsed.warnings.append(f"{upload.name}: left out {what} about securities.")
    return statements


def _dates(upload: Upload, records: list[_Record]) -> DateColumn:
    """Settle the order of day and month, as for a table's column."""
    column = DateColumn("D", upload.name, "date", days_only=True, part="field")
    for cell in filter(is_date, (_date(one.get("D")) for one in records)):
        column.see(cell)
    stated = [way for option, way in _ORDERS.items() if f"!{option}" in upload.start[:2000].lower()]
    column.clue = (stated[0], "its header says") if stated else None
    column.follow_order(has_decimal_comma=any(re.search(r",\d\d$", one.amount) for one in records))
    column.decide(given_order(upload.options), set())
    upload.warnings += column.warnings()
    return column


def _payment(record: _Record, amount_of: Callable[[str], Decimal | None], dates: DateColumn) -> Payment | Unread:
    if (amount := amount_of(record.amount)) is None:
        return without_amount(record.place, record.amount)
    # A split payment is one line of the bank's, so its shares are details.
    splits = "".join(f"{';' * (code == 'S')} {value}" for code, value in record.lines if code in "SE$")
    label, typed = record.get("L"), record.get("D")
    is_transfer = label.startswith("[")
    details = {
        "Number": record.get("N"),
        "Transfer": label if is_transfer else "",
        "Splits": one_line(splits.lstrip(";")),
        "Address": ", ".join(value for code, value in record.lines if code == "A" and value),
    }
    return Payment(
        record.place, amount, day_in(dates.read(_date(typed))), record.get("M"), record.get("P"),
        category="" if is_transfer or label.startswith("--") else label, details=details,
        typed={"amount": record.amount, "date": typed},
    )  # fmt: skip


FORMAT = bank_format("qif", _fits, _read)
