"""SWIFT statements (MT940) and interim reports (MT942). The mt-940 library reads each field."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from neotoma_core.importers.banks.statements import Payment, Statement, bank_format, one_line
from neotoma_core.importers.reading import Parsed, Place, Unread, Upload

_TAG = re.compile(r"(?:.*\{4:)?[\x01\x02 ]*:(2[0158]|13|34|6[01245]|86|90|NS)[A-Z]?:(.*)")
_END = re.compile(r"\s*-(?:\}.*|XXX)?[\s\x03]*|\{[1-5S]:.*")
_SLOPPY = re.compile(r"^([0-9 ]{6,10}[A-Za-z]{1,3}) *0*([0-9]+)[.,]")
"""An amount that is padded, or has a point for its comma."""
_BALANCE = re.compile(r"([CD]) ?[0-9]{6} ?([A-Z]{3})? *([0-9]{1,20}(?:[,.][0-9]{0,5})?)")
_NUMBERED = re.compile(r"([0-9]{3}|N[A-Z]{3})? ?([?~<>^])[0-9]{2}")
_CODES = "TRTP|IBAN|BIC|NAME|REMI|EREF|MARF|CSID|CNTP|ORDP|BENM|ADDR|PURP|RTRN|ULT[CDB]|PREF|ISDT|ID|ACCW|SVCL|TRCD"
_CODED = re.compile(rf"/({_CODES})/")
_SUBFIELD, _LINE = 27, 65


class _Field(NamedTuple):
    tag: str
    lines: list[str]
    line: int


def _fits(upload: Upload) -> bool:
    return upload.has(r"(?m)(?:^|\r|\{4:) *:(?:25|60[FM]):", r"(?:\n|\r) *:(?:60[FM]?: ?[CD]|61: ?)\d{6}") and bool(
        re.search(r"\A[^#]{0,600}?:(?:20|25|60F):", upload.start) and upload.suffix not in ("md", "markdown")
    )


def _fields(lines: Iterator[str]) -> list[_Field]:
    fields, is_open = list[_Field](), False
    for number, line in enumerate(lines, 1):
        # Spaces at the end are padding, unless the text was cut into lines there.
        line = line if len(line) in (_LINE, _LINE + len(":86:")) else line.rstrip()
        if found := _TAG.match(line[:10_000]):
            fields.append(_Field(found[1], [found[2]], number))
            is_open = True
        elif _END.fullmatch(line):
            is_open = False
        elif is_open:
            fields[-1].lines.append(line)
    return fields


def _read(upload: Upload, parsed: Parsed) -> list[Statement]:
    statements, fields = [Statement()], _fields(upload.text.lines())
    for at, (tag, lines, line) in enumerate(fields):
        statement, value = statements[-1], lines[0].strip()
        if tag in ("20", "25", "60") and (statement.entries or statement.closing_line):
            statements.append(statement := Statement(statement.account, statement.currency))
        if tag == "25":
            statement.account = value
        elif tag == "34":
            statement.currency = value[:3]
        elif tag in ("60", "62"):
            amount, currency = _balance(value)
            statement.currency = currency or statement.currency
            if tag == "60":
                statement.opening = amount
            else:
                statement.closing, statement.closing_line = amount, line
        elif tag == "61":
            end = next((n for n in range(at + 1, len(fields)) if fields[n].tag not in ("86", "NS")), len(fields))
            statement.entries.append(_entry(fields[at], fields[at + 1 : end]))
    for one in statements:
        one.account = one.account.removesuffix(one.currency).rstrip(" /") or one.account
    if statements[-1].opening is not None and not statements[-1].closing_line:
        parsed.warnings.append(f"{upload.name} ends without a closing balance, so payments may be missing.")
    return statements


def _balance(value: str) -> tuple[Decimal | None, str]:
    if not (found := _BALANCE.match(value)):
        return None, ""
    return Decimal(found[3].replace(",", ".")) * (-1 if found[1] == "D" else 1), found[2] or ""


@cache
def _entry_tag() -> Any:
    """Return the library's reader of entries that takes references of any length."""
    import mt940  # Loaded late, since most files are of other formats.

    return mt940.tags.StatementGLS()


def _parsed(text: str) -> dict[str, Any]:
    import mt940

    tags: dict[int | str, Any] = {61: _entry_tag()}
    data: dict[str, Any] = mt940.models.Transactions(tags=tags, options=mt940.Options.all()).parse(text)[0].data
    return data


