"""A set's sums, and the line that gives the figure asked for."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import timedelta
from decimal import Context, Decimal

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.text import counted
from neotoma_core.recall.structure.sets.query import IN_FORCE, SetQuery, is_signed
from neotoma_core.results import Group, Totals
from neotoma_core.store import Reader, Selection, Window, entity_queries, statements, totals

_EXACT = Context(prec=400)
_GROUPS_NAMED = 12


def grouped(reader: Reader, query: SetQuery, selection: Selection, by: str | None) -> Totals:
    """Return the count and the sum for each group and currency."""
    return totals.totals(reader, selection, by, query.measure.name if query.measure else None, Window(2**60, 0))


def by_currency(groups: Iterable[Group]) -> list[Group]:
    """Return groups added up, the commonest currency first."""
    found: dict[str | None, Group] = {}
    for one in groups:
        whole = found.setdefault(one.currency, Group(value=None, label="(all)", count=0, currency=one.currency))
        whole.count += one.count
        whole.sum = format(_EXACT.add(Decimal(whole.sum or 0), Decimal(one.sum or 0)), "f")
    return sorted(found.values(), key=lambda one: (-one.count, one.currency or ""))


def as_one_currency(groups: list[Group]) -> list[Group]:
    """Return sums with those that name no currency added to the rest, if the rest are all in one."""
    named = {one.currency for one in groups} - {None}
    if len(named) != 1 or len(groups) == 1:
        return groups
    return by_currency(one.model_copy(update={"currency": min(named, key=str)}) for one in groups)


def written(groups: Iterable[Group], sign: int = 0, *, is_figure: bool = True) -> str:
    """Return sums with their currencies. Money that is said to go out needs no minus."""
    groups = as_one_currency(list(groups)) if is_figure else groups
    amounts = ((_EXACT.multiply(Decimal(one.sum or 0), sign or 1), one.currency) for one in groups)
    cents = Decimal("0.00" if sign else 0)
    return ", ".join(f"{_EXACT.add(amount, cents):f} {currency or ''}".strip() for amount, currency in amounts)


def sums(reader: Reader, query: SetQuery, numbers: Collection[int]) -> str:
    """Return the sums of some entities, or nothing if the query sums nothing."""
    if not query.measure:
        return ""
    return written(grouped(reader, query, Selection(reader, query.lens, None, numbers), None).items, query.sign)


def headline(reader: Reader, query: SetQuery, selection: Selection, total: int, groups: list[Group]) -> str:
    """Return the figure that was asked for, and what it is of."""
    is_payment, whole = query.lens.type == PAYMENT, as_one_currency(by_currency(groups))
    way = {-1: " out", 0: "", 1: " in"}[query.sign]
    members = counted(total, "payment") + way if is_payment else _counted(total, query.lens.type)
    if not query.measure or not total or not whole or query.operation not in ("sum", "average"):
        return members
    unit = "" if is_payment else _unit(reader, query, selection)
    if query.operation == "average":
        per = (query.by or "").partition(":")[2]
        periods = _periods(reader, query, groups, per) if per else 0
        if per:
            sizes = dict.fromkeys((one.currency for one in whole), periods)
        else:
            have = entity_queries.with_value(reader, query.lens.type, query.measure.name, selection.numbers)
            valued = grouped(reader, query, Selection(reader, query.lens, None, have, selection.past), None).items
            sizes = {one.currency: one.count for one in as_one_currency(valued)}
        means = [_mean(one, sizes[one.currency]) for one in whole if sizes.get(one.currency)]
        over = f" a {per}, over {counted(periods, per)} and" if per else ", over"
        return f"Average {written(means, query.sign)}{unit}{over} {members}"
    if is_payment and not query.sign and is_signed(reader, query.lens):
        parts = [(one, one.select(reader).numbers) for one in (replace(query, sign=-1), replace(query, sign=1))]
        said = [f"{sums(reader, one, ns)} paid {'out' if one.sign < 0 else 'in'}" for one, ns in parts if ns]
        return f"{' and '.join(said) or 0}, in {members}"
    return f"{written(whole, query.sign)}{unit}{' paid' * bool(way)}{way}, in {members.removesuffix(way)}"


def scope(query: SetQuery) -> str:
    """Return the names and the period, as they were understood."""
    last = query.after and query.after - timedelta(days=1)
    parts = [one.label for one in query.narrowings if one.label != IN_FORCE]
    if query.first and last:
        parts.append(f"on {last}" if last == query.first else f"from {query.first} to {last}")
    elif query.first or last:
        parts.append(f"since {query.first}" if query.first else f"up to {last}")
    parts += [f"as in force on {query.in_force_on}"] * bool(query.versions or query.asks_in_force)
    return ", ".join([*parts, *([f"as it was on {query.as_of}"] if query.as_of else [])])


def breakdown(query: SetQuery, groups: list[Group]) -> str:
    """Return the groups that were asked for: periods in order, and others from the largest."""
    if not query.by or not groups:
        return ""
    groups = _labelled(groups)
    shown = groups[-_GROUPS_NAMED:] if ":" in query.by else _from_the_largest(query, groups)[:_GROUPS_NAMED]
    more = f"; and {len(groups) - len(shown):,} more" * (len(groups) > len(shown))
    return f"By {query.by.rpartition(':')[2]}: {'; '.join(_group(query, one) for one in shown)}{more}."


def by_status(reader: Reader, query: SetQuery, selection: Selection) -> str:
    """Return a count's parts by status, if it has several."""
    field = query.lens.field("status")
    groups = totals.totals(reader, selection, field.name, None, Window(_GROUPS_NAMED, 0)).items if field else []
    said = "; ".join(f"{one.label} {one.count:,}" for one in groups)
    return f" By status: {said}." if len(groups) > 1 and query.lens.type != "event" else ""


