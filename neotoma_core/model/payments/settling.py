"""Finds the payment that settles an open invoice."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

from neotoma_core.model.payments import Party, Payment, currencies_agree
from neotoma_core.model.payments.naming import SHORTEST, forms_of, references_in, share_named, spellings

_DAYS_WITHOUT_NUMBER = 120
"""How far from its due date a payment that names only the party may be."""


class Invoice(NamedTuple):
    """What an invoice is matched by. `owed` is its amount less the payments that are linked to it.

    `parties` has, for -1, whom the owner may owe it to and, for 1, who may owe it to the owner.
    """

    id: str
    number: str
    owed: Decimal
    currency: str | None
    issued: date | None
    due: date
    parties: Mapping[int, Party | None]
    is_open: bool


class Evidence(IntEnum):
    """What ties a payment to an invoice beside the amount, the weakest first."""

    PARTY = 1
    NUMBER = 2
    NUMBER_AND_PARTY = 3
    LINK = 4


class Fit(NamedTuple):
    """A payment that may settle an invoice."""

    payment: Payment
    invoice: Invoice
    evidence: Evidence


def fits(invoices: Sequence[Invoice], payments: Iterable[Payment]) -> Iterator[Fit]:
    """Yield the fits among invoices and payments of one size. Closed invoices only claim those that quote them."""
    by_number: dict[str, list[Invoice]] = {}
    by_party: dict[str, dict[str, Invoice]] = {}
    for invoice in invoices:
        for form in forms_of(invoice.number):
            by_number.setdefault(form, []).append(invoice)
        for party in filter(None, invoice.parties.values() if invoice.is_open else ()):
            for key in _keys(party.id, " ".join(party.names)):
                by_party.setdefault(key, {})[invoice.id] = invoice
    for payment in payments:
        quoted = {one.id: one for form in references_in(payment.description) for one in by_number.get(form, ())}
        keys = _keys(payment.party.id if payment.party else None, payment.text)
        named = quoted or {one.id: one for key in keys for one in by_party.get(key, {}).values()}
        for invoice in named.values():
            if invoice.is_open and (evidence := _evidence(payment, invoice, is_quoted=bool(quoted))):
                yield Fit(payment, invoice, evidence)


def _keys(entity_id: str | None, text: str) -> set[str]:
    return {word[:SHORTEST] for spelling in spellings(text) for word in spelling} | set(filter(None, [entity_id]))


def _evidence(payment: Payment, invoice: Invoice, *, is_quoted: bool) -> Evidence | None:
    direction = 1 if payment.amount * invoice.owed > 0 else -1
    if direction not in invoice.parties or not currencies_agree(payment.currency, invoice.currency):
        return None
    if invoice.issued and payment.day < invoice.issued:
        return None
    if _names(payment, invoice.parties[direction]):
        is_near = abs((payment.day - invoice.due).days) <= _DAYS_WITHOUT_NUMBER
        return Evidence.NUMBER_AND_PARTY if is_quoted else Evidence.PARTY if is_near else None
    # Money that goes back to where it should come from is a refund.
    return Evidence.NUMBER if is_quoted and not _names(payment, invoice.parties.get(-direction)) else None


def _names(payment: Payment, party: Party | None) -> bool:
    if party and party.id and payment.party and payment.party.id == party.id:
        return True
    return party is not None and share_named(party, payment.text) > 0.5


def questions(found: Sequence[Fit]) -> list[list[Fit]]:
    """Return the best fits in groups. Fits that share a payment or an invoice are one group, and the owner chooses."""
    best: dict[str, Evidence] = {}
    options: dict[str, list[Fit]] = {}
    for fit in sorted(found, key=lambda fit: (-fit.evidence, fit.payment.day, fit.payment.id, fit.invoice.id)):
        ends = (fit.payment.id, fit.invoice.id)
        if all(best.get(end, fit.evidence) == fit.evidence for end in ends):
            best.update(dict.fromkeys(ends, fit.evidence))
            options.setdefault(fit.payment.id, []).append(fit)
    # An earlier payment that can settle only one invoice leaves the others to the later payments.
    by_invoice: dict[str, list[Fit]] = {}
    undecided = []
    for own in options.values():
        left = [fit for fit in own if fit.invoice.id not in by_invoice] or own
        if len(left) == 1:
            by_invoice.setdefault(left[0].invoice.id, []).append(left[0])
        else:
            undecided.append(left)
    return [*by_invoice.values(), *undecided]
