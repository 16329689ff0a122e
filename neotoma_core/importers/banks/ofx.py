"""OFX and QFX, as SGML (1.x) or XML (2.x).

Banks leave out end tags, escapes and headers in both, so this follows the tags in order and builds no tree.
"""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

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
from neotoma_core.model.values.text import counted

_TOKEN = re.compile(
    r"<(?P<end>/?)(?:\w{1,20}:)?(?P<tag>[A-Za-z][\w.]{0,40})(?: [\w:]{1,40}=[^<>]{0,300})? ?/?>"
    r"|<!\[CDATA\[(?P<literal>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"&#?\w{1,8};")
_STATEMENTS = ("STMTRS", "CCSTMTRS", "INVSTMTRS", "LOANSTMTRS")
_ENTRIES = ("STMTTRN", "STMTTRNP", "LOANSTMTTRN")
_LISTS = ("BANKTRANLIST", "BANKTRANLISTP", "INVTRANLIST", "LEDGERBAL", "OFX")
_GROUPS = ("PAYEE", "CURRENCY", "ORIGCURRENCY", "BANKACCTTO", "CCACCTTO")
_OUT = ("DEBIT", "FEE", "SRVCHG", "CHECK", "POS", "ATM", "CASH", "DIRECTDEBIT")
_DETAILS = {"TRNTYPE": "Type", "CHECKNUM": "Check number", "REFNUM": "Reference", "ACCTID": "Other account"}


@dataclass
class _Entry:
    """The values of one transaction by tag, also as `GROUP/TAG`."""

    statement: Statement
    line: int
    last_line: int
    is_pending: bool
    values: dict[str, str] = field(default_factory=dict)
    is_whole: bool = False


def _fits(upload: Upload) -> bool:
    start = upload.start[:4096].lstrip().upper()
    is_headed = start.startswith(("<", "OFXHEADER", "DATA:", "HTTP/", "CONTENT-")) or upload.suffix in ("ofx", "qfx")
    return is_headed and bool(re.search(r"<(?:\w+:)?OFX[\s>]|^OFXHEADER", start))


def _tags(text: str) -> Iterator[tuple[str, str, int]]:
    """Yield each tag, an end tag with its slash, with the text after it and its line."""
    tag, value, line, counted_to, at = "", list[str](), 1, 0, 0
    for found in _TOKEN.finditer(text):
        value += [_ESCAPE.sub(lambda one: html.unescape(one[0]), text[at : found.start()]), found["literal"] or ""]
        at = found.end()
        if found["tag"]:
            yield tag, one_line("".join(value)), line
            line, counted_to = line + text.count("\n", counted_to, at), at
            tag, value = found["end"] + found["tag"].upper(), []
    yield tag, one_line(text[at:]), line


def _read(upload: Upload, parsed: Parsed) -> list[Statement]:
    statements, entries, trades = [Statement()], list[_Entry](), 0
    entry, group, is_ended = None, "", False
    for tag, value, line in _tags("".join(upload.text.pieces())):
        name, statement = tag.lstrip("/"), statements[-1]
        is_ended = tag == "/OFX" or (is_ended and tag != "OFX")
        if entry and name in (*_STATEMENTS, *_ENTRIES, *_LISTS):
            entry.is_whole, entry = True, None
        if tag in _STATEMENTS:
            statements.append(Statement())
        elif tag in _ENTRIES:
            entries.append(entry := _Entry(statement, line, line, is_pending=tag == "STMTTRNP"))
        elif entry:
            entry.last_line, group = line, tag if name in _GROUPS else group
            for key in (tag, f"{group}/{tag}") if value else ():
                entry.values.setdefault(key, value)
        elif tag == "INVTRAN":
            trades += 1
            statement.entries.append(Unread(Place(f"line {line}", line, line), "it is a trade", is_meant=True))
        elif tag in ("ACCTID", "LOANACCTID"):
            statement.account = statement.account or value
        elif tag == "CURDEF":
            statement.currency = value
        group = group if entry else ""
    amount_of = amount_reader(upload, "TRNAMT", (one.values.get("TRNAMT", "") for one in entries))
    for one in entries:
        one.statement.entries.append(_payment(one, amount_of))
    if sum(_mend_signs(one.payments) for one in statements):
        parsed.warnings.append(f"{upload.name}: no debit is negative, so each payment's type gave its sign.")
    if trades:
        what = counted(trades, "trade or other entry", "trades and other entries")
        parsed.warnings.append(f"{upload.name}: left out {what} about securities.")
    if not is_ended:
        parsed.warnings.append(f"{upload.name} breaks off before its end, so payments may be missing.")
    return statements


def _payment(entry: _Entry, amount_of: Callable[[str], Decimal | None]) -> Payment | Unread:
    place, said = Place(f"line {entry.line}", entry.line, entry.last_line), entry.values
    if not entry.is_whole:
        return Unread(place, "the file breaks off within it")
    if said.get("CORRECTACTION", "").upper() == "DELETE":
        return Unread(place, f"it withdraws the earlier transaction {said.get('CORRECTFITID', '')}, which stays stored")
    if (amount := amount_of(said.get("TRNAMT", ""))) is None:
        return without_amount(place, said.get("TRNAMT", ""))
    dates = [said[tag] for tag in ("DTPOSTED", "DTTRAN", "DTUSER", "DTAVAIL") if tag in said]
    day = next(filter(None, map(day_in, dates)), None)
    # NAME is the start of the bank's own line, cut at 32 characters. Only PAYEE is sure to name the other party.
    name, memo = said.get("EXTDNAME") or said.get("NAME", ""), said.get("MEMO", "")
    text = memo if name.casefold() in memo.casefold() else name if memo in name else one_line(name, memo)
    details = {label: said.get(tag, "") for tag, label in _DETAILS.items()}
    details["Original currency"] = one_line(said.get("ORIGCURRENCY/CURSYM"), said.get("ORIGCURRENCY/CURRATE"))
    return Payment(
        place, amount, day, text, said.get("PAYEE/NAME", ""), said.get("FITID", ""),
        currency=said.get("CURRENCY/CURSYM", ""), is_pending=entry.is_pending, details=details,
        typed={"amount": said["TRNAMT"], "date": next(iter(dates), "")},
    )  # fmt: skip


def _mend_signs(payments: list[Payment]) -> bool:
    """Sign the amounts of a bank that writes debits as positive, against the standard. Tell whether it does."""
    kinds = [(one, one.details["Type"].upper()) for one in payments if one.amount]
    debits, credits = [one for one, kind in kinds if kind in _OUT], [one for one, kind in kinds if kind == "CREDIT"]
    # A positive fee or card payment on its own is a refund.
    if not any(kind == "DEBIT" for _, kind in kinds) or any(one.amount < 0 for one in debits):
        return False
    is_inverted = bool(credits) and all(one.amount < 0 for one in credits)
    if not is_inverted and any(one.amount < 0 for one in payments):
        return False
    for one in payments if is_inverted else debits:
        one.amount = -one.amount
    return True


FORMAT = bank_format("ofx", _fits, _read)
