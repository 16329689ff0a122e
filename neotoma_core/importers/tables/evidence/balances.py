"""Running balances: finding the columns that add up to one, and where they stop doing so."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, groupby, pairwise, product
from typing import NamedTuple, TypeAlias

from neotoma_core.importers.tables.cells.directions import IN, OUT, direction_of

Values: TypeAlias = Sequence[Decimal | None]
_ZERO = Decimal()
_RETRIED = 6


class Entry(NamedTuple):
    """A row of one account: its place, its date as typed, what it moved, and the balance that it states."""

    at: int
    day: str
    moved: Decimal
    balance: Decimal | None


class Gap(NamedTuple):
    """A row whose balance is not the one that the rows before it lead to."""

    entry: Entry
    expected: Decimal


def closed(entries: Sequence[Entry]) -> list[Entry]:
    """Return rows that state the balance before their payment with the one after it."""
    return [one if one.balance is None else one._replace(balance=one.balance + one.moved) for one in entries]


def gaps(entries: Sequence[Entry]) -> list[Gap]:
    """Return where one account's balances do not follow, oldest first, in the order of rows that fits them best."""
    if not (forward := [*_in_order(entries)]) or not (backward := [*_in_order(entries[::-1])]):
        return []
    if _add_up_by_day(entries) or _add_up_by_day(entries[::-1]):
        return []
    found, ordered = (forward, entries) if len(forward) <= len(backward) else (backward, entries[::-1])
    starts = {entry.at for entry in _starts(ordered)[1:]}
    return [gap for gap in found if gap.entry.at in starts] or found if starts else []


def _in_order(entries: Sequence[Entry]) -> Iterator[Gap]:
    running = None
    for entry in entries:
        running = None if running is None else running + entry.moved
        if entry.balance is not None:
            if running is not None and running != entry.balance:
                yield Gap(entry, running)
            running = entry.balance


def _starts(entries: Sequence[Entry]) -> list[Entry]:
    """Return the rows that continue no other row's balance, wherever that row stands."""
    stated = [(entry, entry.balance) for entry in entries if entry.balance is not None]
    left, found = Counter(balance for _, balance in stated), []
    for entry, balance in stated:
        if left[before := balance - entry.moved] > (not entry.moved):
            left[before] -= 1
        else:
            found.append(entry)
    return found


def _add_up_by_day(entries: Sequence[Entry]) -> bool:
    """Tell whether each day has one balance, on any or all of its rows, and those follow from each other."""
    days = []
    for day, group in groupby(entries, key=lambda entry: entry.day):
        rows = [*group]
        if len(balances := {row.balance for row in rows} - {None}) != 1:
            return False
        days.append(Entry(0, day, sum((row.moved for row in rows), _ZERO), balances.pop()))
    return len(days) > 1 and not any(_in_order(days))


def steps(entries: Sequence[Entry]) -> dict[int, int]:
    """Return, by place, which way the balance went in each row where it changed by just the row's unsigned amount."""

    def along(ordered: Sequence[Entry]) -> dict[int, int]:
        return {
            entry.at: IN if entry.balance > before.balance else OUT
            for before, entry in pairwise(ordered)
            if entry.moved and entry.balance is not None and before.balance is not None
            if abs(entry.balance - before.balance) == entry.moved
        }

    return max(along(entries), along(entries[::-1]), key=len)


class Ledger(NamedTuple):
    """How a column of balances comes about."""

    balance: str
    terms: Mapping[str, int]
    """The columns that change it, each with the factor of its numbers."""
    sign: str = ""
    """The column whose two values say which way an unsigned amount goes."""
    marks: Mapping[str, int] = {}
    is_stepwise: bool = False
    """True if nothing but the balance shows which way an unsigned amount goes."""
    mark: str | None = None
    """The decimal mark under which it adds up."""
    is_opening: bool = False
    """True if each row states the balance before its payment."""


