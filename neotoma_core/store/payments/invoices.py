"""Finds the payments that fit open invoices."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from neotoma_core.model.payments import INVOICE, PAYMENT, Party, Payment
from neotoma_core.model.payments.naming import words
from neotoma_core.model.payments.settling import Evidence, Fit, Invoice, fits
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.text import as_text, label, word_set
from neotoma_core.store.file import settings
from neotoma_core.store.payments import payment_queries, twice
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query import queries
from neotoma_core.store.query.reader import Reader

_CUSTOMER = word_set("customer client customername clientname billto billedto issuedto recipient to payer buyer")


def fitting(reader: Reader) -> Iterator[Fit]:
    """Yield each payment that fits an open invoice. Of one that was entered twice, only the bank's line counts."""
    payments, invoices = map(reader.catalog.lens, (PAYMENT, INVOICE))
    link = payments.fields.get(INVOICE)
    if not (
        payment_queries.has_amounts(payments) and payment_queries.has_amounts(invoices) and "status" in invoices.fields
    ):
        return
    if link is None or link.type != "ref" or link.list:
        return
    owner, by_size = _owner(reader), dict[Decimal, list[Invoice]]()
    for entity in map(reader.entities.candidate, queries.of_type(reader, INVOICE)):
        if Decimal(entity.snapshot.fields.get("amount", 0)):
            invoice = _invoice(reader, entity, owner)
            linked = _linked(reader, invoice) if invoice.is_open else []
            paid = sum(one.amount for one in linked)
            if paid and (1 if paid * invoice.owed > 0 else -1) in invoice.parties:
                invoice = invoice._replace(owed=invoice.owed - Decimal(paid).copy_sign(invoice.owed))
            if invoice.owed:
                by_size.setdefault(abs(invoice.owed), []).append(invoice)
            else:
                yield Fit(max(linked, key=lambda one: one.day), invoice, Evidence.LINK)
    if sizes := [size for size, own in by_size.items() if any(one.is_open for one in own)]:
        repeats = {pair.recorded.n for pair in twice.pairs(reader)}
        for size in sizes:
            yield from fits(by_size[size], (one for one in _unlinked(reader, size) if one.n not in repeats))


def _linked(reader: Reader, invoice: Invoice) -> list[Payment]:
    key = (reader.slots.find(PAYMENT, Role.FIELD, INVOICE), invoice.id)
    numbers = reader.db.column("select entity from vals where slot = ? and value = ?", key)
    return [payment_queries.payment(reader, n) for n in payment_queries.values_of(reader, PAYMENT, "amount", numbers)]


def _unlinked(reader: Reader, size: Decimal) -> Iterator[Payment]:
    for _, number in payment_queries.of_size(reader, size):
        snapshot = reader.entities.candidate(number).snapshot
        if INVOICE not in snapshot.fields and INVOICE not in snapshot.preserved:
            yield payment_queries.payment(reader, number)


def _owner(reader: Reader) -> set[tuple[str, ...]]:
    """Return the names of the owner and of their firm, as words."""
    owner = reader.entities.surviving(settings.load(reader.db).owner_id or "")
    firm = payment_queries.party_in(reader, owner, "company") if owner else None
    return {words(name) for name in (owner.name, *(firm.names if firm else ()))} if owner else set()


def _invoice(reader: Reader, entity: Tracked, owner: set[tuple[str, ...]]) -> Invoice:
    fields = entity.snapshot.fields
    issued, due = fields.get("date"), fields.get("due_date")
    is_dated = due and entity.lens.fields["due_date"].type == "date"
    return Invoice(
        id=entity.id,
        number=as_text(fields.get("number", "")),
        owed=Decimal(fields["amount"]),
        currency=payment_queries.currency_of(entity),
        issued=date.fromisoformat(issued) if issued else None,
        due=date.fromisoformat(as_text(due)) if is_dated else payment_queries.day_of(reader, entity),
        parties=_parties(reader, entity, owner),
        is_open=not is_closed(fields.get("status") or entity.snapshot.preserved.get("status")),
    )


def _parties(reader: Reader, entity: Tracked, owner: set[tuple[str, ...]]) -> dict[int, Party | None]:
    """Return the directions in which an invoice's money may go, each with the party at the other end."""
    held = (name for name in (*entity.snapshot.fields, *entity.snapshot.preserved) if label(name) in _CUSTOMER)
    issuer, customer = (payment_queries.party_in(reader, entity, name) for name in ("issuer", next(held, "")))
    if issuer and words(issuer.names[0]) in owner:
        return {1: customer}
    if customer and words(customer.names[0]) in owner:
        return {-1: issuer}
    return {sign: party for sign, party in ((-1, issuer), (1, customer)) if party} or {-1: None, 1: None}
