"""Which columns of a table make payments, and whether it is a statement at all."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, pairwise

from neotoma_core.importers.tables.cells.dates import order_of
from neotoma_core.importers.tables.cells.directions import IN, OUT, direction_of, split_direction
from neotoma_core.importers.tables.cells.numbers import COMMA, POINT, currency_of
from neotoma_core.importers.tables.evidence.balances import Entry, Ledger, Search, gaps
from neotoma_core.importers.tables.evidence.kinds import Column, is_iban
from neotoma_core.importers.tables.evidence.sample import SAMPLE_ROWS, Sample, currency_in
from neotoma_core.importers.tables.words import role_within

_MOST_NUMBERS, _MOST_PAIRS, _MOST_KINDS = 7, 5, 12
_SIDES = {"money_out": OUT, "money_in": IN}
REPAYMENT = re.compile(
    r"payment\b.{0,20}thank ?you|\bzahlung\b.{0,30}dank|paiement\b.{0,20}merci|gracias por su|pagamento recebido"
    r"|^directpay (?:full|minimum)",
    re.IGNORECASE,
)
_MASKED = re.compile(r"[\d -]{0,9}[*xX•][*xX• -]{3,15}\d{4,5}")
_CARD_NUMBER = re.compile(rf"'?(?:[2-6]\d{{14,15}}|{_MASKED.pattern})'?")
_CARD_HEADER = re.compile(r"card|ka+rt|kort|cart[eaã]|tarjeta|карт|卡|カード|카드", re.IGNORECASE)
_REFERENCE = re.compile(r"(?=(?:\D*\d){6})[\w/-]{6,40}")
CARD = re.compile(r"\b(?:credit card|card ?(?:member|holder)|kreditkarte|tarjeta de cr|carte de cr|amex)", re.I)


def are_repayments(thanked: int, alike: int, opposite: int) -> bool:
    """Tell a card's repayments from purchases at a shop that says thanks: few of the other rows go their way.

    `thanked` of the `alike` rows that go one way have the words of a repayment.
    """
    return thanked > 0 and alike - thanked <= max(opposite, 1)


class Evidence(Sample):
    """What the first rows of a table show. Headers only choose between columns that the cells cannot tell apart."""

    is_guess = False
    """True if `money` had to choose between columns or directions that fit equally well."""

    @cached_property
    def _search(self) -> tuple[Ledger, Search] | None:
        likeliest = sorted(self._values, key=lambda key: (not self._has_cents(key), -len({*self._values[key]})))
        keys = [key for key in self._values if key in likeliest[:_MOST_NUMBERS]]
        if len(keys) < 2 or not self.date:
            return None
        two = [one for one in self.columns.values() if len({*one.cells}) == 2 and one.kind not in ("date", "currency")]
        pairs = {one.key: one.cells for one in sorted(two, key=lambda one: max(map(len, one.cells)))[:_MOST_PAIRS]}
        found = []
        for mark in [self._mark] if self._mark else (POINT, COMMA):
            numbers = {key: self.columns[key].values(mark) for key in keys}
            search = Search([cell[:10] for cell in self.columns[self.date].cells], numbers, pairs)
            best = search.best()
            # Some of the rows may add up by chance, so only all of them can belie a header.
            if best and (best[0] == 1 or role_within(best[1].balance) not in ("amount", *_SIDES)):
                found.append((*best, search, mark))
        if not found:
            return None
        share, ledger, search, mark = max(found, key=lambda one: one[0])
        ledger = ledger._replace(mark=mark if sum(one[0] == share for one in found) == 1 else None)
        return search.along(ledger, order_of(self.columns[self.date].cells)), search

    @property
    def ledger(self) -> Ledger | None:
        """How the balances come about, if a column holds some."""
        return self._search[0] if self._search else None

    @cached_property
    def money(self) -> dict[str, str]:
        """The columns of the amount, each as `amount` if its numbers have their sign, `money_out` or `money_in`."""
        if self.ledger:
            return self._money_of(self.ledger)
        if len(named := [key for key in self.columns if currency_of(key.rstrip("$ "))]) > 1:
            keys = [key for key in named if key in self._values]
            if keys and self._are_sides(*keys):
                return dict.fromkeys(named, "amount")
        weights = {key: self._weight(key) for key in self._values}
        whole = [key for key in weights if len(self._numbers(key)) >= 0.6 * self._size and weights[key] >= 0]
        options: list[tuple[str, ...]] = [
            keys
            for keys in combinations([key for key in weights if weights[key] >= 0][: 2 * _MOST_NUMBERS], 2)
            if self._are_sides(*keys) and self._are_alike(*keys)
        ]
        options += [(key,) for key in whole]
        ranks = {
            keys: (max(weights[key] for key in keys), len(keys), self._has_one_currency(keys[-1])) for keys in options
        }
        best = [keys for keys in options if ranks[keys] == max(ranks.values())]
        # Of several plain columns, one for each category perhaps, none is the amount.
        weight, has_rivals = max(ranks.values(), default=[0])[0], len(weights) + len(self._empty()) > 1
        if not best or (len(best) > 1 and weight < 4) or (has_rivals and not weight and len(best[0]) == 1):
            return {}
        self.is_guess = len({tuple(self._values[keys[0]]) for keys in best}) > 1
        if len(best[0]) == 2:
            return self._sides(*best[0])
        key, role = best[0][0], role_within(best[0][0])
        if any(split_direction(cell)[1] for cell in self.columns[key].filled):
            return {key: "amount"}
        if not (role or self._negatives(key)) and (unused := self._unused_side(key)):
            return self._sides(*self._ordered(key, unused))
        empty = [one for one in self._empty() if role_within(one) in _SIDES]
        others = {one: role_within(one) for one in empty if role_within(one) != role}
        return {key: role} | others if role in _SIDES else {key: "amount"}

    def _are_alike(self, one: str, other: str) -> bool:
        """Tell debits and credits from amounts beside the numbers of cheques."""
        roles, keys = {role_within(one), role_within(other)}, [*self.columns]
        return roles == _SIDES.keys() or (keys.index(other) - keys.index(one) <= 2 and "amount" not in roles)

    def _sides(self, one: str, other: str) -> dict[str, str]:
        """Tell money out from money in where no balance does."""
        if (self._negatives(one) > 0) != (self._negatives(other) > 0) and role_within(one) not in _SIDES:
            return dict.fromkeys((one, other), "amount")
        roles = (role_within(one), role_within(other))
        if "money_out" in roles or "money_in" in roles:
            is_first = roles[0] == "money_out" or roles[1] == "money_in"
        elif self._repays(one) or self._repays(other):
            is_first = self._repays(other)
        else:
            self.is_guess, is_first = True, len(self._numbers(one)) >= len(self._numbers(other))
        return {one: "money_out", other: "money_in"} if is_first else {one: "money_in", other: "money_out"}

    def _repays(self, key: str) -> bool:
        """Tell whether a column has the repayment of a card."""
        texts = self._of_kind("words")
        for way in (IN, OUT):
            rows = [at for at, value in enumerate(self._values.get(key, ())) if value and value * way > 0]
            thanked = sum(any(REPAYMENT.search(text.cells[at][:200]) for text in texts) for at in rows)
            if are_repayments(thanked, len(rows), self._size - len(rows)):
                return True
        return False

    def _money_of(self, ledger: Ledger) -> dict[str, str]:
        first = max(ledger.terms, key=lambda key: (len(self._numbers(key)), sum(map(abs, self._numbers(key)))))
        if ledger.sign or ledger.is_stepwise:
            return {next(iter(ledger.terms)): "amount"}
        # The oldest row changes no balance that is stated, so a column that only it fills is not among the terms.
        rest = [key for key in (*ledger.terms, *self._values) if key not in (first, ledger.balance)]
        rest = [key for key in rest if key in ledger.terms or self._are_alike(*self._ordered(first, key))]
        if not (other := next((key for key in rest if self._are_sides(first, key)), "")):
            if role_within(first) in _SIDES and not self._negatives(first):
                return {first: role_within(first)}
            is_out = ledger.terms[first] == OUT and 2 * self._negatives(first) < len(self._numbers(first))
            return {first: "money_out" if is_out else "amount"}
        one, other = self._ordered(first, other)
        is_signed = any(2 * self._negatives(key) > len(self._numbers(key)) for key in (one, other))
        if is_signed or any(role_within(key) in _SIDES or self._repays(key) for key in (one, other)):
            return self._sides(one, other)
        lowers = first if ledger.terms[first] == OUT else ({one, other} - {first}).pop()
        # A card's balance is what is owed, and rises with the spending that fills its first column.
        self.is_guess = lowers == other and len(self._numbers(one)) >= 2 * len(self._numbers(other))
        return {key: "money_out" if key == lowers else "money_in" for key in (one, other)}

    @cached_property
    def sign(self) -> str:
        """The column that says which way amounts go, if their signs do not or say the opposite."""
        if self.ledger and self.ledger.sign:
            return self.ledger.sign
        if len(self.money) != 1:
            return ""
        if self._negatives(amount := next(iter(self.money))):
            return next((one.key for one in self.columns.values() if self._belies_signs(one, amount)), "")
        for column in self.columns.values():
            marks = {*column.cells} - {""}
            ways = {direction_of(mark) for mark in marks} if len(marks) <= _MOST_KINDS else {0}
            # One letter alone may as well mean cleared or domestic.
            is_spelt = min(map(len, marks), default=0) > 1
            if (
                ways == {IN, OUT}
                or (ways > {IN, OUT} and max(map(len, marks)) > 1)
                or (is_spelt and 0 not in ways and len(marks) == 1)
            ):
                return column.key
        return ""

    def _belies_signs(self, column: Column, amount: str) -> bool:
        """Tell whether a column calls each negative amount a credit and each other a debit, as on a card."""
        if len(column.distinct) > _MOST_KINDS:
            return False
        rows = zip(self._values[amount], column.cells, strict=True)
        found = {(value < 0, direction_of(cell) if cell else None) for value, cell in rows if value}
        # One letter alone may as well mean cleared.
        is_spelt = all(len(mark) > 1 for mark in column.distinct)
        return found == {(True, IN), (False, OUT)} or (is_spelt and found == {(True, IN), (False, None)})

    @cached_property
    def marks(self) -> dict[str, int]:
        """The directions that the balances give to values of `sign`, unless its words say them."""
        marks = self.ledger.marks if self.ledger else {}
        is_said = all(direction_of(mark) for mark in marks) and len({*map(direction_of, marks)}) == 2
        return {} if is_said or any(len(mark) > 1 and direction_of(mark) for mark in marks) else dict(marks)

    def currency(self, amounts: Sequence[str]) -> str:
        """Return the column with the currency of some amounts, and not of a price in foreign money."""
        full = [column for column in self._of_kind("currency") if column.is_full]
        others = [key for key in self._values if key not in amounts and self._has_cents(key)]
        others = [key for key in others if not self.ledger or key != self.ledger.balance]
        foreign = [column for key in others for column in self._currencies_beside(key)[:1]]
        beside = [column for key in amounts if key in self.columns for column in self._currencies_beside(key)]
        own = [column for column in (*beside, *full) if column not in foreign]
        return next((column.key for column in (*own, *(one for one in full if len(one.distinct) == 1))), "")

    def _parts_accounts(self, column: Column, entries: Sequence[Entry]) -> bool:
        if not column.is_full or column.kind == "date" or not 1 < len(column.distinct) <= min(self._size / 2, 9):
            return False
        # Any column that changes just where a row is missing would hide that gap.
        is_named = column.kind in ("iban", "currency") or role_within(column.key) in ("account", "number")
        if not (is_named or self._size > 7 or sum(one != other for one, other in pairwise(column.cells)) > 1):
            return False
        return not any(gaps([one for one in entries if column.cells[one.at] == name]) for name in column.distinct)

    @cached_property
    def account(self) -> str:
        """The column that parts the rows into accounts whose balances add up, or else repeats one IBAN."""
        entries = self._search[1].entries(self._search[0]) if self._search and not self._search[0].is_stepwise else []
        for column in self.columns.values() if gaps(entries) else ():
            if column.key not in self.money and self._parts_accounts(column, entries):
                return "" if column.kind == "currency" else column.key
        ibans = (one for one in self._of_kind("iban") if len(one.distinct) == 1 and len(one.filled) == self._size)
        first = next(iter(self.columns.values()))
        return next((column.key for column in ibans if self._size > 2 or column is first), "")

    @cached_property
    def texts(self) -> list[str]:
        """The columns of words, the richest first."""
        columns = [column for column in self._of_kind("words") if column.key not in (self.sign, self.account)]
        columns = [column for column in columns if not column.holds(direction_of, 1)] or columns
        columns = [column for column in columns if len({*column.cells}) > 1] or columns
        return [column.key for column in sorted(columns, key=lambda column: -column.wealth)]

    @cached_property
    def party(self) -> str:
        """The one column of words beside the IBANs of other people's accounts."""
        keys = [*self.columns]
        for at in (at for at, key in enumerate(keys) if self.columns[key].has_accounts and key != self.account):
            beside = [key for key in keys[max(at - 1, 0) : at + 2] if key in self.texts]
            if len(beside) == 1 and len(self.texts) > 1 and len(self.columns[keys[at]].distinct) > 1:
                return beside[0]
        return ""

    @cached_property
    def is_card(self) -> bool:
        is_masked = any(column.holds(_MASKED.fullmatch) for column in self.columns.values())
        is_named = any(CARD.search(cell[:200]) or _MASKED.fullmatch(cell) for cell in (*self._above, *self.columns))
        return is_masked or is_named or any(map(self._repays, self.money))

    @cached_property
    def has_card_numbers(self) -> bool:
        """True if each row has a card's number, whole or masked, under a header that says so."""
        named = (column for column in self.columns.values() if column.is_full and _CARD_HEADER.search(column.key))
        return any(column.holds(_CARD_NUMBER.fullmatch, 1) for column in named)

    @cached_property
    def unnumbered(self) -> str:
        """The column that gives each row its own reference, except the first and the last, as a bank's balances."""
        for column in self.columns.values() if self._size < SAMPLE_ROWS and not self.ledger else ():
            is_framed = re.fullmatch("-+x{3,}-+", "".join("x" if cell else "-" for cell in column.cells))
            if is_framed and len(column.distinct) == len(column.filled) and column.holds(_REFERENCE.fullmatch, 1):
                return "" if column.kind in ("date", "iban") or column.key in self.money else column.key
        return ""

    def is_statement(self, is_likeliest: bool) -> bool:
        """Tell payments from another log of dates and numbers. `is_likeliest` if the headers fit no type better."""
        if not (self.date and self.money):
            return False
        amounts = [key for key in self.money if key in self._values]
        sizes = [abs(value) for key in amounts for value in self._numbers(key)]
        is_bank = self.is_card or bool(self._of_kind("iban")) or any(map(is_iban, self._above))
        is_named = any(role_within(key) in ("amount", *_SIDES) for key in self.money)
        has_currency = bool(self.currency(amounts)) or any(
            self.columns[key].has_currency or currency_in(key) for key in amounts
        )
        has_cents = any(map(self._has_cents, amounts))
        has_text = any(2 * len(self.columns[key].filled) >= self._size for key in self.texts)
        has_text = has_text and any(len(self.columns[key].distinct) > 1 or self._size < 3 for key in self.texts)
        if any(self._weight(key) < 0 for key in amounts) and not has_currency:
            return False
        negatives = sum(map(self._negatives, amounts))
        is_marked = bool(self.sign) or any(split_direction(cell)[1] for k in amounts for cell in self.columns[k].filled)
        # Temperatures and changes of weight stay small, and prices do not.
        is_wide = max(sizes) >= (50 if has_cents else 1000) and (len(sizes) < 3 or max(sizes) >= 2 * min(sizes))
        if self.ledger:
            falls = negatives or is_marked or self.ledger.is_stepwise or "money_out" in self.money.values()
            is_named = is_named or role_within(self.ledger.balance) == "balance"
            if is_bank or has_currency or (is_named and has_cents) or {*map(role_within, amounts)} == _SIDES.keys():
                return True
            return bool(falls) and has_text and (is_wide or (has_cents and max(sizes) >= 10))
        if not (has_text or is_bank or (is_named and (has_currency or len(self.money) > 1))):
            return False
        measures = [key for key in self._values if key not in amounts and any(one % 1 for one in self._numbers(key))]
        is_money = is_bank or has_currency or (is_named and (has_cents or is_wide))
        if is_marked or 3 * negatives >= len(sizes):
            is_bare = amounts[0].startswith("column ") and not measures
            is_mixed = is_wide and len(measures) < 2 and (has_cents or 0 < negatives < len(sizes))
            is_mixed = is_mixed or (is_bare and has_cents)
            return is_money or is_mixed or (is_marked and has_cents) or (is_named and negatives > 0)
        if len(self.money) > 1:
            return is_money or (has_cents and is_wide and len(measures) < 2)
        return (is_bank and is_likeliest) or bool(negatives and is_named and is_money and is_likeliest)
