"""Money out by payee, by category and by month. Each bar leads to its payments."""

from calendar import month_abbr, monthrange
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from neotoma_core import Memory
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import as_text, counted
from neotoma_core.results import Group
from neotoma_core.ui import address
from neotoma_core.ui.browse import filters
from neotoma_core.ui.cache import cached
from neotoma_core.ui.markup import Content, Html, draw, tag, text

_BARS, _MONTHS = 8, 9
_OUT = "amount<0"


class _Bar(NamedTuple):
    label: str
    spent: Decimal
    payments: int
    where: list[str]
    kind: Literal["one", "rest", "unfiled"] = "one"


def applies(
    memory: Memory, entity_type: str, fields: Mapping[str, Field], where: list[str], linked_to: str | None, summed: str
) -> bool:
    """Tell whether a result's sum is one of payments, some of which are money out."""
    is_money = entity_type == "transaction" and summed == "amount" and "currency" in fields
    return is_money and bool(_totals(memory, where, linked_to, None))


def _totals(memory: Memory, where: list[str], linked_to: str | None, by: str | None) -> list[Group]:
    return cached(
        memory,
        Memory.totals,
        "transaction",
        [*where, _OUT],
        linked_to,
        by=by,
        sum="amount",
        limit=None,
        **filters.times(memory),
    ).items


def draw_spending(
    memory: Memory, fields: Mapping[str, Field], where: list[str], linked_to: str | None, currency: str | None
) -> None:
    """Draw three charts of the money that went out, in one currency, within the page's filters."""
    own = list(dict.fromkeys([*where, _OUT]))

    def groups(by: str | None) -> list[Group]:
        return [one for one in _totals(memory, where, linked_to, by) if one.currency == currency]

    if not (whole := groups(None)):
        draw(tag("p.muted", "No money went out in this currency."))
        return
    spent = _spent(whole[0])
    base = [*own, f"currency={currency or ''}"] if len(_totals(memory, where, linked_to, None)) > 1 else own
    charts = []
    for title, name, none in (("By payee", "counterparty", "No payee yet"), ("By category", "category", "Not filed")):
        if name in fields and not fields[name].list:
            charts.append(_chart(title, _largest(groups(name), name, none, whole[0]), base))
        elif name == "category":
            rules = "None has a category yet. ", tag("a", "Add a filing rule", href=address.to("filing")), "."
            charts.append(_chart(title, [_Bar(none, spent, whole[0].count, [], "unfiled")], base, rules))
    if "date" in fields and fields["date"].type == "date":
        charts.append(_chart("By month", _months(groups("date:month")), base))
    total = f"{spent:,f} {currency or ''}".strip()
    summary = tag("p", tag("strong", text(total)), f" went out, in {counted(whole[0].count, 'payment')}")
    draw(summary, tag("div.spending", charts))


def _spent(group: Group) -> Decimal:
    return Decimal(group.sum or 0).copy_abs()


def _largest(groups: Sequence[Group], field: str, none: str, whole: Group) -> list[_Bar]:
    """Return the largest groups, then the rest as one, then what is not filed."""
    filed = sorted((one for one in groups if one.value is not None), key=lambda one: -_spent(one))[:_BARS]
    bars = [_Bar(one.label, _spent(one), one.count, [f"{field}={as_text(one.value)}"]) for one in filed]
    unfiled = [_Bar(none, _spent(one), one.count, [f"{field}="], "unfiled") for one in groups if one.value is None]
    if left := whole.count - sum(one.payments for one in (*bars, *unfiled)):
        others = [f"{field}!=", *(f"{field}!={as_text(one.value)}" for one in filed)]
        bars.append(
            _Bar("All others", _spent(whole) - sum(one.spent for one in (*bars, *unfiled)), left, others, "rest")
        )
    return bars + unfiled


def _months(groups: Sequence[Group]) -> list[_Bar]:
    """Return the latest months in a row, empty ones too, after the earlier ones as one bar."""
    dated = {int(one.label[:4]) * 12 + int(one.label[5:]) - 1: one for one in groups if one.value}
    bars = []
    shown = range(min(dated), max(dated) + 1)[-_MONTHS:] if dated else range(0)
    for number in shown:
        (year, month), one = divmod(number, 12), dated.get(number)
        start = f"{year:04}-{month + 1:02}"
        days = [f"date>={start}-01", f"date<={start}-{monthrange(year, month + 1)[1]}"]
        if number == shown[0] and (before := [group for n, group in dated.items() if n < number]):
            spent = sum(map(_spent, before), Decimal(0))
            bars.append(_Bar("All earlier", spent, sum(group.count for group in before), [f"date<{start}-01"], "rest"))
        bars.append(
            _Bar(f"{month_abbr[month + 1]} {year}", _spent(one) if one else Decimal(0), one.count if one else 0, days)
        )
    return bars + [_Bar("No date", _spent(one), one.count, ["date="], "unfiled") for one in groups if not one.value]


def _chart(title: str, bars: Sequence[_Bar], where: list[str], remark: Content = None) -> Html:
    # A bar that stands for many must not dwarf the others, so it is drawn full at most.
    longest = max((one.spent for one in bars if one.kind != "rest"), default=0) or 1

    def row(bar: _Bar) -> Content:
        length = tag("span.bar", style=f"width: {min(1, bar.spent / longest):.1%}")
        return tag(
            f"a.{bar.kind}",
            tag("span.name", text(bar.label)),
            " ",
            tag("span.number", f"{bar.spent:,f}"),
            length,
            href=address.here(where=list(dict.fromkeys([*where, *bar.where])), page=None),
            title=f"{bar.label}: {counted(bar.payments, 'payment')}",
        )

    return tag("section", tag("h3.step", title), map(row, bars), tag("p.small.muted", remark) if remark else None)
