"""Which rows of a statement are payments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.cells.numbers import is_currency, parts_of
from neotoma_core.importers.tables.headers import SIDES
from neotoma_core.importers.tables.layout import Layout, Line, Omitted
from neotoma_core.importers.tables.profiles.plain import roles_in
from neotoma_core.importers.tables.words import word, words
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json

GIVES_BALANCE = "it gives a balance"
PENDING_WORDS = ("pending", "processing", "vorgemerkt", "offen", "en attente", "en cours", "pendiente")
_PENDING = words(", ".join(PENDING_WORDS))
_PENDING_STATE = re.compile(
    rf"(?im)^(?:[^:\n]*: )?(?:(?:umsatz|buchung|payment|transaction|paiement|opération|pago) )?"
    rf"(?:{'|'.join(PENDING_WORDS)})(?: payment| transaction)?$"
)
# PayPal marks as a memo what does not touch the balance, such as the authorisation before a payment.
_VOID = words("""reverted, declined, denied, failed, rejected, memo, abgelehnt, fehlgeschlagen, refusé, échoué,
    rechazado, rechazada, denegado, revertido""")
# Some banks drop such a payment from the balance, and others add a row that takes it back.
_REVERSED = words("reversed, cancelled, canceled, voided, storniert, annulé, annulée, anulado, anulada, cancelado")
_BALANCE = re.compile(
    r"\W*(?:(?:opening|closing|beginning|ending|starting|previous) balance|balance (?:brought|carried) forward"
    r"|(?:anfangs|end|schluss)saldo|(?:alter|neuer) kontostand|(?:ancien|nouveau) solde|solde (?:initial|final|au)"
    r"|saldo (?:ini[cz]iale?|finale?|anterior|do dia)|s a l d o)(?: as of| am| vom)?[\d\W]*",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"\b(?:(?:sub|sous)?totals?|totaux|totales|sum|\w*summe|gesamt\w*|suma)\b", re.IGNORECASE)
_NO_STATE = ("description", "counterparty", "account", "external_id", "amount", "currency")
_BARE_BALANCE = words("balance, kontostand, saldo, solde")


def is_pending(day: str) -> bool:
    """Tell whether a date's cell says that its payment has no date yet."""
    return day[:1].isalpha() and word(day) in _PENDING


def names_balance(text: str) -> bool:
    """Tell whether a text is nothing but a word for a balance, which may also be what is left to pay of a bill."""
    return len(text) < 16 and word(text) in _BARE_BALANCE


def is_void(state: str) -> bool:
    """Tell whether a payment's state says that no money moved."""
    return word(state) in _VOID


def is_reversed(state: str) -> bool:
    """Tell whether a payment's state leaves it open if money moved."""
    return len(state) < 12 and word(state) in _REVERSED


def pending_cells(cells: Mapping[str, Json], lens: Lens) -> list[str]:
    """Return the keys of the cells or other details that call a payment pending. Its own text cannot."""
    states = (key for key, field in lens.plan(tuple(cells)) if not field or field.name not in _NO_STATE)
    return [key for key in states if type(cells[key]) is str and _PENDING_STATE.search(cells[key][:2000])]


class _Sums:
    """Adds up the columns of money, to know a row of totals by its figures."""

    def __init__(self, money: Sequence[str], dates: Sequence[str]) -> None:
        self._money, self._dates = money, dates
        self._all, self._totalled = dict.fromkeys(money, Decimal()), dict.fromkeys(money, Decimal())
        self._count = 0
        self._waiting: list[Mapping[str, str]] = []

    def _amounts(self, filled: Mapping[str, str]) -> dict[str, Decimal]:
        readings = ((key, parts_of(filled[key])) for key in self._money if key in filled)
        return {key: Decimal(one or other or 0) for key, (one, other, _) in readings}

    def add(self, filled: Mapping[str, str]) -> None:
        self._count += 1
        # Most statements have no row that could be a total, and are never added up.
        self._waiting.append({key: filled[key] for key in self._money if key in filled})

    def is_total(self, filled: Mapping[str, str]) -> bool:
        """Tell whether a row without a date repeats the sum of all payments, or of those since the last total."""
        for key in self._dates:
            if key in filled and (filled[key][0].isdigit() or is_date(filled[key])):
                return False
        labels = [cell for key, cell in filled.items() if key not in self._money and not is_currency(cell)]
        if not ((self._count > 1 and self._dates) or any(map(_TOTAL.search, labels))):
            return False
        while self._waiting:
            for key, amount in self._amounts(self._waiting.pop()).items():
                self._all[key] += amount
        amounts = self._amounts(filled)
        recent = {key: self._all[key] - self._totalled[key] for key in amounts}
        if amounts not in (recent, {key: self._all[key] for key in amounts}):
            return False
        self._totalled = dict(self._all)
        return True


