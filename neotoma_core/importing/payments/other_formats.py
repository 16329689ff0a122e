"""Finds the payments of an import that a statement in another format has brought already.

Each format gives a payment its own id, so these are known by their account, day and amount.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from neotoma_core import clock
from neotoma_core.importers.tables.profiles.payments import pending_cells
from neotoma_core.model.payments import BANK_FORMATS, PAYMENT
from neotoma_core.model.payments.accounts import same_account
from neotoma_core.model.payments.listings import NEAR_DAYS, Line, Overlap, overlap
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, as_text, counted, fold, quoted
from neotoma_core.results import Notice
from neotoma_core.results.imports import notice
from neotoma_core.store import Reader, lookups, payment_queries

_ORIGINS = frozenset((*BANK_FORMATS, "statement"))

Key: TypeAlias = tuple[int | None, str]
"""A row's file and id."""


class _Listed(NamedTuple):
    """A row of the import, or a stored payment with every id that it was given."""

    line: Line
    account: str
    ids: set[str]
    pending: list[str]
    at: int
    entity_id: str | None = None


@dataclass
class Repeated:
    """What becomes of the rows whose payments are known."""

    changes: dict[Key, dict[str, Json]] = field(default_factory=dict)
    """The parts of each row's draft to replace."""
    left_out: set[Key] = field(default_factory=set)
    notices: list[Notice] = field(default_factory=list)


def repeated(reader: Reader, sources: list[dict[str, Json]], drafts: Callable[[], Iterable[Draft]]) -> Repeated:
    """Pair the payments of each file with the stored ones, and with those of the files before it."""
    lens, found = reader.catalog.lens(PAYMENT), Repeated()
    has_banks = any(one.get("format") in BANK_FORMATS for one in sources)
    if not payment_queries.has_amounts(lens) or not (has_banks or lookups.has_ids(reader, PAYMENT, BANK_FORMATS)):
        return found
    statements: dict[tuple[int, str], list[_Listed]] = {}
    for draft in drafts():
        if not draft.entity_id and (row := _of_row(reader, draft, lens)):
            statements.setdefault((draft.notes["source"], row.account), []).append(row)
    pool = _stored(reader, [row.line.day for rows in statements.values() for row in rows])
    for (file, _), rows in sorted(statements.items()):
        pool += _Statement(file, sources[file]["name"], rows, found).new_among(pool)
    return found