class Search:
    """Tries each column of numbers as the balance, and the others as what changes it."""

    def __init__(self, days: Sequence[str], numbers: Mapping[str, Values], pairs: Mapping[str, Sequence[str]]) -> None:
        """`pairs` are the columns that have just two values."""
        self._days, self._numbers, self._pairs = days, numbers, pairs

    def best(self) -> tuple[float, Ledger] | None:
        """Return the ledger that explains the largest share of its balances, if that is at least half."""
        # Of an opening and a closing balance, the second is the one after the payment.
        varying = [key for key in reversed([*self._numbers]) if len({*self._numbers[key]} - {None}) > 1]
        found = [one for key in varying if (one := self._best_for(key))]
        return max(found, key=lambda one: one[0], default=None)

    def along(self, ledger: Ledger, order: int) -> Ledger:
        """Return a ledger as it is in the order of time, which is 1 if the rows follow it, -1 if reversed, or 0.

        Balances before the payments add up just as those after them do, but backwards and with the other sign.
        """
        # Within a day, rows may stand in either order.
        links = [pair for pair in pairwise(self.entries(ledger)[:: order or 1]) if pair[0].day != pair[1].day]
        forward, backward = (sum(not any(_in_order(pair[::way])) for pair in links) for way in (1, -1))
        if not order or ledger.is_stepwise or forward >= backward:
            return ledger
        if ledger.sign:
            return ledger._replace(marks={mark: -way for mark, way in ledger.marks.items()}, is_opening=True)
        return ledger._replace(terms={key: -factor for key, factor in ledger.terms.items()}, is_opening=True)

    def _best_for(self, balance: str) -> tuple[float, Ledger] | None:
        tried = []
        for ledger in self._candidates(balance):
            tried.append((self._share(ledger), ledger))
            if tried[-1][0] == 1:
                return tried[-1]
        # A fee in a column of its own spoils some of the rows.
        for share, ledger in sorted(tried, key=lambda one: -one[0])[:_RETRIED]:
            for key, factor in product(self._numbers, (IN, OUT)) if share > 0 and not ledger.is_stepwise else ():
                if key != balance and key not in ledger.terms:
                    with_fee = ledger._replace(terms={**ledger.terms, key: factor})
                    tried.append((self._share(with_fee), with_fee))
        return max((one for one in tried if one[0] >= 0.5), key=lambda one: one[0], default=None)

    def _candidates(self, balance: str) -> Iterator[Ledger]:
        """Yield the simpler explanations first."""
        others = [key for key in self._numbers if key != balance]
        unsigned = [key for key in others if all(value >= 0 for value in self._numbers[key] if value)]
        marked = []
        for key, (sign, cells) in product(unsigned, self._pairs.items()):
            one, other = sorted({*cells}, key=direction_of, reverse=True)
            marked += [Ledger(balance, {key: 1}, sign, {one: way, other: -way}) for way in (IN, OUT)]
        yield from (one for one in marked if all(len(mark) < 3 or direction_of(mark) for mark in one.marks))
        yield from (Ledger(balance, {key: factor}) for factor in (IN, OUT) for key in others)
        for keys, factors in product(combinations(others, 2), ((OUT, IN), (IN, IN), (IN, OUT), (OUT, OUT))):
            yield Ledger(balance, dict(zip(keys, factors, strict=True)))
        yield from marked
        yield from (Ledger(balance, {key: 1}, is_stepwise=True) for key in unsigned)

    def entries(self, ledger: Ledger) -> list[Entry]:
        """Return the rows as a ledger reads them."""
        moved = [_ZERO] * len(self._days)
        for place, (key, factor) in enumerate(ledger.terms.items()):
            ways = [ledger.marks[cell] for cell in self._pairs[ledger.sign]] if ledger.sign and not place else None
            for at, value in enumerate(self._numbers[key]):
                if value:
                    moved[at] += value * (ways[at] if ways else factor)
        entries = [*map(Entry, range(len(moved)), self._days, moved, self._numbers[ledger.balance])]
        return closed(entries) if ledger.is_opening else entries

    def _share(self, ledger: Ledger) -> float:
        entries = self.entries(ledger)
        sizes = [abs(entry.moved) for entry in entries if entry.moved]
        links = sum(entry.balance is not None for entry in entries) - 1
        # A counter that rises by one is no balance, and one small difference may be equal by chance.
        is_plain = all(size < 100 and size.as_tuple().exponent == 0 for size in sizes)
        if 2 * len(sizes) < len(entries) or (is_plain and (links < 2 or len({*sizes}) < 2)):
            return 0
        return (len(steps(entries)) if ledger.is_stepwise else links - len(gaps(entries))) / links
