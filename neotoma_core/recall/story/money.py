"""Money in and out of some payments, by currency and by month."""

from decimal import Context, Decimal
from typing import NamedTuple

from neotoma_core.model.values.text import as_text
from neotoma_core.results import MoneyFlow, Notice
from neotoma_core.store import AsOf, Selection, Tracked, totals, window

_EXACT = Context(prec=400)


class _Sum(NamedTuple):
    currency: str | None
    month: str | None
    amount: Decimal
    payments: int


class Money(NamedTuple):
    """The flows of a story, how many payments are in none, and which may be in one twice."""

    whole: list[MoneyFlow]
    by_month: list[MoneyFlow]
    unreadable: int
    notices: list[Notice]


def money(as_of: AsOf, payments: set[int]) -> Money:
    """Add payments up. The currency with the most of them comes first."""
    lens = as_of.reader.catalog.lens("transaction")
    amount = lens.field("amount")
    if not payments or not amount or amount.list or amount.type not in ("decimal", "integer"):
        return Money([], [], len(payments), [])
    unchanged, by = payments - as_of.replayed.keys(), lens.happens_on and f"{lens.happens_on}:month"
    ways = [Selection(as_of.reader, lens, [f"{amount.name}{sign}0"], unchanged) for sign in (">=", "<")]
    received, paid = (totals.totals(as_of.reader, way, by, amount.name, window(None, 0)) for way in ways)
    sums = [_Sum(one.currency, one.value, Decimal(one.sum or 0), one.count) for one in received.items + paid.items]
    sums += filter(None, (_of_one(as_of.entity(number), amount.name) for number in payments - unchanged))
    twice = {
        "counted_twice": received.counted_twice + paid.counted_twice,
        "duplicate_ids": received.duplicate_ids + paid.duplicate_ids,
    }
    whole = sorted(_flows([one._replace(month=None) for one in sums]), key=lambda flow: -flow.count)
    by_month = _flows([one for one in sums if one.month])
    return Money(
        whole, by_month, len(payments) - sum(one.payments for one in sums), received.model_copy(update=twice).notices
    )


def _of_one(payment: Tracked, amount: str) -> _Sum | None:
    """Return a payment that the indexes do not show as it was."""
    fields = payment.snapshot.fields
    currency = as_text((payment.snapshot.preserved | fields).get("currency", "")).upper()
    day = fields.get(payment.lens.happens_on or "")
    return _Sum(currency or None, day and day[:7], Decimal(fields[amount]), 1) if amount in fields else None


def _flows(sums: list[_Sum]) -> list[MoneyFlow]:
    groups: dict[tuple[str, str], list[_Sum]] = {}
    for one in sums:
        groups.setdefault((one.currency or "", one.month or ""), []).append(one)
    return [
        MoneyFlow(
            currency=currency or None,
            month=month or None,
            received=_written([one.amount for one in group if one.amount > 0]),
            paid=_written([one.amount.copy_abs() for one in group if one.amount < 0]),
            count=sum(one.payments for one in group),
        )
        for (currency, month), group in sorted(groups.items())
    ]


def _written(amounts: list[Decimal]) -> str:
    total = Decimal("0.00")
    for amount in amounts:
        total = _EXACT.add(total, amount)
    return format(total, "f")
