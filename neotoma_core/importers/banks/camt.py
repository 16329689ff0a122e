"""ISO 20022 statements (CAMT.053) of any version, and the reports and notifications that share their entries."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any, TypeAlias

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.banks.statements import Payment, Statement, bank_format, day_in, one_line, without_amount
from neotoma_core.importers.reading import Parsed, Place, Unread, Upload

_Element: TypeAlias = Any

_AMOUNT = re.compile(r"[-+]?(?:[0-9]{1,18}(?:[.,][0-9]{0,8})?|\.[0-9]{1,8})")
_SIGNS = {"CRDT": 1, "DBIT": -1}
_NO_REFERENCE = "NOTPROVIDED"


def _fits(upload: Upload) -> bool:
    return upload.has(r"\A\s*<", r"<(?:[\w.-]+:)?BkToCstmr(?:Stmt|AcctRpt|DbtCdtNtfctn)")


def _tree(upload: Upload) -> _Element:
    """Return the document without its namespaces, which differ by version."""
    from lxml import etree

    text = re.sub(r"\A(\s*)<\?xml[^>]*>", r"\1", "".join(upload.text.pieces()))
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    fix = "Download the statement again, and import it as the bank wrote it."
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        cause = f"{upload.name}, line {error.lineno}: this is not well-formed XML."
        raise NeotomaError(cause, code="broken_xml", fix=fix, file=upload.name, line=error.lineno) from None
    if next(root.iter(etree.Entity), None) is not None:
        cause = f"{upload.name} uses XML entities, which Neotoma does not expand."
        raise NeotomaError(cause, code="broken_xml", fix=fix, file=upload.name)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _text(element: _Element, *paths: str) -> str:
    """Return the text at the first of some paths that has any."""
    texts = (one_line(*(one.text for one in element.iterfind(path))) for path in paths)
    return next(filter(None, texts), "")


def _amount(element: _Element, path: str, direction: str) -> Decimal | None:
    typed = _text(element, path)
    if not _AMOUNT.fullmatch(typed) or direction not in _SIGNS:
        return None
    return abs(Decimal(typed.replace(",", "."))) * _SIGNS[direction]


def _place(element: _Element) -> Place:
    return Place(f"line {element.sourceline}", element.sourceline, max(one.sourceline for one in element.iter()))


def _read(upload: Upload, parsed: Parsed) -> list[Statement]:
    statements = []
    for element in _tree(upload).iter("Stmt", "Rpt", "Ntfctn"):
        account = _text(element, "Acct/Id/IBAN", "Acct/Id/Othr/Id", "Acct/Id/BBAN", "Acct/Id/PrtryAcct/Id")
        statement = Statement(account, _text(element, "Acct/Ccy"))
        for balance in element.iterfind("Bal"):
            kind = _text(balance, "Tp/CdOrPrtry/Cd", "Tp/Cd")
            amount = _amount(balance, "Amt", _text(balance, "CdtDbtInd"))
            if kind in ("OPBD", "PRCD") and statement.opening is None:
                statement.opening = amount
            elif kind == "CLBD":
                statement.closing, statement.closing_line = amount, balance.sourceline
        day = _only_day(element)
        statement.entries = [_entry(one, account, day) for one in element.iterfind("Ntry")]
        statements.append(statement)
    return statements


def _only_day(statement: _Element) -> date | None:
    """Return the day of a statement that opens and closes on the same one."""
    for path in ("FrToDt/*", "Bal/Dt/*"):
        if len(days := [day_in(one.text or "") for one in statement.iterfind(path)]) > 1:
            return days[0] if len({*days}) == 1 else None
    return None


def _entry(entry: _Element, account: str, day: date | None) -> Payment | Unread:
    place, status, direction = _place(entry), _text(entry, "Sts/Cd", "Sts"), _text(entry, "CdtDbtInd")
    if status in ("INFO", "FUTR"):
        return Unread(place, "it only announces a payment", is_meant=True)
    if direction not in _SIGNS:
        return Unread(place, "it does not say whether it is money in or out")
    # The direction of a reversal is that of its own money already.
    if (amount := _amount(entry, "Amt", direction)) is None:
        return without_amount(place, _text(entry, "Amt"))
    booked, valued = (_text(entry, f"{tag}/Dt", f"{tag}/DtTm") for tag in ("BookgDt", "ValDt"))
    is_reversal = _text(entry, "RvslInd").lower() in ("true", "1")
    whole = Payment(
        place, amount, day_in(booked) or day_in(valued) or day, _text(entry, "AddtlNtryInf"),
        bank_id=_text(entry, "AcctSvcrRef", "NtryDtls/TxDtls/Refs/AcctSvcrRef", "NtryRef")[:200],
        currency=entry.find("Amt").get("Ccy", ""), is_pending=status == "PDNG",
        details={"Value date": valued if valued != booked else "", "Reversal": "yes" if is_reversal else ""},
        typed={"amount": f"{_text(entry, 'Amt')} {direction}", "date": booked or valued},
    )  # fmt: skip
    details = entry.findall("NtryDtls/TxDtls") or entry.findall("TxDtls")
    if len(details) == 1:
        return _described(whole, details[0], account)
    parts = [part for one in details if (part := _part(whole, one, direction, account))]
    if parts and len(parts) == len(details) and sum(one.amount for one in parts) == amount:
        return replace(whole, parts=parts)
    # Without amounts that add up, the entry is all that is known to have moved.
    said = [_described(replace(whole, text=""), one, account) for one in details]
    parties = {one.party for one in said}
    whole.details["Batch"] = "; ".join(filter(None, (one_line(one.party, one.text) for one in said)))
    return replace(whole, text=whole.text or whole.details["Batch"], party=parties.pop() if len(parties) == 1 else "")


def _part(whole: Payment, detail: _Element, direction: str, account: str) -> Payment | None:
    """Return one payment of a batch, if it has an amount in the account's currency."""
    direction = _text(detail, "CdtDbtInd") or direction
    for path in ("Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/CntrValAmt/Amt", "AmtDtls/InstdAmt/Amt"):
        amount = _amount(detail, path, direction)
        if amount is not None and detail.find(path).get("Ccy", whole.currency) == whole.currency:
            typed = whole.typed | {"amount": f"{_text(detail, path)} {direction}"}
            own = _text(detail, "Refs/AcctSvcrRef") or whole.bank_id
            return _described(
                replace(whole, place=_place(detail), amount=amount, typed=typed, bank_id=own), detail, account
            )
    return None