def extreme(query: SetQuery, groups: list[Group]) -> str:
    """Return the group with the most or the least, if that was asked for and all are in one currency."""
    if query.order not in ("most", "least") or len({one.currency for one in groups} - {None}) > 1:
        return ""
    ranked = _from_the_largest(query, [one for one in _labelled(groups) if one.value is not None])
    return f"{query.order}: {_group(query, ranked[0 if query.order == 'most' else -1])}" if ranked else ""


def _labelled(groups: list[Group]) -> list[Group]:
    same: dict[tuple[str, str], list[Group]] = {}
    for group in groups:
        same.setdefault((str(group.value), group.label), []).append(group)
    return [
        one.model_copy(update={"label": parts[0].label, "value": parts[0].value})
        for parts in same.values()
        for one in as_one_currency(parts)
    ]


def _is_summed(query: SetQuery) -> bool:
    return bool(query.measure) and query.operation != "count"


def _from_the_largest(query: SetQuery, groups: list[Group]) -> list[Group]:
    return sorted(groups, key=lambda one: -abs(Decimal((one.sum or 0) if _is_summed(query) else one.count)))


def _group(query: SetQuery, group: Group) -> str:
    return f"{group.label} {written([group], query.sign) if _is_summed(query) else group.count}"


def _counted(total: int, entity_type: str) -> str:
    name = entity_type.replace("_", " ")
    if name.endswith(("s", "ment")) and entity_type not in ("agreement", "appointment"):
        return counted(total, f"{name} record")
    is_ies = name.endswith("y") and name[-2:-1] not in "aeou"
    return counted(
        total, name, f"{name[:-1]}ies" if is_ies else f"{name}es" if name.endswith(("ch", "sh", "x")) else ""
    )


def _unit(reader: Reader, query: SetQuery, selection: Selection) -> str:
    """Return what a sum is of: its field, and the units that the members give."""
    assert query.measure
    field = query.lens.field("unit")
    units = totals.totals(reader, selection, field.name, None, Window(5, 0)).items if field else []
    names = [one.label for one in units if one.value]
    mixed = f" in mixed units ({', '.join(names)})" if len(names) > 1 else "".join(f" {name}" for name in names)
    return f"{mixed} ({query.measure.name})"


def _mean(group: Group, size: int) -> Group:
    mean = _EXACT.quantize(_EXACT.divide(Decimal(group.sum or 0), size), Decimal("0.01"))
    return group.model_copy(update={"sum": f"{mean:f}"})


def _periods(reader: Reader, query: SetQuery, groups: list[Group], per: str) -> int:
    """Count the months or years from the first that has a member to the last, or the days that have any.

    A month that no statement covers is not one in which nothing was spent.
    """
    labels = sorted({one.label for one in groups if one.value})
    if per == "day" or not labels:
        return len(labels)
    if per == "month" and query.lens.type == PAYMENT and (accounts := statements.accounts(reader)):
        covered = {day[:7] for one in accounts for day in one.days}
        return len({month for month in covered if labels[0] <= month <= labels[-1]}.union(labels))
    first, last = (int(one[:4]) * 12 + int(one[5:7]) if per == "month" else int(one) for one in (labels[0], labels[-1]))
    return last - first + 1
