"""Turns the statements of a bank's file into transactions, and checks them against its balances."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal

from neotoma_core.importers.decoding import detect
from neotoma_core.importers.one_type import type_among
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Unread, Upload
from neotoma_core.importers.tables.cells.numbers import POINT, NumberColumn, given_mark, is_number
from neotoma_core.importers.tables.evidence.summaries import about, summaries
from neotoma_core.importers.tables.profiles.payments import GIVES_BALANCE
from neotoma_core.importers.tables.profiles.plain import add_detail, derived_id
from neotoma_core.model.values.text import Json, counted, quoted
from neotoma_core.results.imports import BalanceCheck, notice

MAX_BYTES = 50_000_000
_NO_ID = re.compile(r"(?i)0*|n/?a|non?e?ref|none|null|not ?provided")


@dataclass
class Payment:
    """One entry of a statement. Money out is negative."""

    place: Place
    amount: Decimal
    day: date | None
    text: str = ""
    party: str = ""
    bank_id: str = ""
    currency: str = ""
    category: str = ""
    is_pending: bool = False
    details: dict[str, str] = field(default_factory=dict)
    typed: dict[str, str] = field(default_factory=dict)
    parts: list["Payment"] = field(default_factory=list)
    """The payments of a batch that was booked as one entry."""


@dataclass
class Statement:
    """The entries of one account over some days. `closing_line` is where its closing balance stands."""

    account: str = ""
    currency: str = ""
    opening: Decimal | None = None
    closing: Decimal | None = None
    closing_line: int = 0
    entries: list[Payment | Unread] = field(default_factory=list)

    @property
    def payments(self) -> list[Payment]:
        return [one for one in self.entries if isinstance(one, Payment)]


def bank_format(name: str, fits: Callable[[Upload], bool], read: Callable[[Upload, Parsed], list[Statement]]) -> Format:
    """Return the format whose statements `read` gives."""

    def parse(upload: Upload) -> Parsed:
        type_among(("transaction",), "a bank statement", upload)
        _follow_declaration(upload)
        parsed = upload.parsed(name)
        statements = read(upload, parsed)
        parsed.warnings += _leave_out_summaries(upload.name, statements)
        _check_balances(upload.name, statements, parsed)
        _report(upload, statements, parsed)
        parsed.rows = _rows(name, statements, parsed.choices.get("account"))
        return parsed

    return Format(fits, parse, MAX_BYTES)


def one_line(*texts: str | None) -> str:
    """Return some texts as one, with single spaces."""
    return " ".join(" ".join(filter(None, texts)).split())


def day_in(text: str) -> date | None:
    """Return the day with which a text starts, year first. It is the bank's day, whatever zone follows."""
    found = re.match(r"([0-9]{4})[-/]?([0-9]{2})[-/]?([0-9]{2})", text)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def without_amount(place: Place, typed: str) -> Unread:
    """Return the report on an entry whose amount cannot be read."""
    return Unread(place, f"its amount, {quoted(typed)}, is not a number" if typed else "it has no amount")


def amount_reader(upload: Upload, key: str, cells: Iterable[str]) -> Callable[[str], Decimal | None]:
    """Settle the decimal mark of a file's amounts, as for a table's column, and return what reads one."""

    def unpadded(cell: str) -> str:
        return re.sub(r"^([-+]?) *0+(?=[0-9])", r"\1", cell).removesuffix(".")

    column = NumberColumn(key, upload.name, whole=False)
    column.where = f"{upload.name}, field {quoted(key)}"
    for cell in filter(is_number, map(unpadded, cells)):
        column.see(cell)
    # The formats prescribe the point, so it is in doubt only beside a comma.
    column.decide(given_mark(upload.options), set() if "," in column.doubted else {POINT})
    upload.warnings += column.warnings()
    return lambda cell: Decimal(column.read(unpadded(cell))[0]) if is_number(unpadded(cell)) else None


def _follow_declaration(upload: Upload) -> None:
    """Take the code page that a file declares, unless it is Unicode after all, as many are."""
    found = re.search(r"(?i)(?:charset:|encoding=.) ?(?:windows-|cp)?(125[0-8]|iso-8859-1?[1-5]\b)", upload.start[:600])
    if found and not upload.options.encoding and not detect(upload.stream).startswith("utf"):
        upload.options = replace(upload.options, encoding="cp1252" if found[1].endswith("-1") else found[1])


