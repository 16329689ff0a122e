"""A column of numbers: its decimal mark, thousands marks, signs and currencies."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from neotoma_core.importers.reading import Options
from neotoma_core.importers.tables.cells.conventions import Convention

POINT, COMMA = "decimal-point", "decimal-comma"

# Spelt out, so that `12 PCS` and `5 LBS` are not taken for money.
_CODES = frozenset(re.findall(r"\w+", """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP
    CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF
    IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK
    MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR
    SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND
    VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG BYR EEK LTL LVL SKK VEF ZWL"""))  # fmt: skip
# A sign that several currencies share, such as $ or kr, stands for itself.
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "₴": "UAH", "₫": "VND",
          "฿": "THB", "₦": "NGN", "zł": "PLN", "Kč": "CZK", "円": "JPY", "US$": "USD", "R$": "BRL", "CA$": "CAD",
          "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "MX$": "MXN", "C$": "C$",
          "Ft": "HUF", "lei": "RON", "руб.": "RUB", "грн": "UAH", "TL": "TRY", "Rp": "IDR", "RM": "MYR", "원": "KRW",
          "Rs": "Rs", "Rs.": "Rs", "元": "元", "人民币": "CNY", "RUR": "RUB", "kr": "kr",
          "kr.": "kr", "Fr.": "Fr.", "euro": "EUR", "euros": "EUR", "Euro": "EUR"}  # fmt: skip
WITHOUT_CENTS = frozenset(("CLP", "IDR", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF", "XPF"))
"""The currencies that are counted in whole units. Banks may give any other with three decimals."""
_PLAIN_FORMS = str.maketrans("０１２３４５６７８９．，－＋−–’\xa0\u202f\u2009", "0123456789.,-+--'   ", "\u200e\u200f")
# Shift JIS has the yen sign where ASCII has the backslash.
_PLAIN_FORMS[ord("\\")] = ord("¥")
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,30})\.[0-9]{1,2}")
_PARTS = re.compile(r"(\D*?)((?<![^\W\d])[.,][0-9]+|[0-9](?:[0-9.,' ]*[0-9])?)([eE][+-]?[0-9]{1,2})?(\D*)")
_NO_CENTS = re.compile(r"(?<=[0-9])([.,])[-–—]{1,2}(?=\D*$)")
"""The dash of `850,-`, which is no minus."""
_PLUS_OR_MINUS = {"": "", "+": "", "-": "-", "()": "-"}


def _grammar(mark: str, groups: str) -> re.Pattern[str]:
    indian = rf"[1-9][0-9]?(?:{groups}[0-9]{{2}})+{groups}[0-9]{{3}}"
    grouped = rf"[1-9][0-9]{{0,2}}(?P<group>{groups})[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
    return re.compile(rf"(?P<whole>|0|[1-9][0-9]*|{grouped}|{indian})(?:{mark}(?P<part>[0-9]+))?")


_GRAMMARS = (_grammar(r"\.", "[,' ]"), _grammar(",", "[.' ]"))


class Amount(NamedTuple):
    """A cell's number in plain form under each decimal mark, where that mark can read it, and its currency."""

    with_point: str | None = None
    with_comma: str | None = None
    currency: str | None = None


class Exact(str):
    """A number that a workbook holds as a number, so that its point can only be a decimal mark."""

    __slots__ = ()


def given_mark(options: Options) -> str | None:
    """Return the decimal mark that the owner gave."""
    return {".": POINT, ",": COMMA, None: None}[options.decimal_mark]


def is_currency(cell: str) -> bool:
    """Tell whether a cell is a currency's sign or code."""
    return cell in _SIGNS or cell in _CODES or (len(cell) == 1 and unicodedata.category(cell) == "Sc")


def currency_of(cell: str) -> str | None:
    """Return the currency that a sign or code stands for."""
    return _SIGNS.get(cell, cell) if is_currency(cell) else None


def unwrapped(cell: str) -> str:
    """Return the text of `="007"`, which some exports write to keep a spreadsheet from respelling a cell."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2 else cell


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number under either decimal mark."""
    return any(parts_of(cell))


def parts_of(cell: str) -> Amount:
    """Return a cell's readings as a number."""
    if type(cell) is Exact and cell[-1].isdigit():
        return Amount(str(cell), str(cell))
    if _PLAIN.fullmatch(cell):
        return Amount(cell)
    return _parts(cell) if len(cell) <= 80 else Amount()


@lru_cache(maxsize=1 << 14)
def _parts(cell: str) -> Amount:
    cell = _NO_CENTS.sub(r"\g<1>00", unwrapped(cell))
    if not (found := _PARTS.fullmatch(cell.translate(_PLAIN_FORMS))):
        return Amount()
    before, digits, exponent, after = found.groups("")
    sign, currency = "", ""
    if before or after:
        signs = "".join(c for c in before + after if c in "+-()")
        currency, second = sorted((before.strip("+-() "), after.strip("+-() ")), reverse=True)
        is_enclosed = signs != "()" or ("(" in before and ")" in after)
        if signs not in _PLUS_OR_MINUS or not is_enclosed or second or (currency and not is_currency(currency)):
            return Amount()
        sign = _PLUS_OR_MINUS[signs]
    with_point, with_comma = (_plain(grammar.fullmatch(digits), sign, exponent) for grammar in _GRAMMARS)
    return Amount(with_point, with_comma, _SIGNS.get(currency, currency) if with_point or with_comma else None)


def _plain(found: re.Match[str] | None, sign: str, exponent: str) -> str | None:
    if not found or (exponent and found["group"]):
        return None
    whole = found["whole"] if found["whole"].isdigit() else re.sub(r"\D", "", found["whole"]) or "0"
    number = f"{sign}{whole}.{found['part']}" if found["part"] else sign + whole
    return format(Decimal(number + exponent), "f") if exponent else number


def _whole(number: str | None) -> str | None:
    whole, _, part = (number or "").partition(".")
    return None if part.strip("0") else whole or None


class NumberColumn(Convention):
    """Reads the cells of a column that feeds a decimal or integer field."""

    ways = (POINT, COMMA)
    noun, code, argument, choices = "a number", "decimal_mark", "decimal_mark", (".", ",")

    def __init__(self, key: str, file: str, whole: bool) -> None:
        super().__init__(key, file)
        self._whole = whole

    def see(self, cell: str) -> None:
        """Take note of what a cell shows."""
        one, other, _ = parts_of(cell)
        if not (one or other):
            self.note_unread(cell)
            return
        if not (one and other):
            self.proofs.setdefault(POINT if one else COMMA, cell)
        elif one != other and not self.doubt and not (self._whole and not (_whole(one) and _whole(other))):
            self.doubted, self.doubt = cell, f"{cell} may be {_in_words(one)} or {_in_words(other)}"

    def read(self, cell: str) -> tuple[str, str | None]:
        """Return a cell in plain form with its currency, or as it is if it is no number."""
        one, other, currency = parts_of(cell)
        if self.way == COMMA:
            one, other = other, one
        number = one or other
        if self._whole:
            # With no mark decided, `1,234` in a column of whole numbers can mean only one thing.
            number = _whole(number) or (None if self.way else _whole(other))
        return (number, currency) if number else (cell, None)


def _in_words(number: str) -> str:
    whole, _, part = number.partition(".")
    return f"{whole} and {int(part)} thousandths" if part.strip("0") else whole
