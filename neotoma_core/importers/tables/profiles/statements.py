"""Statements of banks and cards: one signed amount, one account and one lasting id for each payment."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.reading import FormerIds, Parsed
from neotoma_core.importers.tables.cells.dates import DateColumn, has_order, is_date
from neotoma_core.importers.tables.cells.directions import IN, direction_of, split_direction
from neotoma_core.importers.tables.cells.numbers import (
    COMMA,
    POINT,
    WITHOUT_CENTS,
    NumberColumn,
    currency_of,
    parts_of,
    unwrapped,
)
from neotoma_core.importers.tables.evidence.kinds import is_placeholder, value_of
from neotoma_core.importers.tables.headers import SIDES
from neotoma_core.importers.tables.layout import Line, Omitted
from neotoma_core.importers.tables.profiles.balance_check import Balances
from neotoma_core.importers.tables.profiles.non_payments import NonPayments, Seen
from neotoma_core.importers.tables.profiles.payments import is_pending, is_reversed, payments
from neotoma_core.importers.tables.profiles.plain import (
    Record,
    Texts,
    add_detail,
    derived_id,
    has_words,
    roles_in,
)
from neotoma_core.importers.tables.profiles.signs import Signs
from neotoma_core.importers.tables.profiles.statement_columns import IdColumns, StatementColumns
from neotoma_core.importers.tables.words import unit_of, vague_role_of, word, words
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.results.imports import notice

_VAGUE = words("value, cantidad, label, gross, brutto, brut, bruto")
_MOST_KEPT_CELLS = 400_000


def _number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", text) else None


def _rough(cell: str) -> float:
    """Return an amount under either decimal mark, or 0 if it is no number."""
    one, other, _ = parts_of(cell)
    return float(one or other or 0)


def _wordy(raw: Texts, keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(raw[key] for key in keys if key in raw and has_words(raw[key]))


class Statement(StatementColumns):
    """Reads a table of payments."""

    @classmethod
    def is_certain(cls, keys: Sequence[str]) -> bool:
        roles = roles_in(keys, "transaction").keys()
        telling = (SIDES, ("amount", "description", "balance"), ("amount", "id", "currency"))
        return any(roles >= {"date", *others} for others in telling)

    @staticmethod
    def is_likely(keys: Sequence[str], lens: Lens) -> bool:
        roles = roles_in((key for key in keys if word(key) not in _VAGUE), lens.type).keys()
        has_money = not roles.isdisjoint(("amount", *SIDES))
        texts = {*roles}
        # An `Item` with an `Amount` may be a meal, but not if the header says that it is money.
        if not roles.isdisjoint(SIDES) or any(unit_of(key)[1] for key in keys):
            texts |= {role[0] for key in keys if (role := vague_role_of(key, lens.type))}
        return "date" in texts and has_money and not texts.isdisjoint(("description", "counterparty", "account"))

    def map_columns(self) -> None:
        super().map_columns()
        self._signs, self._accounts, self._pending, self._unplaced = Signs(), set[str](), 0, False
        self._negatives: Counter[str] = Counter()
        self._fees, self._row, self._fault = 0, 0, ""
        self._balances = Balances(self._own["balance"], self._shown.ledger, self._money, self._key)
        self._kept: list[Line | Omitted] = []
        states = (key for key, one in self._shown.columns.items() if any(map(is_reversed, one.distinct)))
        self._states = [*self.roles["state"], *(key for key in states if key in self._unread)]
        self._undated: list[int] = []
        self._others = NonPayments(self.layout.name)
        self._said = [*self._texts, self._key.get("counterparty", "")]
        self._signing = [*filter(None, (*self._money, self._kind, self._exceptions))]
        self._credits, self._in_currencies = 0, set[str]()
        self._steps: dict[int, int] | None = None

    def lines(self, lines: Iterator[Line | Omitted]) -> Iterator[Line | Omitted]:
        for line in self._kept or self._payment_lines(lines):
            self._row = line.row.number
            line = Omitted(line.row, reason) if (reason := self._others.reasons.get(self._row)) else line
            self._balances.note(line, self.layout)
            yield line
        self._balances.close()

    def _payment_lines(self, lines: Iterator[Line | Omitted]) -> Iterator[Line | Omitted]:
        """Yield the payments' lines, and keep them for the next pass unless they are too many."""
        kept = []
        for line in payments(lines, self.layout, self._money, self._texts, self.roles | {"date": self._dates}):
            if line.row.number * len(self.layout.keys) <= _MOST_KEPT_CELLS:
                kept.append(line)
            else:
                kept.clear()
            yield line
        self._kept = kept

    def cleaned(self, cells: list[str]) -> list[str]:
        cells = [unwrapped(cell) if cell[:1] == "=" else cell for cell in cells]
        date = self._key.get("date")
        for at, (key, cell) in enumerate(zip(self.layout.keys, cells, strict=False)):
            if key in self._money:
                cells[at] = "" if self._sides and is_placeholder(cell) else split_direction(cell)[0]
            elif key == date and is_pending(cell):
                cells[at] = ""
        return cells

    def _direction(self, raw: Texts) -> int:
        kind = raw.get(self._kind, "")
        return split_direction(raw.get(self._amount, ""))[1] or self._marks.get(kind) or direction_of(kind)

    def _cell(self, row: Record, field: str) -> str:
        return str(row.get(self._key.get(field, ""), ""))

    def _is_credit(self, raw: Texts) -> bool:
        """Tell whether a row of a column that the owner calls spending is marked as money in."""
        return bool(self._exceptions) and direction_of(raw.get(self._exceptions, "")) == IN

    def _is_pending(self, raw: Texts) -> bool:
        return is_pending(raw.get(self._key.get("date", ""), ""))

    def see(self, raw: Texts) -> None:
        text = " ".join([raw[key] for key in self._said if key in raw])
        for key in self._money:
            if key in raw and (amount := _rough(split_direction(raw[key])[0])):
                self._negatives[key] += 1 if amount < 0 else -1
                self._signs.see(amount, self._direction(raw), raw.get(self._kind, ""), text)
                self._credits += amount > 0 and self._is_credit(raw)
        account, currency = self._cell(raw, "account"), self._cell(raw, "currency")
        if not raw.keys().isdisjoint(self._money):
            is_marked = bool(self._states) and any(is_reversed(raw.get(key, "")) for key in self._states)
            cells = {key: raw[key] for key in self._signing if key in raw}
            self._others.see(account, currency, Seen(self._row, cells, text, is_marked, self._own["balance"] in raw))
        self._in_currencies.add(currency)
        self._pending += self._is_pending(raw)
        if self._key["date"] not in raw and any(_rough(raw.get(key, "")) for key in self._money):
            self._undated.append(self._row)
        self._fees += self._own["fee"] in raw and bool(_rough(raw[self._own["fee"]]))
        if account:
            self._accounts.add(account)
        clues = (self._own["balance"], self._own["id"], self._key.get("external_id"))
        self._unplaced |= not account and raw.keys().isdisjoint(clues)

    def give_clues(self, dates: Sequence[DateColumn], numbers: Sequence[NumberColumn]) -> None:
        mark = self._shown.ledger.mark if self._shown.ledger else None
        for column in numbers:
            if mark:
                column.clue = mark, "only then do the balances add up"
            elif column.key in self._money and column.doubted and (currency := self._one_currency(column)):
                column.clue = POINT if "," in column.doubted else COMMA, f"{currency} has no decimals"
        for days in dates:
            days.follow_order(has_decimal_comma=any(column.proofs.keys() == {COMMA} for column in numbers))

    def _one_currency(self, column: NumberColumn) -> str | None:
        """Return the currency of a column's amounts, if there is just one and it has no cents."""
        stated = {self._currencies.get(column.key), self._preamble.currency, parts_of(column.doubted).currency}
        found = {one for one in (*stated, *map(currency_of, self._in_currencies)) if one}
        return found.pop() if len(found) == 1 and found <= WITHOUT_CENTS else None

    def _amount_of(self, seen: Seen, mark: str | None) -> Decimal:
        total = Decimal()
        for key in self._money:
            if key in seen.cells and (value := value_of(split_direction(seen.cells[key])[0], mark)):
                total += value * self._factor(key, seen.cells, seen.row)
        return total

    def settle(self, parsed: Parsed) -> None:
        self.fields |= {key: side for key, side in self._sides.items() if key in self._guessed}
        super().settle(parsed)
        name, warn, ledger = self.layout.name, parsed.warnings.append, self._shown.ledger
        mark = next(iter(parsed.choices.get("numbers", {}).values()), None)
        if ledger and ledger.is_stepwise and self._amount in ledger.terms and not self._signs.is_all_marked():
            self._steps, parsed.choices["sign"] = self._balances.directions(self._amount, mark), "by-balance"
        elif self._sides:
            parsed.choices["sign"] = dict(self._sides)
            parsed.columns |= self._sides
        elif self._amount:
            where, is_given = f"{name}, column {quoted(self._amount)}", self._amount in self.chosen
            is_card = self._preamble.is_card or self._shown.is_card
            parsed.choices["sign"] = self._signs.decide(
                name, self._amount, is_card, is_given, bool(self._own["balance"]), self._shown.has_card_numbers
            )
            if parsed.choices["sign"] == "money-out-positive":
                parsed.columns[self._amount] = "money_out"
                warn(f"{where}: it is signed as a card's is, so positive amounts were read as money out.")
            elif parsed.choices["sign"] != "marked" and not (self._signs.has_direction() or is_given):
                warn(
                    f"{where}: no amount is negative, so every transaction counts as money in. "
                    "If they are spending, map that column to money_out."
                )
            elif (
                parsed.choices["sign"] != "marked"
                and self._signs.is_mostly_in(bool(self._own["balance"]))
                and not is_given
            ):
                warn(
                    f"{where}: most amounts are positive, and count as money in. "
                    "If they are a card's spending, map that column to money_out."
                )
        elif not any(self.feeding(key) or key in self.layout.keys for key in ("external_id", "entity_id")):
            fix = "Map the column that does to amount, or choose another type."
            raise NeotomaError(
                f"{name} has no column that gives a payment's amount.", code="no_amount", fix=fix, file=name
            )
        parsed.warnings += self._others.settle(lambda seen: self._amount_of(seen, mark), self._shown.unnumbered)
        self._balances.leave_out(self._others.reasons)
        if self._credits:
            warn(f"{name}: {counted(self._credits, 'payment is', 'payments are')} marked as money in, and read so.")
        self._balances.report(parsed, name, mark, self._factor)
        if not self.feeding("date"):
            warn(f'{name}: no column gives the date. Name it "Date".')
        elif self._undated:
            count = counted(len(self._undated), "payment has", "payments have")
            warn(f"{name}: {count} no date, first in row {self._undated[0]}. Check that it is no total or balance.")
        if account := self.options.account or self._preamble.account:
            parsed.choices["account"] = account
        elif self._unplaced:
            cause = f"{name} names no account, so an equal payment on the same day in another such file counts as the"
            fix = "If you have several accounts or cards, name each statement's account (--account)."
            warn(notice(f"{cause} same one.", code="no_account", fix=fix, argument="account", file=name))
        if self.options.account and len(self._accounts) > 1:
            warn(f"{name}: its rows name several accounts, and keep them in spite of the account that was given.")
        if self._fees:
            warn(
                f"{name}, column {quoted(self._own['fee'])}: {counted(self._fees, 'fee is', 'fees are')} preserved, "
                "and not added to the amount."
            )
        if self._pending:
            warn(
                f"{name}: {counted(self._pending, 'payment is', 'payments are')} pending, without a date. "
                "Its booking in a later statement will take its place."
            )

    def finish(self, record: Record, typed: Texts, raw: Texts) -> str | None:
        super().finish(record, typed, raw)
        amount = self._signed(record, typed, raw)
        if self._is_pending(raw):
            add_detail(record, self._key["date"], self._cell(raw, "date"))
        own = (self._currencies.get(key) for key in (*filter(raw.get, self._money), *self._money))
        if "currency" not in record and (currency := next(filter(None, own), self._preamble.currency)):
            record.setdefault(self._key.get("currency", "currency"), currency)
        account = self._cell(raw, "account")
        if given := (len(self._accounts) < 2 and self.options.account) or (
            not account and (self.options.account or self._preamble.account)
        ):
            if account and account != given:
                add_detail(record, self._key["account"], account)
            record[self._key.get("account", "account")] = account = given
        text, party = self._text_and_party(raw, amount, self._now)
        if party != self._cell(raw, "counterparty"):
            record[self._key.get("counterparty", "counterparty")] = party
        if party and not text:
            record["description"] = party
        self.former_ids, self._fault = None, ""
        if "entity_id" in record or self._cell(record, "external_id"):
            return None
        if amount is None:
            cells = " | ".join(raw[key] for key in self._money if key in raw)
            self._fault = f"its amount, {quoted(cells)}, is not a number" if cells else "it has no amount"
            return None
        day = self._cell(raw, "date")
        if self._shown.date == self._key["date"] and day and not (is_date(day) or is_pending(day) or has_order(day)):
            self._fault = f"its date, {quoted(day)}, is not a date"
        if self._steps is not None and amount and not (self._steps.get(self._row) or self._direction(raw)):
            self._fault = "no balance before it shows whether it is money in or out"
        return self._identified(record, raw, amount, account, text, party)

    def _text_and_party(self, raw: Texts, amount: Decimal | None, columns: IdColumns) -> tuple[str, str]:
        party, payer = raw.get(columns.party, ""), raw.get(self._own["payer"])
        text = " ".join(raw[key] for key in columns.texts if key in raw)
        return text, payer if payer and (not party or (amount or 0) > 0) else party

    def fault(self, record: Record) -> str | None:
        return self._fault

    def _identified(self, record: Record, raw: Texts, amount: Decimal, account: str, text: str, party: str) -> str:
        """Return a payment's id, and note those that it got without its account, or from its headers alone."""
        then, now, day, money = self._by_headers, self._now, self._day(record), f"{amount.normalize():f}"
        currency = record.get("currency") or self._cell(record, "currency")
        if (then.texts, then.party) != (now.texts, now.party):
            text, party = self._text_and_party(raw, amount, then)
        # Where no header names the text, the words in all other columns tell payments apart.
        wordy = () if text or party else _wordy(raw, self._unread)
        own = self._stem(raw, day, party, account, money, currency, text or " ".join(wordy), now.balance)
        named = raw.get(then.account) or self._preamble.account
        if wordy or account != named or then != now or self._steps is not None or self._chosen_texts:
            given = account if account == self.options.account else named
            typed = [value_of(raw.get(key, ""), self._balances.mark) for key in (*then.money, *now.money)]
            is_same = (then.money, then.sign) == (now.money, now.sign) and self._steps is None and not self._marks
            moneys = [money] if is_same else [*(f"{one.normalize():f}" for one in typed if one is not None), money, ""]
            currencies = (
                [currency]
                if (then.money, then.currency) == (now.money, now.currency)
                else [currency, self._preamble.currency]
            )
            stems: dict[str, tuple[str, ...]] = {}
            for said, payee, cells in ((text, party, wordy), *self._unmapped(raw, amount)):
                texts = (said or " ".join(() if payee else cells), said)
                choices = ((given, named), moneys, currencies, texts, (now.balance, then.balance))
                for one in product(*map(dict.fromkeys, choices)):
                    stems.setdefault(self._stem(raw, day, payee, *one), cells)
            stems.pop(own, None)
            self.former_ids = FormerIds(stems, (account, named) if account != named else ())
        return own

    def _unmapped(self, raw: Texts, amount: Decimal) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """Yield a payment's text, party and telling cells as they are without the owner's choice of text columns."""
        if chosen := self._chosen_texts:
            keys, roles, then = self.layout.keys, self.roles, self._by_headers
            texts = [key for key in keys if key in (*then.texts, *roles["description"]) and key not in chosen]
            parties = (key for key in (then.party, *roles.get("counterparty", [])) if key and key not in chosen)
            text, party = self._text_and_party(raw, amount, then._replace(texts=texts, party=next(parties, "")))
            unread = [key for key in keys if key in self._unread or key in chosen]
            yield text, party, _wordy(raw, chosen if text or party else unread)
            if not (text or party):  # The owner may have had these columns preserved.
                yield text, party, _wordy(raw, self._unread)

    def _stem(
        self, raw: Texts, day: str, party: str, account: str, money: str, currency: str, text: str, balance: str
    ) -> str:
        """Return a payment's id, without its place among equal ones. `balance` is the column of that."""
        if own := raw.get(self._own["id"]):
            # A fee may share its payment's id, and some banks number each file's rows from 1.
            return derived_id("statement", account, money, *([own] if len(own) > 7 else [day, text, party]))
        # A time of day tells accounts apart too, and is there before a pending payment has a balance.
        # A balance's digits are the same under either decimal mark.
        digits = "" if account or "T" in day or not balance else re.sub(r"\D", "", raw.get(balance, "")).strip("0")
        return derived_id("statement", account, day, money, currency, text, party, digits)

    def _day(self, record: Record) -> str:
        return self._cell(record, "date").removesuffix("T00:00:00")

    def _signed(self, record: Record, typed: Texts, raw: Texts) -> Decimal | None:
        """Leave one amount in a record, with money out negative, and return it."""
        keys = [key for key in self._money if key in record]
        numbers = {key: number for key in keys if (number := _number(record[key])) is not None}
        if not keys or len(numbers) < len(keys):
            for key in keys if self._sides else ():
                # Half of a reading could have the wrong sign.
                del record[key]
                typed.pop(key, None)
                record[f"{key} (preserved)"] = raw[key]
            return None
        parts = [
            number.copy_negate() if self._factor(key, raw, self._row) < 0 else number for key, number in numbers.items()
        ]
        amount = sum(parts[1:], parts[0])
        amount = amount or amount.copy_abs()
        for key in keys[1:]:
            del record[key]
            typed.pop(key, None)
        if len(keys) > 1 or amount != numbers[keys[0]]:
            record[keys[0]], typed[keys[0]] = f"{amount:f}", " | ".join(raw[key] for key in keys)
        return amount

    def _factor(self, key: str, raw: Texts, row: int) -> int:
        if self._steps is not None:
            return self._steps.get(row) or self._direction(raw)
        if not self._sides:
            return self._signs.factor(self._direction(raw))
        if self._sides[key] == "amount":
            return 1
        number, marked = split_direction(raw.get(key, ""))
        if (marked or self._is_credit(raw)) and _rough(number) > 0:
            return marked or IN
        direction = IN if self._sides[key] == "money_in" else -IN
        # Some banks sign the amounts of a debit column too; the rarer sign is then a reversal.
        is_signed = self._negatives[key] > 0 and (len(self._sides) > 1 or key not in self.chosen)
        return -direction if is_signed else direction
