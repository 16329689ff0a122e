"""Which column of a statement holds what: as its headers say, and then as its cells show."""

from typing import NamedTuple

from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.cells.directions import direction_of
from neotoma_core.importers.tables.evidence.sample import currency_in
from neotoma_core.importers.tables.headers import SIDES
from neotoma_core.importers.tables.profiles.payments import is_void
from neotoma_core.importers.tables.profiles.plain import DETAILS, Profile, Texts
from neotoma_core.importers.tables.profiles.preambles import read_preamble
from neotoma_core.importers.tables.profiles.signs import unclear_sign
from neotoma_core.importers.tables.words import role_of, role_within, word, words

_NAMES = words("name, nom, nombre")
_KINDS = frozenset(words("debit, credit, check, dslip"))


class IdColumns(NamedTuple):
    """The columns behind a payment's id."""

    money: list[str]
    sign: str
    texts: list[str]
    party: str
    account: str
    currency: str
    balance: str


class StatementColumns(Profile):
    """Maps the columns of a table of payments."""

    entity_type = "transaction"

    def lacks(self, role: str) -> bool:
        if role == "amount":
            return all(Profile.lacks(self, one) for one in (role, *SIDES))
        return super().lacks(role) and (role not in SIDES or super().lacks("amount"))

    def map_columns(self) -> None:
        self._preamble = read_preamble(self.layout.above, self.layout.keys)
        self._shown = self.layout.evidence
        self._sides: Texts = {}
        self._marks: dict[str, int] = {}
        self._amount = self._kind = ""
        self._map_by_headers()
        self._by_headers = self._named()
        vague = [key for key in self.layout.keys if not (self.lens.field(key) or role_of(key, self.lens.type))]
        self._unread = [key for key in self.free() if key in vague]
        self._chosen_texts = [key for key in vague if self.chosen.get(key, "") in ("description", "counterparty", None)]
        self._map_money_by_cells()
        self._map_others_by_cells()
        roles = self.roles
        self._dates = [*self.feeding("date"), *roles.get("date", [])]
        self._key = {field: next(iter(self.feeding(field)), field) for field in self.lens.fields}
        self._own = {role: next(iter(roles.get(role, [])), "") for role in ("balance", "id", "payer", "fee")}
        self._currencies = {key: currency for key in self._money if (currency := currency_in(key))}
        self._now = self._named()
        is_spending = [*self._sides.values()] == ["money_out"] and self._money[0] in self.chosen
        self._exceptions = next(filter(None, (self._shown.sign, *roles.get("sign", []))), "") if is_spending else ""
        # Fees and states are worth filtering on, so they wait in the review queue.
        preserved = (self._own["fee"], *roles.get("state", []))
        known = [k for k in self.free() if role_of(k, self.lens.type) or k in (self._kind, self._own["balance"])]
        self.taken |= {key: DETAILS for key in known if key not in preserved}
        self._unread = [key for key in self._unread if key not in (self._kind, self._now.account)]

    def _named(self) -> IdColumns:
        party, account, currency = (
            next(iter(self.feeding(one)), "") for one in ("counterparty", "account", "currency")
        )
        balance = next(iter(self.roles.get("balance", [])), "")
        return IdColumns(self._money, self._kind, self._texts, party, account, currency, balance)

    def _map_by_headers(self) -> None:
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
        unknown = (key for key in self.unknown() if key not in self._shown.period)
        self.guess("date", (key for key in unknown if all(map(is_date, self.layout.sample(key)))))
        self._texts = sorted(self.feeding("description"), key=keys.index)
        unnamed = [key for key in self.free() if key.startswith("column ")]
        samples = {key: self.layout.sample(key) for key in (*roles.get("sign", []), *unnamed)}
        # The first credit may come late, in a column that is empty until then.
        directed = [key for key in samples if any(map(direction_of, samples[key]))] or [
            k for k in samples if not samples[k]
        ]
        self._kind = directed[0] if directed and self._amount else ""

    def _map_money_by_cells(self) -> None:
        """Let the cells name the amount where the headers do not, or name a column that the balances belie."""
        shown, ledger, named = self._shown, self._shown.ledger, {*self._money} - {""}
        if ledger and self.chosen.get(ledger.balance, DETAILS) in (DETAILS, None):
            self.roles["balance"] = [ledger.balance]
        if shown.money and self.chosen.keys().isdisjoint(named | shown.money.keys()):
            numbers = {key for key in named if key in shown.columns and shown.columns[key].kind == "number"}
            # A fee may lie between the amount and what reaches the balance.
            is_belied = (
                ledger and numbers.isdisjoint(ledger.terms) and ("fee" not in self.roles or ledger.balance in named)
            )
            is_unread = not numbers and any(map(self.layout.sample, named))
            is_shifted = any(key in shown.columns and shown.columns[key].kind == "currency" for key in named)
            is_half = numbers and numbers < shown.money.keys() - (named - numbers)
            is_reversed = ledger and shown.money == {self._amount: "money_out"} and not self._kind
            if not named or is_unread or is_shifted or is_belied or is_half or is_reversed:
                self._take_money(shown.money)
        if self._amount and shown.sign and self._amount in shown.money and shown.sign not in self.chosen:
            is_named = any(map(direction_of, self.layout.sample(self._kind))) if self._kind else False
            if shown.marks or not is_named:
                self._kind, self._marks = shown.sign, shown.marks

    def _take_money(self, money: Texts) -> None:
        for key in self._money:
            self.fields.pop(key, None)
        self._set_money(money)
        if self._shown.is_guess and self._sides and self._shown.ledger:
            cause = "the balance rises with it, as an account's does with income and a card's with spending."
            raise unclear_sign(self.layout.name, self._money[0], cause)
        if self._shown.is_guess or not (self._shown.ledger or all(map(role_within, money))):
            unnamed = [key for key in money if not currency_in(key) and role_within(key) != money[key]]
            self._guessed += money if self._shown.is_guess else unnamed

    def _map_others_by_cells(self) -> None:
        shown = self._shown
        is_dated = any(is_date(cell) for key in self.feeding("date") for cell in self.layout.sample(key))
        if not is_dated and shown.date in self.free() and "date" not in self.chosen.values():
            self.fields = {key: field for key, field in self.fields.items() if field != "date"}
            self.fields[shown.date] = "date"
        is_priced = any(map(currency_in, self._money))
        for field, key in (("currency", "" if is_priced else shown.currency(self._money)), ("account", shown.account)):
            if key in self.free() and not self.feeding(field) and not (field == "account" and self._preamble.account):
                self.fields[key] = field
        states = (
            one.key for one in shown.columns.values() if len(one.distinct) < 6 and any(map(is_void, one.distinct))
        )
        self.roles["state"] = self.roles.get("state") or [key for key in states if key in self._unread][:1]
        if "balance" not in self.roles:
            numbers = (key for key in self.free() if key in shown.columns and shown.columns[key].kind == "number")
            self.roles["balance"] = [key for key in numbers if role_within(key) == "balance"][:1]
        texts = [key for key in shown.texts if key in self._unread and key in self.free()]
        texts = [key for key in texts if key not in (self._kind, *self.roles["state"])]
        said = [*self.feeding("description"), *self.feeding("counterparty")]
        # A column of remarks that most rows leave empty is not the payments' text.
        is_described = not self.chosen.keys().isdisjoint(said) or shown.share_with(said) >= 0.5
        if not self.feeding("counterparty"):
            named = [key for key in texts if role_within(key) == "counterparty" and not is_described]
            self.fields |= dict.fromkeys([key for key in (*named, shown.party) if key in texts][:1], "counterparty")
        if is_described:
            return
        texts = [key for key in texts if key not in self.fields]
        richest = [key for key in texts[:2] if 2 * shown.columns[key].wealth >= shown.columns[texts[0]].wealth]
        for key in (*(key for key in texts if role_within(key) == "description"), *richest):
            if all(shown.columns[key].cells != shown.columns[one].cells for one in texts if one in self.fields):
                self.fields[key] = "description"
        self._texts = sorted(self.feeding("description"), key=self.layout.keys.index)

    def _map_amounts(self) -> None:
        chosen = [key for key, field in self.chosen.items() if field in ("amount", *SIDES)]
        sides = {key: str(self.chosen[key]) for key in chosen}
        if not chosen:
            cells = [cell for side in SIDES for key in self.roles.get(side, [])[:1] for cell in self.layout.sample(key)]
            is_wordy = bool(cells) and not any(map(str.isdigit, "".join(cells)))
            both = (self.roles.keys() >= set(SIDES) and not is_wordy) or "amount" not in self.roles
            sides = {self._booked(role): role for role in (SIDES if both else ["amount"]) if role in self.roles}
        elif len(other := set(SIDES) - set(sides.values())) == 1 and (side := other.pop()) in self.roles:
            sides[self.roles[side][0]] = side
        self._set_money(sides or dict.fromkeys(self.feeding("amount")[:1], "amount"))

    def _booked(self, role: str) -> str:
        """Return a role's column. Of two with one header, that is the fuller, or else the one before the currency."""
        first, keys = self.roles[role][0], self.layout.keys
        twins = [key for key in self.roles[role] if key in (first, f"{first} (2)")]
        currencies = [*map(keys.index, self.roles.get("currency", [])[:1])]
        return max(twins, key=lambda key: (len(self.layout.sample(key)), keys.index(key) + 1 in currencies))

    def _set_money(self, sides: Texts) -> None:
        self._sides = dict(sides) if [*sides.values()] != ["amount"] else {}
        self._amount = "" if self._sides else next(iter(sides), "")
        self._money = list(self._sides) or [self._amount]
        self.fields |= dict.fromkeys(sides, "amount")