class _Statement:
    """The rows that one file has of one account."""

    def __init__(self, file: int, name: str, rows: list[_Listed], found: Repeated) -> None:
        self._file, self._name, self._found = file, name, found
        self._rows = {row.line.ids[0]: row for row in rows}
        self._account, self._origin = rows[0].account, _origin(rows[0].line.ids[0])

    def new_among(self, pool: list[_Listed]) -> list[_Listed]:
        """Note the rows that are in a pool of payments under other ids, and return those that are not in it."""
        days = [row.line.day.toordinal() for row in self._rows.values()]
        near = range(min(days) - NEAR_DAYS, max(days) + NEAR_DAYS + 1)
        accounts: dict[str, dict[str, _Listed]] = {}
        new = dict(self._rows)
        for one in pool:
            for key in one.ids & new.keys():
                del new[key]
            if one.line.day.toordinal() in near and (self._origin in BANK_FORMATS or _origins(one) & {*BANK_FORMATS}):
                accounts.setdefault(one.account, {})[one.line.ids[0]] = one
        for account in sorted(accounts, key=lambda one: not same_account(self._account, one)):
            if new and same_account(self._account, account) is not False:
                self._join(new, account, accounts[account])
        return [*new.values()]

    def _join(self, new: dict[str, _Listed], account: str, theirs: dict[str, _Listed]) -> None:
        known = [(self._rows[key].line, one.line) for one in theirs.values() for key in one.ids & self._rows.keys()]
        mine = [*(row.line for row in new.values()), *(line for line, _ in known)]
        shared = overlap(mine, [one.line for one in theirs.values()], known)
        pairs = shared.pairs[len(known) :]
        if not shared.is_run:
            # Other ids in one format mean other payments, unless a whole run shows that the bank has changed them.
            pairs = [pair for pair in pairs if self._origin not in _origins(theirs[pair[1].ids[0]])]
            is_whole = len(mine) == len(theirs) == shared.alike
            if not (is_whole or same_account(self._account, account)):
                self._doubt(Overlap(pairs, shared.others).alike, account)
                return
        for own, other in pairs:
            self._merge([new.pop(key) for key in own.ids], [theirs[key] for key in other.ids])
        if count := sum(len(own.ids) for own, _ in pairs):
            of = f" of the account {quoted(account)}" if account else ""
            cause = f"{self._name}: {counted(count, 'payment')}{of} came in another export too, and will count once."
            details: dict[str, Json] = {"file": self._name, "account": account, "payments": count}
            self._found.notices.append(notice(cause, code="same_payments", **details))

    def _merge(self, rows: list[_Listed], others: list[_Listed]) -> None:
        found, row, other = self._found, rows[0], others[0]
        key = (self._file, row.line.ids[0])
        if len(rows) + len(others) > 2 or (row.pending and not other.pending):
            found.left_out.update((self._file, one.line.ids[0]) for one in rows)
            return
        other.ids.update(row.ids)
        # A payment that an earlier file of this import brings has no entity yet, only its id.
        fields: dict[str, Json] = {} if other.entity_id else {EXTERNAL_ID: other.line.ids[0]}
        if other.pending and not row.pending:
            found.changes[key] = {"entity_id": other.entity_id, "fields": fields | dict.fromkeys(other.pending)}
        else:
            # As the earlier observation it only fills gaps, so the text that filing rules go by stays.
            found.changes[key] = {"entity_id": other.entity_id, "at": min(row.at, other.at) - 1, "fields": fields}

    def _doubt(self, count: int, account: str) -> None:
        if count:
            cause = (
                f"{self._name}: {counted(count, 'payment is', 'payments are')} like one of another export, "
                "but nothing shows that the account is the same, so both count."
            )
            fix = "If it is, undo this and give both files the same account (--account)."
            details: dict[str, Json] = {"argument": "account", "file": self._name, "payments": count}
            self._found.notices.append(notice(cause, code="maybe_same_payments", fix=fix, **details))


def _origin(key: str) -> str:
    return key.partition(":")[0]


def _origins(one: _Listed) -> set[str]:
    return set(map(_origin, one.ids))


def _stored(reader: Reader, days: list[date]) -> list[_Listed]:
    """Return the payments that statements have brought, from shortly before some days to shortly after."""
    if not days:
        return []
    margin, found = timedelta(days=NEAR_DAYS), []
    first, last = max(min(days), date.min + margin) - margin, min(max(days), date.max - margin) + margin
    for number, ids in payment_queries.ids_between(reader, first, last).items():
        if own := sorted(key for key in ids if _origin(key) in _ORIGINS):
            entity = reader.entities.candidate(number)
            snapshot = entity.snapshot.observed
            if "amount" in snapshot.origins:
                at = snapshot.origins["amount"].at
                one = _listed(own[0], snapshot.fields, snapshot.preserved, entity.lens, at)
                found += [one._replace(ids=set(own), entity_id=entity.id)] if one else []
    return found


def _of_row(reader: Reader, draft: Draft, lens: Lens) -> _Listed | None:
    if _origin(key := str(draft.fields.get(EXTERNAL_ID))) not in _ORIGINS:
        return None
    reading = lens.read(draft.fields, {}, reader.zone)
    preserved = {name: value for name, (value, _) in reading.preserved.items()}
    return _listed(key, reading.values, preserved, lens, clock.now() if draft.at is None else draft.at)


def _listed(key: str, fields: dict[str, Json], preserved: dict[str, Json], lens: Lens, at: int) -> _Listed | None:
    if not fields.keys() >= {"amount", "date"}:
        return None
    cells = preserved | fields
    text = fold(" ".join(as_text(cells.get(name) or "") for name in ("description", "counterparty")))
    currency = as_text(fields.get("currency", "")).upper()
    line = Line(
        (key,), date.fromisoformat(fields["date"]), Decimal(fields["amount"]),
        currency if len(currency) == 3 and currency.isalpha() else None,
        frozenset(re.findall(r"[^\W\d_]{3,}", text)), key.rpartition("/")[0],
    )  # fmt: skip
    return _Listed(line, as_text(fields.get("account", "")), {key}, pending_cells(cells, lens), at)