def _leave_out_summaries(name: str, statements: list[Statement]) -> list[str]:
    """Leave out the balances that a bank lists as entries, where its format has no place for an opening one."""
    left_out, doubted = list[str](), list[str]()
    for statement in (one for one in statements if one.opening is None):
        payments = statement.payments
        found = summaries([one.amount for one in payments], [one.text + one.party for one in payments])
        left_out += [payments[at].place.label for at in found.certain]
        doubted += [payments[at].place.label for at in found.doubted]
        if gone := {id(payments[at]) for at in found.certain}:
            statement.entries = [
                Unread(one.place, GIVES_BALANCE, is_meant=True) if id(one) in gone else one for one in statement.entries
            ]
    return about(name, left_out, doubted)


def _check_balances(name: str, statements: list[Statement], parsed: Parsed) -> None:
    check = BalanceCheck(file=name, column="", rows=0)
    for one in statements:
        if one.opening is None or one.closing is None:
            continue
        expected = sum((payment.amount for payment in one.payments if not payment.is_pending), one.opening)
        check.rows, check.gaps = check.rows + 2, check.gaps + (expected != one.closing)
        if check.gaps and not check.line:
            check.row = check.line = one.closing_line
            check.stated, check.expected = f"{one.closing:f}", f"{expected:f}"
    parsed.balances += [check] if check.rows else []
    if check.gaps:
        more = f", and in {counted(check.gaps - 1, 'more statement')}" if check.gaps > 1 else ""
        cause = (
            f"{name}: the balances stop adding up in line {check.line}, "
            f"which has {check.stated} where the payments lead to {check.expected}{more}."
        )
        fix = "A payment may be missing there, or misread: compare it with the bank's statement."
        parsed.warnings.append(notice(cause, code="balance_gap", fix=fix, file=name, row=check.row, line=check.line))


def _report(upload: Upload, statements: list[Statement], parsed: Parsed) -> None:
    """Settle the file's account, and say what its payments lack."""
    name, given, warn = upload.name, upload.options.account, parsed.warnings.append
    accounts = [*dict.fromkeys(one.account for one in statements if one.payments)]
    if len(accounts) == 1 and (account := given or accounts[0]):
        parsed.choices["account"] = account
    elif given and accounts:
        warn(f"{name} has several accounts, which keep their names in spite of the account that was given.")
    elif "" in accounts:
        cause = f"{name} names no account, so an equal payment on the same day in another such file counts as the"
        fix = "If you have several accounts or cards, name each statement's account (--account)."
        warn(notice(f"{cause} same one.", code="no_account", fix=fix, argument="account", file=name))
    payments = [payment for one in statements for payment in one.payments]
    if undated := [one for one in payments if not (one.day or one.is_pending)]:
        what = counted(len(undated), "payment has", "payments have")
        warn(f"{name}: {what} no date that can be read, the first in {undated[0].place.label}.")
    if pending := sum(one.is_pending for one in payments):
        what = counted(pending, "payment is", "payments are")
        warn(f"{name}: {what} pending. A booking in a later statement will take the place of each.")


def _rows(origin: str, statements: list[Statement], given: str | None) -> Iterator[Row | Unread]:
    seen = Counter[str]()
    for statement in statements:
        account = given or statement.account
        for entry in statement.entries:
            if isinstance(entry, Unread):
                yield entry
                continue
            stem = _stem(origin, statement.account or account, entry)
            seen[stem] += 1
            for number, one in enumerate(entry.parts or [entry], 1):
                record = _record(one, statement, account)
                record["external_id"] = f"{stem}-{seen[stem]}" + (f"/{number}" if entry.parts else "")
                yield Row(record, one.place, {k: v for k, v in one.typed.items() if record.get(k, v) != v})


def _stem(origin: str, account: str, one: Payment) -> str:
    """Return an entry's id, without its place among equal ones.

    A bank's id counts only with the day and the amount, since banks repeat ids, or number each file's entries from 1.
    """
    is_telling = len(one.bank_id) > 7 and not _NO_ID.fullmatch(one.bank_id)
    said = (one.bank_id,) if is_telling else (one.text, one.party)
    return derived_id(origin, account, str(one.day or ""), f"{one.amount.normalize():f}", *said)


def _record(one: Payment, statement: Statement, account: str) -> dict[str, Json]:
    fields = {
        "entity_type": "transaction",
        "date": one.day and one.day.isoformat(),
        "amount": f"{one.amount or abs(one.amount):f}",
        "currency": (one.currency or statement.currency).upper(),
        "account": account,
        "description": one.text or one.party,
        "counterparty": one.party,
        "category": one.category,
    }
    record: dict[str, Json] = {key: value for key, value in fields.items() if value}
    details = {
        "Status": "pending" if one.is_pending else "",
        "Date": "" if one.day else one.typed.get("date", ""),
        "Account": "" if account == statement.account else statement.account,
        "Transaction id": "" if _NO_ID.fullmatch(one.bank_id) else one.bank_id,
    }
    for name, value in (details | one.details).items():
        if value:
            add_detail(record, name, value)
    return record