def payments(
    lines: Iterator[Line | Omitted],
    layout: Layout,
    money: Sequence[str],
    texts: Sequence[str],
    roles: Mapping[str, list[str]],
) -> Iterator[Line | Omitted]:
    """Yield a line for each payment, with the rows that continue its text, and leave out what moved no money."""
    keys, joined, is_ended = layout.keys, 0, False
    held: Line | None = None
    sums = _Sums(money, roles.get("date", []))
    for line in lines:
        filled = layout.filled(line.cells) if isinstance(line, Line) else {}
        is_text = isinstance(line, Line) and not line.cells[0] and filled and set(texts) >= filled.keys()
        if held and is_text and line.row.number == held.row.number + 1 + joined:
            cells = [*held.cells, *[""] * (len(keys) - len(held.cells))]
            cells = [f"{c} {filled[k]}".strip() if k in filled else c for k, c in zip(keys, cells, strict=False)]
            held = Line(held.row._replace(last_line=line.row.last_line, cells=cells), cells)
            joined += 1
            continue
        if held:
            yield held
        held, joined = None, 0
        has_money = not filled.keys().isdisjoint(money)
        is_ended = is_ended or (isinstance(line, Line) and _is_other_header(line.cells, layout))
        if is_ended:
            yield layout.leave_out("of a second table with other columns, which needs a file of its own", line.row)
        elif any(_BALANCE.fullmatch(cell[:80]) for cell in filled.values()):
            yield Omitted(line.row, GIVES_BALANCE)
        elif not has_money and not filled.keys().isdisjoint(roles.get("balance", [])):
            yield layout.leave_out("with a balance and no amount", line.row)._replace(reason=GIVES_BALANCE)
        elif _is_remark(filled, roles.get("date", []), money):
            yield layout.leave_out("as a remark or a balance", line.row)
        elif any(is_void(filled.get(key, "")) for key in roles.get("state", [])):
            yield layout.leave_out("in which no money moved", line.row)
        elif has_money and sums.is_total(filled):
            yield layout.leave_out("as a total", line.row)
        elif isinstance(line, Line) and has_money:
            held = line
            sums.add(filled)
        else:
            yield line
    if held:
        yield held


def _is_other_header(cells: Sequence[str], layout: Layout) -> bool:
    if any(cell[:1].isdigit() for cell in cells):
        return False
    roles = roles_in(cells, "transaction").keys()
    is_header = "date" in roles and not roles.isdisjoint(("amount", *SIDES))
    return is_header and [*map(word, filter(None, cells))] != [*filter(None, map(word, layout.header.cells))]


def _is_remark(filled: Mapping[str, str], dates: Sequence[str], money: Sequence[str]) -> bool:
    """Tell whether a row without a date is a bank's small print, a rule, or a balance where amounts stand."""
    if not (filled and dates) or any(is_date(filled[key]) or is_pending(filled[key]) for key in dates if key in filled):
        return False
    if any(map(names_balance, filled.values())):
        return True
    is_labelled = any(filled[key][0].isalpha() for key in dates if key in filled)
    has_digits = any(map(str.isdigit, "".join(filled.values())))
    return not has_digits or (is_labelled and filled.keys().isdisjoint(money))
