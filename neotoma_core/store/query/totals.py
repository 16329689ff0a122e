"""Counts and exact sums by group."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Context, Decimal, localcontext
from functools import lru_cache
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.payments.twice import Pair
from neotoma_core.model.records import checked_text
from neotoma_core.model.schema.lens import LensField
from neotoma_core.model.values.text import Json, as_text, clip, label, quoted
from neotoma_core.model.values.types import Key, decimal_from_key, elements, text_key
from neotoma_core.results import Group, Totals
from neotoma_core.store.payments import twice
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.reader import Reader, Window
from neotoma_core.store.query.selection import Selection

_PERIODS = {"year": 4, "month": 7, "day": 10}
_CARDS_NAMED = 20
_EXACT = Context(prec=400)
_decimal = lru_cache(32_768)(decimal_from_key)  # A page sums the same amounts in several groupings.


class _Group(NamedTuple):
    is_text: bool
    key: Key | None
    currency: str | None


@dataclass
class _Tally:
    example: int
    count: int = 0
    sum: Decimal = Decimal(0)


def totals(reader: Reader, selection: Selection, by: str | None, summed: str | None, window: Window) -> Totals:
    """Count a selection, and sum a field of it, for each value of another field and each currency."""
    name, _, period = checked_text(by or "", "by").partition(":")
    group = selection.field(name) if by else None
    if period and (period not in _PERIODS or not group or group.type not in ("date", "datetime")):
        raise NeotomaError(f"{quoted(by)} is no grouping. A date field can be followed by :year, :month or :day.")
    amount = selection.field(checked_text(summed, "sum")) if summed else None
    if amount and (amount.type not in ("integer", "decimal") or amount.list):
        raise NeotomaError(f"{amount.name} cannot be summed. Name a field that holds one integer or decimal.")
    rows = _grouped(reader, selection, group, amount, period)
    read = _decimal if amount and amount.type == "decimal" else Decimal
    tallies: dict[_Group, _Tally] = {}
    for is_text, key, currency, numbers, count, example in rows:
        key = _period(key, _PERIODS[period], reader) if period and key else key
        tally = tallies.setdefault(
            _Group(bool(is_text), key, (currency or "").removeprefix(" / ") or None), _Tally(example)
        )
        tally.count += count
        with localcontext(_EXACT):
            tally.sum = sum(map(read, (numbers or "").split()), tally.sum)
    in_order = group and group.type in ("date", "datetime", "integer", "decimal")
    ranked = sorted(
        tallies, key=lambda g: (g.key is None, 0 if in_order else -tallies[g].count, g.key or 0, g.currency or "")
    )
    items = []
    for one in ranked[window.slice]:
        (is_text, key, currency), tally = one, tallies[one]
        value, shown = (
            (key, str(key)) if period and key else _value(reader, group, key, selection.entity(tally.example), is_text)
        )
        total = _written(tally.sum, is_money=currency is not None) if amount else None
        items.append(
            Group(value=value, label=shown, count=tally.count, sum=total, currency=currency and currency.upper())
        )
    unreadable = len(selection.unreadable(filter(None, [amount])))
    repeats = _counted_twice(reader, selection)
    named = [twice.card_id(pair) for pair in repeats[:_CARDS_NAMED]]
    doubts = {"unreadable": unreadable, "counted_twice": len(repeats), "duplicate_ids": named}
    doubts["observed_later"] = selection.observed_later
    return Totals.model_validate({"items": items, "total": len(ranked), "offset": window.offset} | doubts)


def _counted_twice(reader: Reader, selection: Selection) -> list[Pair]:
    """Return the undecided duplicates of payments of which a selection holds both sides."""
    pairs = twice.pairs(reader) if selection.lens.type == PAYMENT else []
    return [one for one in pairs if selection.is_whole_type or {one.recorded.n, one.listed.n} <= selection.numbers]


def _grouped(
    reader: Reader, selection: Selection, group: LensField | None, amount: LensField | None, period: str
) -> Iterable[tuple[bool, Json, str | None, Json, int, int]]:
    """Return, for each group and currency: whether it is unresolved text, its amounts, its size and an example."""
    key, is_text, join = "null", "0", ""
    if group:
        own, preserved = selection.slot(group), selection.slot(group, Role.PRESERVED)
        key, join = "g.value", f"left join vals g on g.entity = chosen.entity and g.slot = {own}"
        if period and group.type == "date":
            key = f"substr(g.value, 1, {_PERIODS[period]})"
        elif group.type == "ref":  # Unresolved text is a group of its own; other unreadable values count as none.
            join += f" left join vals t on g.value is null and t.entity = chosen.entity and t.slot = {preserved}"
            key, is_text = "coalesce(g.value, t.value)", "t.value is not null"
    value = "(select value from vals where entity = chosen.entity and slot = {})".format
    currencies = [value(slot) for slot in _currency_slots(reader, selection, amount)] if amount else []
    currency = " || ".join(f"coalesce(' / ' || {one}, '')" for one in currencies) or "''"
    amounts = f"group_concat({value(selection.slot(amount))}, ' ')" if amount else "null"
    for prefix, chosen in selection.parts:
        yield from reader.db.execute(
            f"{prefix}select {is_text}, {key}, {currency}, {amounts}, count(*), min(chosen.entity)"
            f" from ({chosen.text}) chosen {join} group by 1, 2, 3",
            chosen.parameters,
        )


def _currency_slots(reader: Reader, selection: Selection, amount: LensField) -> list[int]:
    """Return where an amount's currency may stand: in `currency` or `<amount>_currency`, even if preserved."""
    wanted = ("currency", "currencycode", label(amount.name) + "currency")
    key = (selection.lens.type, Role.FIELD, Role.PRESERVED)
    rows = reader.db.execute("select id, name from slots where type = ? and role in (?, ?)", key)
    then = [(slot, name) for (_, name), slot in selection.past.slots.items() if slot < 0] if selection.past else []
    return [slot for slot, name in (*rows, *then) if label(name) in wanted]


def _period(key: str, length: int, reader: Reader) -> str:
    day = key if len(key) <= 10 else datetime.fromisoformat(key + "Z").astimezone(reader.zone).date().isoformat()
    return day[:length]


def _value(
    reader: Reader, field: LensField | None, key: Key | None, example: Tracked, is_text: bool
) -> tuple[Json, str]:
    """Return a group's value as one of its entities spells it, and its label."""
    if field is None or key is None:
        return None, "(none)" if field else "(all)"
    snapshot = example.snapshot
    held = snapshot.preserved[field.name] if is_text else snapshot.fields[field.name]
    candidates = (elements(held) or [held]) if field.list or is_text else [held]
    value = next(value for value in candidates if (text_key if is_text else field.key)(value) == key)
    return value, reader.names([value])[value] if field.type == "ref" and not is_text else clip(as_text(value), 120)


def _written(total: Decimal, *, is_money: bool) -> str:
    whole, _, fraction = format(total, "f").partition(".")
    fraction = fraction.rstrip("0")
    return f"{whole}.{fraction:0<2}" if is_money else f"{whole}.{fraction}".rstrip(".")