def _described(payment: Payment, detail: _Element, account: str) -> Payment:
    """Return a payment with the other party and the text of its transaction details."""

    def account_of(role: str) -> str:
        return _text(detail, f"RltdPties/{role}Acct/Id/IBAN", f"RltdPties/{role}Acct/Id/Othr/Id")

    def name_of(*roles: str) -> str:
        return _text(detail, *(f"RltdPties/{role}/{path}" for role in roles for path in ("Nm", "Pty/Nm")))

    # A reversal keeps the roles of the payment that it takes back.
    is_reversal = bool(payment.details["Reversal"]) or detail.find("RtrInf") is not None
    other, own = ("Cdtr", "Dbtr") if (payment.amount < 0) != is_reversal else ("Dbtr", "Cdtr")
    if (account and account_of(other) == account != account_of(own)) or (is_reversal and not name_of(other)):
        other = own
    reference = _text(detail, "RmtInf/Strd/CdtrRefInf/Ref")
    text = _text(detail, "RmtInf/Ustrd", "RmtInf/Strd/AddtlRmtInf", "AddtlTxInf") or payment.text
    party = name_of(other, f"Ultmt{other}")
    details = {
        "Other account": account_of(other),
        "On behalf of": name_of(f"Ultmt{other}"),
        "Reference": reference or _text(detail, "Refs/EndToEndId").replace(_NO_REFERENCE, ""),
        "Booking text": payment.text if payment.text != text else "",
    }
    return replace(payment, text=text or ("" if party else reference), party=party, details=payment.details | details)


FORMAT = bank_format("camt", _fits, _read)
