"""Statements of banks and cards: one signed amount, one account and one lasting id for each payment."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial

from neotoma_core.importers.reading import FormerIds, Parsed
from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.cells.numbers import is_number, parts_of
from neotoma_core.importers.tables.headers import SIDES
from neotoma_core.importers.tables.layout import Line, Omitted
from neotoma_core.importers.tables.profiles.payments import is_pending, payments
from neotoma_core.importers.tables.profiles.plain import (
    DETAILS,
    Profile,
    Record,
    Texts,
    add_detail,
    derived_id,
    has_words,
    roles_in,
)
from neotoma_core.importers.tables.profiles.preambles import read_preamble
from neotoma_core.importers.tables.profiles.signs import IN, Signs, direction_of, split_direction
from neotoma_core.importers.tables.words import role_of, unit_of, vague_role_of, word, words
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.results.imports import notice

_VAGUE = words("value, cantidad, label, gross, brutto, brut, bruto")
_NO_AMOUNT = re.compile(r"[$€£]? *[-–—] *[$€£]?")
_NAMES = words("name, nom, nombre")
_KINDS = frozenset(words("debit, credit, check, dslip"))


def _number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", text) else None


def _is_negative(cell: str) -> bool | None:
    """Tell whether an amount is negative; zero and what is no number have no sign."""
    one, other, _ = parts_of(cell)
    return number[0] == "-" if (number := one or other) and number.strip("-0.") else None


class Statement(Profile):
    """Reads a table of payments."""

    entity_type = "transaction"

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

    def lacks(self, role: str) -> bool:
        if role == "amount":
            return all(Profile.lacks(self, one) for one in (role, *SIDES))
        return super().lacks(role) and (role not in SIDES or super().lacks("amount"))

    def map_columns(self) -> None:
        self._preamble = read_preamble(self.layout.above, self.layout.keys)
        # Of several such columns, one for each category perhaps, none is the amount.
        self.guess("amount", money if len(money := [*filter(self._holds_money, self.unknown())]) == 1 else ())
        self._map_amounts()
        roles, keys = self.roles, self.layout.keys
        # After the other party's name, an account number is that party's.
        party = min(map(keys.index, roles.get("counterparty", [])), default=len(keys))
        own = [key for key in roles.get("number", []) if keys.index(key) < party and not self._preamble.account]
        roles["account"] = [*roles.get("account", []), *own]
        if "counterparty" not in roles and not self.feeding("counterparty"):
            roles["counterparty"] = [key for key in self.free() if word(key) in _NAMES]
        # Chase calls its column of DEBIT and CREDIT "Details".
        texts = roles.get("description", [])
        kinds = [key for key in texts[1:] if (seen := set(map(word, self.layout.sample(key)))) and seen <= _KINDS]
        roles["description"] = [key for key in texts if key not in kinds]
        roles["sign"] = [*kinds, *roles.get("sign", [])]
        for role in ("date", "currency", "account", "counterparty", "description"):
            if role in self.lens.fields and role not in self.chosen.values():
                self.fields |= dict.fromkeys(roles.get(role, [])[: None if role == "description" else 1], role)
        self.guess("date", (key for key in self.unknown() if all(map(is_date, self.layout.sample(key)))))
        self._texts = sorted(self.feeding("description"), key=keys.index)
        self._dates = [*self.feeding("date"), *roles.get("date", [])]
        self._key = {field: next(iter(self.feeding(field)), field) for field in self.lens.fields}
        unnamed = [key for key in self.free() if key.startswith("column ")]
        samples = {key: self.layout.sample(key) for key in (*roles.get("sign", []), *unnamed)}
        # The first credit may come late, in a column that is empty until then.
        directed = [key for key in samples if any(map(direction_of, samples[key]))] or [
            k for k in samples if not samples[k]
        ]
        self._kind = directed[0] if directed and self._amount else ""
        self._own = {role: roles.get(role, [""])[0] for role in ("balance", "id", "payer", "fee")}
        # Fees and states are worth filtering on, so they wait in the review queue.
        preserved = (self._own["fee"], *roles.get("state", []))
        known = [k for k in self.free() if (role_of(k, self.lens.type) and k not in preserved) or k == self._kind]
        self.taken |= dict.fromkeys(known, DETAILS)
        self._unread = [key for key in self.free() if not (self.lens.field(key) or role_of(key, self.lens.type))]
        self._signs, self._accounts, self._pending, self._unplaced = Signs(), set[str](), 0, False
        self._negatives: Counter[str] = Counter()
        self._fees = 0

    def _holds_money(self, key: str) -> bool:
        """Tell whether a column has numbers under a header such as `Lunch (€)` or `Betrag gesamt`."""
        is_named = unit_of(key)[1] or any(
            (role_of(part, self.lens.type) or [""])[0] == "amount" for part in key.split()
        )
        return bool(is_named) and all(map(is_number, self.layout.sample(key)))

    def _map_amounts(self) -> None:
        chosen = [key for key, field in self.chosen.items() if field in ("amount", *SIDES)]
        sides = {key: str(self.chosen[key]) for key in chosen}
        if not chosen:
            cells = [cell for side in SIDES for key in self.roles.get(side, [])[:1] for cell in self.layout.sample(key)]
            is_wordy = bool(cells) and not any(map(str.isdigit, "".join(cells)))
            both = (self.roles.keys() >= set(SIDES) and not is_wordy) or "amount" not in self.roles
            sides = {self.roles[role][0]: role for role in (SIDES if both else ["amount"]) if role in self.roles}
        elif len(other := set(SIDES) - set(sides.values())) == 1 and (side := other.pop()) in self.roles:
            sides[self.roles[side][0]] = side
        self._sides = {key: side for key, side in sides.items() if side in SIDES}
        self._amount = "" if self._sides else next(iter(sides or self.feeding("amount")), "")
        self._money = list(self._sides) or [self._amount]
        self.fields |= dict.fromkeys(sides, "amount")
        self._currency = next(filter(None, (unit_of(key)[1] for key in self._money)), self._preamble.currency)

    def lines(self, lines: Iterator[Line | Omitted]) -> Iterator[Line | Omitted]:
        return payments(lines, self.layout, self._money, self._texts, self.roles | {"date": self._dates})

    def cleaned(self, cells: list[str]) -> list[str]:
        cells = list(cells)
        for at, (key, cell) in enumerate(zip(self.layout.keys, cells, strict=False)):
            if key in self._money:
                cells[at] = "" if self._sides and _NO_AMOUNT.fullmatch(cell) else split_direction(cell)[0]
            elif key == self._key.get("date") and is_pending(cell):
                cells[at] = ""
        return cells

    def _direction(self, raw: Texts) -> int:
        return split_direction(raw.get(self._amount, ""))[1] or direction_of(raw.get(self._kind, ""))

    def _cell(self, row: Record, field: str) -> str:
        return str(row.get(self._key.get(field, ""), ""))

    def _is_pending(self, raw: Texts) -> bool:
        return is_pending(self._cell(raw, "date"))

    def see(self, raw: Texts) -> None:
        for key in self._money:
            if (is_negative := _is_negative(split_direction(raw.get(key, ""))[0])) is not None:
                self._negatives[key] += 1 if is_negative else -1
                text = " ".join(raw.get(one, "") for one in (*self._texts, self._key.get("counterparty", "")))
                self._signs.see(is_negative, self._direction(raw), raw.get(self._kind, ""), text)
        self._pending += self._is_pending(raw)
        self._fees += _is_negative(raw.get(self._own["fee"], "")) is not None
        if account := self._cell(raw, "account"):
            self._accounts.add(account)
        clues = (self._own["balance"], self._own["id"], self._key.get("external_id"))
        self._unplaced |= not account and raw.keys().isdisjoint(clues)

    def settle(self, parsed: Parsed) -> None:
        super().settle(parsed)
        name, warn = self.layout.name, parsed.warnings.append
        if self._sides:
            parsed.choices["sign"] = dict(self._sides)
            parsed.columns |= self._sides
        elif self._amount:
            where, is_given = f"{name}, column {quoted(self._amount)}", self._amount in self.chosen
            parsed.choices["sign"] = self._signs.decide(name, self._amount, self._preamble.is_card, is_given)
            if parsed.choices["sign"] == "money-out-positive":
                parsed.columns[self._amount] = "money_out"
                warn(f"{where}: the card's repayment is negative, so positive amounts were read as money out.")
            elif parsed.choices["sign"] != "marked" and not (self._signs.has_direction() or is_given):
                warn(
                    f"{where}: no amount is negative, so every transaction counts as money in. "
                    "If they are spending, map that column to money_out."
                )
            elif (
                parsed.choices["sign"] != "marked"
                and self._signs.is_mostly_in()
                and not (is_given or self._own["balance"])
            ):
                warn(
                    f"{where}: most amounts are positive, and count as money in. "
                    "If they are a card's spending, map that column to money_out."
                )
        else:
            warn(f'{name}: no column gives the amount. Name it "Amount", with money out negative.')
        if not self.feeding("date"):
            warn(f'{name}: no column gives the date. Name it "Date".')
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
        if self._currency and "currency" not in record:
            record.setdefault(self._key.get("currency", "currency"), self._currency)
        account = self._cell(raw, "account")
        if given := (len(self._accounts) < 2 and self.options.account) or (
            not account and (self.options.account or self._preamble.account)
        ):
            if account and account != given:
                add_detail(record, self._key["account"], account)
            record[self._key.get("account", "account")] = account = given
        party = self._cell(raw, "counterparty")
        if (payer := raw.get(self._own["payer"])) and (not party or (amount or 0) > 0):
            record[self._key.get("counterparty", "counterparty")] = party = payer
        text = " ".join(raw[key] for key in self._texts if key in raw)
        if party and not text:
            record["description"] = party
        self.former_ids = None
        if "entity_id" in record or self._cell(record, "external_id"):
            return None
        # Where no column is known to hold the text, the words in the other columns tell payments apart.
        wordy = () if text or party else tuple(raw[key] for key in self._unread if key in raw and has_words(raw[key]))
        stem = partial(self._stem, record, raw, amount, party)
        own, named = stem(account, text or " ".join(wordy)), self._cell(raw, "account") or self._preamble.account or ""
        if wordy or account != named:
            texts = dict.fromkeys((text or " ".join(wordy), text))
            stems = (stem(one, said) for one in dict.fromkeys((account, named)) for said in texts)
            accounts = (account, named) if account != named else ()
            self.former_ids = FormerIds(tuple(one for one in stems if one != own), wordy, accounts)
        return own

    def _stem(self, record: Record, raw: Texts, amount: Decimal | None, party: str, account: str, text: str) -> str:
        """Return a payment's id, without its place among equal ones."""
        money = f"{amount.normalize():f}" if amount is not None else " ".join(raw.get(key, "") for key in self._money)
        if own := raw.get(self._own["id"]):
            # A fee may share its payment's id, and some banks number each file's rows from 1.
            return derived_id(
                "statement", account, money, *([own] if len(own) > 7 else [self._day(record), text, party])
            )
        # A time of day tells accounts apart too, and is there before a pending payment has a balance.
        balance = "" if account or "T" in self._day(record) else self._balance(raw)
        currency = record.get("currency") or self._cell(record, "currency")
        return derived_id("statement", account, self._day(record), money, currency, text, party, balance)

    def _day(self, record: Record) -> str:
        return self._cell(record, "date").removesuffix("T00:00:00")

    def _balance(self, raw: Texts) -> str:
        """Return the digits of the running balance, which are the same under either decimal mark."""
        return re.sub(r"\D", "", raw.get(self._own["balance"], "")).strip("0")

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
        parts = [number.copy_negate() if self._factor(key, raw) < 0 else number for key, number in numbers.items()]
        amount = sum(parts[1:], parts[0])
        amount = amount or amount.copy_abs()
        for key in keys[1:]:
            del record[key]
            typed.pop(key, None)
        if len(keys) > 1 or amount != numbers[keys[0]]:
            record[keys[0]], typed[keys[0]] = f"{amount:f}", " | ".join(raw[key] for key in keys)
        return amount

    def _factor(self, key: str, raw: Texts) -> int:
        if not self._sides:
            return self._signs.factor(self._direction(raw))
        direction = IN if self._sides[key] == "money_in" else -IN
        # Some banks sign the amounts of a debit column too; the rarer sign is then a reversal.
        is_signed = self._negatives[key] > 0 and (len(self._sides) > 1 or key not in self.chosen)
        return -direction if is_signed else direction
