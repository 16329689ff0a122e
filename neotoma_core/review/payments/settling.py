"""The card for a payment that fits an open invoice. Approving links the two, and marks the invoice paid."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time
from functools import partial

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.model.payments import INVOICE, PAYMENT, Payment
from neotoma_core.model.payments.settling import Evidence, Fit, questions
from neotoma_core.model.records import Draft
from neotoma_core.model.requests import Edits
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.model.values.times import to_micros
from neotoma_core.results import Confidence, Suggestion
from neotoma_core.review.evidence import samples
from neotoma_core.review.kinds.base import Verdicts, cached, card_key
from neotoma_core.store import (
    Outcomes,
    PreservedRow,
    Reader,
    Recorder,
    Tracked,
    Writer,
    as_mention,
    invoices,
    payment_queries,
    queries,
    settings,
    twice,
)
from neotoma_core.store import edits as writes

_PAID = "paid"
_EVIDENCE = {
    Evidence.LINK: (0.98, "The payments that are linked to it add up to its amount."),
    Evidence.NUMBER_AND_PARTY: (0.98, "The amount is what is owed, and the payment names the number and the party."),
    Evidence.NUMBER: (0.9, "The amount is what is owed, and the payment quotes the number."),
    Evidence.PARTY: (0.75, "The amount is what is owed, and the payment names the party."),
}


def cards(reader: Reader) -> list[Suggestion]:
    """Return a card for each invoice or payment that has a fit. They are kept until what they read changes."""
    if INVOICE not in (stamps := queries.stamps(reader)):
        return []
    # A rejected duplicate frees a payment that was left out as a repeat.
    repeats = frozenset(pair.recorded.n for pair in twice.pairs(reader))
    read = map(stamps.get, (INVOICE, PAYMENT, "contact", "company"))
    key = (cards, *read, repeats, settings.load(reader.db).owner_id, reader.zone.key)
    return cached(key, partial(_cards, reader))


def _cards(reader: Reader) -> Iterator[Suggestion]:
    return (_card(reader, group) for group in questions(list(invoices.fitting(reader))))


def _card(reader: Reader, group: Sequence[Fit]) -> Suggestion:
    """Return a card whose entities are its payments and then its invoices. Only one of the two can be several."""
    paying = list({fit.payment.id: fit.payment for fit in group}.values())
    ids = [*(one.id for one in paying), *dict.fromkeys(fit.invoice.id for fit in group)]
    entities = list(map(reader.entities.known, ids))
    (score, reason), title = _EVIDENCE[group[0].evidence], _title(paying[0], entities[0], entities[-1])
    if len(paying) > 1:
        title = f"Which of {counted(len(group), 'payment')} settles the invoice {quoted(entities[-1].name)}?"
    elif len(group) > 1:
        title = f"Which of {counted(len(group), 'invoice')} does {quoted(entities[0].name)} of {paying[0].day} settle?"
    score = round(score / len(group), 2)
    return Suggestion(
        **card_key("fact", entities[0].lens, "settles", *sorted(ids)),
        field=INVOICE,
        field_type="ref",
        title=title,
        reason=reason if len(group) == 1 else f"They fit equally well. {reason}",
        impact=2,
        confidence=Confidence(score=score, entities=len(ids), sources=2, share=1, looked_at=len(ids)),
        settles_invoice=True,
        choices=[one.id for one in entities if (one.lens.type == PAYMENT) == (len(paying) > 1)] if group[1:] else [],
        entities=[as_mention(one) for one in entities],
        samples=[sample for one in entities for sample in samples(reader, [PreservedRow(one.n, "", one.name, one.n)])],
    )


def _title(payment: Payment, entity: Tracked, invoice: Tracked) -> str:
    return f"Mark the invoice {quoted(invoice.name)} paid by {quoted(entity.name)} of {payment.day}"


def title(reader: Reader, card: Suggestion, edits: Edits) -> str:
    """Return what approving a card with some choice is called."""
    payment, invoice = _chosen(reader, card, edits)
    return _title(payment_queries.payment(reader, payment.n), payment, invoice)


def apply(approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
    """Log the approval, link the payment, and mark the invoice paid as of the payment's date."""
    reader, writer = approval.reader(), approval.writer
    payment, invoice = _chosen(reader, card, edits)
    if is_closed(invoice.snapshot.fields.get("status")):
        cause = f"The invoice {quoted(invoice.name)} is settled by another of these suggestions."
        raise NeotomaError(f"{cause} Approve them one at a time.", code="already_settled")
    approval.log(card, title(reader, card, edits))
    linked = [] if INVOICE in payment.snapshot.fields else writes.link(writer, payment.id, INVOICE, invoice.id)
    paid_at = to_micros(datetime.combine(payment_queries.day_of(reader, payment), time(), reader.zone))
    return [*linked, *_mark_paid(writer, invoice.id, min(paid_at, writer.recorded_at))]


def _mark_paid(writer: Writer, invoice_id: str, at: int) -> Outcomes:
    def observe(at: int) -> Outcomes:
        return [Recorder(writer).observe(Draft(None, invoice_id, at, None, {"status": _PAID}, {}))[0]]

    outcomes = observe(at)
    # An invoice that was told or imported as open after it was paid must not stay so.
    if "status" in outcomes[0].get("superseded", ()):
        outcomes = observe(writer.entities.known(invoice_id).snapshot.origins["status"].at)
    if not is_closed(writer.entities.known(invoice_id).snapshot.fields.get("status")):
        return writes.correct(writer, invoice_id, "status", _PAID)
    return outcomes


def _chosen(reader: Reader, card: Suggestion, edits: Edits) -> tuple[Tracked, Tracked]:
    """Return the payment and the invoice, where `onto` chooses among several."""
    if edits != Edits(onto=edits.onto if card.choices else None):
        cause = "This suggestion cannot be edited, except to choose with onto among several that fit."
        raise NeotomaError(cause, code="not_editable")
    choice = edits.onto and reader.live(edits.onto).id
    if card.choices and choice not in card.choices:
        options = ", ".join(f"{quoted(one.name)} ({one.id})" for one in card.entities[:10] if one.id in card.choices)
        cause, fix = f"These fit equally well, so one must be chosen: {options}.", "Pass its id as --onto."
        raise NeedsChoice(cause, code="several_fit", fix=fix, argument="onto", choices=card.choices)
    payment, invoice = (reader.live(one.id) for one in card.entities if one.id == choice or one.id not in card.choices)
    return payment, invoice
