"""Checks a whole statement's payments, as they were read, against its balances."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

from neotoma_core.importers.reading import Cells, Parsed
from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.cells.directions import IN, split_direction
from neotoma_core.importers.tables.evidence.balances import Entry, Gap, Ledger, closed, gaps, steps
from neotoma_core.importers.tables.evidence.kinds import value_of
from neotoma_core.importers.tables.layout import Layout, Line, Omitted
from neotoma_core.importers.tables.profiles.payments import GIVES_BALANCE
from neotoma_core.importers.tables.profiles.plain import Texts
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.results.imports import BalanceCheck, notice

_ZERO = Decimal()


class Balances:
    """Gathers the rows of a statement that has balances, in the first pass over them."""

    def __init__(self, column: str, ledger: Ledger | None, money: Sequence[str], keys: Mapping[str, str]) -> None:
        """`keys` gives the column of each field."""
        self._column, self._money, self._is_open = column, money, bool(column)
        self._date, self._groups = keys.get("date", ""), (keys.get("account", ""), keys.get("currency", ""))
        terms = ledger.terms if ledger else {}
        self._beside = {key: factor for key, factor in terms.items() if key not in money}
        """Columns such as a fee, which change the balance and are no part of the amount."""
        self._is_net = bool(terms) and terms == self._beside
        self._is_opening = bool(ledger and ledger.is_opening)
        self._rows: list[tuple[Cells, Texts]] = []
        self.mark: str | None = None

    def note(self, line: Line | Omitted, layout: Layout) -> None:
        """Take note of a payment, or of a row that only gives a balance."""
        if not self._is_open:
            return
        if isinstance(line, Line):
            cells = layout.filled(line.cells)
            self._rows += [(line.row, cells)] if self._date not in cells or is_date(cells[self._date]) else []
        elif line.reason == GIVES_BALANCE:
            cells = layout.filled([cell.strip() for cell in line.row.cells])
            # Without a date it may be a summary of the whole statement, wherever it stands.
            if self._date in cells or not self._rows:
                self._rows.append((line.row, {key: cell for key, cell in cells.items() if key not in self._money}))

    def close(self) -> None:
        """End the first pass."""
        self._is_open = False

    def leave_out(self, reasons: Mapping[int, str]) -> None:
        """Keep only the balance of the rows that turned out to be no payments, which are given by their numbers."""
        for row, cells in self._rows if reasons else ():
            for key in self._money if row.number in reasons else ():
                cells.pop(key, None)

    def _entries(self, moved: Callable[[Cells, Texts], Decimal]) -> list[Entry]:
        return [
            Entry(at, raw.get(self._date, "")[:10], moved(row, raw), value_of(raw.get(self._column, ""), self.mark))
            for at, (row, raw) in enumerate(self._rows)
        ]

    def _accounts(self, entries: list[Entry]) -> list[list[Entry]]:
        found: dict[tuple[str | None, ...], list[Entry]] = {}
        for entry in entries:
            found.setdefault(tuple(map(self._rows[entry.at][1].get, self._groups)), []).append(entry)
        return [*found.values()]

    def directions(self, amount: str, mark: str | None) -> dict[int, int]:
        """Return, by the row's number, which way the balance shows an unsigned amount to go."""
        self.mark = mark
        entries = self._entries(lambda _, raw: abs(value_of(raw.get(amount, ""), mark) or _ZERO))
        found = {entry.at: IN for entry in entries if entry.moved == entry.balance}
        for account in (entries, *self._accounts(entries)):
            found |= steps(account)
        return {self._rows[at][0].number: way for at, way in found.items()}

    def report(self, parsed: Parsed, name: str, mark: str | None, factor: Callable[[str, Texts, int], int]) -> None:
        """Say that the balances add up, or where they stop. `factor` signs a column's number in a row."""
        self.mark = mark

        def moved(row: Cells, raw: Texts) -> Decimal:
            total = _ZERO
            for key in () if self._is_net else self._money:
                if key in raw:
                    total += (value_of(split_direction(raw[key])[0], mark) or 0) * factor(key, raw, row.number)
            return sum(((value_of(raw.get(key, ""), mark) or _ZERO) * way for key, way in self._beside.items()), total)

        entries = self._entries(moved)
        after = closed(entries) if self._is_opening else entries
        parsed.running += [(entry.moved, entry.balance) for entry in after if entry.balance is not None]
        stated = sum(entry.balance is not None for entry in entries)
        if stated > 1:
            found = self._gaps(entries)
            if found:
                # A card's balance may be what is owed.
                found = min(found, self._gaps([entry._replace(moved=-entry.moved) for entry in entries]), key=len)
            self._say(parsed, name, stated, found)
        self._rows = []

    def _gaps(self, entries: list[Entry]) -> list[Gap]:
        entries = closed(entries) if self._is_opening else entries
        # A column of currencies or cards need not mean that each has a balance of its own.
        if not (whole := gaps(entries)) or len(accounts := self._accounts(entries)) in (1, len(entries)):
            return whole
        return min(whole, [gap for account in accounts for gap in gaps(account)], key=len)

    def _say(self, parsed: Parsed, name: str, stated: int, found: list[Gap]) -> None:
        parsed.balances.append(check := BalanceCheck(file=name, column=self._column, rows=stated, gaps=len(found)))
        if not found:
            return
        (entry, expected), row = found[0], self._rows[found[0].entry.at][0]
        figures = (_ZERO if entry.balance is None else entry.balance, expected)
        check.stated, check.expected = (f"{one - entry.moved if self._is_opening else one:f}" for one in figures)
        check.row, check.line = row.number, row.line
        more = f", and in {counted(len(found) - 1, 'more row')}" if len(found) > 1 else ""
        cause = (
            f"{name}, column {quoted(self._column)}: the balances stop adding up in row {row.number}, "
            f"which has {check.stated} where the payments lead to {check.expected}{more}."
        )
        fix = "A payment may be missing there, or misread: compare it with the bank's statement."
        parsed.warnings.append(notice(cause, code="balance_gap", fix=fix, file=name, row=row.number, line=row.line))