def _entry(field: _Field, after: list[_Field]) -> Payment | Unread:
    last = [field, *after][-1]
    place = Place(f"line {field.line}", field.line, last.line + len(last.lines) - 1)
    first = _SLOPPY.sub(r"\1\2,", field.lines[0].strip())
    found = _entry_tag().re.match(first)
    unread = Unread(place, "its date, direction and amount cannot be read")
    # The library would end an amount at a stray character.
    if not found or re.match(r"[^A-Za-z/]?[0-9.,]", first[found.end("amount") :]):
        return unread
    texts = [line for one in after if one.tag == "86" for line in one.lines]
    numbered = _numbered("".join(texts))
    try:
        data = _parsed(f":61:{first}\n:86:{numbered}" if numbered else f":61:{first}")
    except (ValueError, ArithmeticError, RuntimeError):
        return unread
    valued, booked = _day(data["date"]), _day(data.get("entry_date") or data["date"])
    extra = one_line(*field.lines[1:], *(line[2:] for one in after if one.tag == "NS" for line in one.lines))
    text, party, details = _from_subfields(data) if numbered else _from_text(texts)
    own = one_line(data.get("customer_reference")).removeprefix("NONREF")
    details = details | {
        "Reference": details.get("Reference") or own,
        "Value date": valued.isoformat() if valued != booked else "",
        "Reversal": "yes" if data["status"].upper().startswith("R") else "",
        "Supplement": extra if text else "",
    }
    return Payment(
        place, data["amount"].amount, booked, text or extra or ("" if party else own), party,
        one_line(data.get("bank_reference")), details=details,
        typed={"amount": found["status"] + found["amount"]},
    )  # fmt: skip


def _day(day: date) -> date:
    return date(day.year - 100 * (day.year >= 2070), day.month, day.day)


def _numbered(text: str) -> str:
    """Return a text of numbered subfields as German banks write it, which the library reads. Else return nothing."""
    if not (found := _NUMBERED.match(text := text.strip())):
        return ""
    subfields: dict[str, str] = {}
    for piece in re.split(rf"{re.escape(found[2])}(?=[0-9]{{2}})", text)[1:]:
        # A full subfield runs on into the next, even within a word.
        number, value = piece[:2], piece[2:].replace("?", " ") + " " * (len(piece[2:]) < _SUBFIELD)
        number = "20" if number[0] in "26" else "31" if number == "38" else number
        subfields[number] = subfields.get(number, "") * (number != "31") + value
    # The library drops the words before the first SEPA keyword, unless they have one too.
    subfields["20"] = "SVWZ+" + subfields.get("20", "")
    return "000" + "".join(f"?{number}{value}" for number, value in subfields.items())


def _from_subfields(data: dict[str, Any]) -> tuple[str, str, dict[str, str]]:
    text, party, kind = (one_line(data.get(key)) for key in ("purpose", "applicant_name", "posting_text"))
    details = {
        "Other account": one_line(data.get("applicant_iban") or data.get("gvc_applicant_iban")),
        "On behalf of": one_line(data.get("deviate_applicant"), data.get("deviate_recipient")),
        "Reference": one_line(data.get("end_to_end_reference")).replace("NOTPROVIDED", ""),
        "Booking text": kind if text or party else "",
    }
    return text or ("" if party else kind), party, details


def _from_text(lines: list[str]) -> tuple[str, str, dict[str, str]]:
    """Return the text, the other party and further details of a free text, or of one with codes such as `/NAME/`."""
    whole = "".join(lines).strip()
    if not _CODED.match(whole) and not re.match(r"/[A-Z]{2,4}/.*/(?:NAME|REMI)/", whole):
        # A full line runs on into the next.
        return one_line("".join(line + " " * (len(line) != _LINE) for line in lines)), "", {}
    _, *pieces = _CODED.split(whole)
    said = dict(reversed([*zip(pieces[::2], pieces[1::2], strict=True)]))
    account, _, name = (said.get("CNTP", "") + "//").split("/")[:3]
    text = one_line(re.sub(r"^(?:USTD|STRD)/(?:CUR|ISO)?/", "", said.get("REMI", "")).strip("/"))
    party = one_line(name or said.get("NAME", "").strip("/"))
    details = {"Other account": account or said.get("IBAN", ""), "Reference": said.get("EREF", "")}
    details = {key: one_line(value.strip("/")).replace("NOTPROVIDED", "") for key, value in details.items()}
    return text or ("" if party else one_line(whole)), party, details


FORMAT = bank_format("mt940", _fits, _read)
