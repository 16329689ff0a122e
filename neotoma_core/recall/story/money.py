"""Money in and out of some payments, by currency and by month."""

from collections.abc import Iterator
from decimal import Context, Decimal
from typing import NamedTuple

from neotoma_core.model.values.text import as_text
from neotoma_core.results import MoneyFlow
from neotoma_core.store import AsOf, Selection, totals, window

_EXACT = Context(prec=400)


class _Sum(NamedTuple):
    currency: str | None
    month: str | None
    amount: Decimal
    payments: int


class Money(NamedTuple):
    """The flows of a story, and how many payments are in none."""

    whole: list[MoneyFlow]
    by_month: list[MoneyFlow]
    unreadable: int


def money(as_of: AsOf, payments: set[int]) -> Money:
    """Add payments up. The currency with the most of them comes first."""
    sums = list(_sums(as_of, payments))
    whole = sorted(_flows([one._replace(month=None) for one in sums]), key=lambda flow: -flow.count)
    by_month = _flows([one for one in sums if one.month])
    return Money(whole, by_month, len(payments) - sum(one.payments for one in sums))


def _sums(as_of: AsOf, payments: set[int]) -> Iterator[_Sum]:
    reader, lens = as_of.reader, as_of.reader.catalog.lens("transaction")
    amount = lens.field("amount")
    if not payments or not amount or amount.list or amount.type not in ("decimal", "integer"):
        return
    by = lens.happens_on and f"{lens.happens_on}:month"
    for sign in (">=", "<"):
        unchanged = Selection(reader, lens, [f"{amount.name}{sign}0"], payments - as_of.replayed.keys())
        for group in totals.totals(reader, unchanged, by, amount.name, window(None, 0)).items:
            yield _Sum(group.currency, group.value, Decimal(group.sum or 0), group.count)
    for number in payments & as_of.replayed.keys():
        snapshot = as_of.entity(number).snapshot
        values = snapshot.preserved | snapshot.fields
        if amount.name in snapshot.fields:
            currency, day = as_text(values.get("currency", "")).upper(), snapshot.fields.get(lens.happens_on or "")
            yield _Sum(currency or None, day and day[:7], Decimal(values[amount.name]), 1)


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
