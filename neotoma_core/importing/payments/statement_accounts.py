"""Tells which of the accounts that the owner has named a statement is of. Two accounts at one bank share a layout."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.importers import Join, Options, Parsed, Row, Unread
from neotoma_core.importers.reading import FormerIds
from neotoma_core.importing.earlier_options import Read
from neotoma_core.importing.matching import stored_ids
from neotoma_core.model.payments import BANK_FORMATS, PAYMENT
from neotoma_core.model.payments.accounts import same_account
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, fold, quoted
from neotoma_core.results import Notice
from neotoma_core.results.imports import notice
from neotoma_core.store import Reader, Session, lookups, payment_queries

_OVERRIDE = "If it is another account's, undo this and name that one (--account)."


class _Named(NamedTuple):
    """An earlier statement with the account that it went under, and what `_evidence` noted of it."""

    account: str
    layout: frozenset[str]
    evidence: dict[str, Json]


def is_statement(parsed: Parsed) -> bool:
    """Tell whether a file has been read as a statement."""
    parts = [parsed.choices, *parsed.choices.get("sheets", {}).values()]
    return parsed.format in BANK_FORMATS or any("sign" in part for part in parts)


class Accounts:
    """The statements whose accounts the owner has named, and those of this import that followed them."""

    def __init__(self, session: Session, sources: list[lookups.ChosenFor]) -> None:
        self._session = session
        self._named = [_Named(one.account, frozenset(one.columns), one.statement) for one in sources if one.account]

    def reading(self, read: Read, options: Options, parsed: Parsed) -> tuple[Parsed, Options, dict[str, Json]]:
        """Return a statement as read under its account, with those options and the evidence to log."""
        layout = frozenset(parsed.columns)
        if not (options.account or any(one.evidence.get("own") or one.layout == layout for one in self._named)):
            return parsed, options, {}
        with self._session.reading() as reader:
            bare = read(replace(options, account=None)) if options.account else parsed
            own, days = _survey(reader, bare, is_whole=not options.account)
            account, said = (
                (options.account, None) if options.account else self._of(reader, read, options, bare, own, days)
            )
        is_assumed = said is not None and said.code == "account_remembered"
        parsed = read(replace(options, account=None if is_assumed else account))
        if is_assumed:
            # The ids stay without it, so that an import which names another account finds these payments again.
            parsed.rows, parsed.choices["account"] = _under(account, parsed.rows), account
        if said:
            parsed.warnings[:] = [*(one for one in parsed.warnings if getattr(one, "code", "") != "no_account"), said]
        evidence = {"assumed": True} if is_assumed else _evidence(parsed, own) if account else {}
        self._named += [_Named(account, layout, evidence)] if account else []
        return parsed, replace(options, account=account), evidence

    def _of(
        self, reader: Reader, read: Read, options: Options, parsed: Parsed, own: set[str], days: dict[str, date]
    ) -> tuple[str | None, Notice | None]:
        """Return the account of a statement for which none was given, and what to say of it."""
        if len(own) > 1:
            return None, None
        for one in reversed(self._named):
            if any(same_account(number, one.evidence.get("own", "")) for number in own):
                return one.account, None
        alike = [one for one in self._named if one.layout == frozenset(parsed.columns) and one.layout]
        accounts = sorted({one.account for one in alike if not (own and one.evidence.get("own"))})
        shared = {one: _shared(reader, read(replace(options, account=one)), one) for one in accounts}
        if len(best := [one for one in accounts if shared[one] == max(shared.values()) > 0]) == 1:
            cause = f"This repeats payments of the account {quoted(best[0])}, so it was read as its statement."
            return best[0], notice(cause, code="account_recognised", fix=_OVERRIDE, account=best[0])
        if own or not accounts:
            return None, None
        verdicts = {name: _continues(parsed, [one for one in alike if one.account == name]) for name in accounts}
        if len(continued := [one for one in accounts if verdicts[one]]) == 1:
            return continued[0], None
        if len(accounts) == 1 and verdicts[only := accounts[0]] is None and not _has_payments(reader, only, days):
            cause = f"This names no account, and was read as {quoted(only)}, like the last statement with its columns."
            fix = "If it is another account's, import it again and name that one (--account)."
            return only, notice(cause, code="account_remembered", fix=fix, account=only)
        cause = (
            f"Statements with these columns were of {' and '.join(map(quoted, accounts))}, but this one's "
            "payments and balances do not follow on from theirs, so it has no account."
        )
        fix = "Import it again and name its account (--account)."
        return None, notice(cause, code="account_unclear", fix=fix, argument="account", choices=accounts)


def _under(account: str | None, rows: Iterator[Row | Join | Unread]) -> Iterator[Row | Join | Unread]:
    return (row._replace(record=row.record | {"account": account}) if isinstance(row, Row) else row for row in rows)


def _survey(reader: Reader, parsed: Parsed, *, is_whole: bool) -> tuple[set[str], dict[str, date]]:
    """Return the accounts that a statement names itself and the day of each id, or only those of its first row."""
    lens, own, days = reader.catalog.lens(PAYMENT), set[str](), dict[str, date]()
    for row in (row for row in parsed.rows if isinstance(row, Row)):
        with suppress(NeotomaError, ValueError):
            values = lens.read(row.record, {}, reader.zone).values
            own.update([str(values["account"])] if "account" in values else [])
            days[str(values.get(EXTERNAL_ID))] = date.fromisoformat(str(values.get("date")))
        if not is_whole:
            break
    return own, days


def _shared(reader: Reader, parsed: Parsed, account: str) -> int:
    rows = (row for row in parsed.rows if isinstance(row, Row))
    hinted = [(row.record, row.id_hint) for row in rows if isinstance(row.id_hint, FormerIds)]
    return stored_ids.overlap_with(reader, hinted, account)


def _has_payments(reader: Reader, account: str, days: dict[str, date]) -> bool:
    """Tell whether an account has other payments within a statement's days, which its own would list."""
    stored = payment_queries.ids_between(reader, min(days.values()), max(days.values())) if days else {}
    inside = [number for number, ids in stored.items() if days.keys().isdisjoint(ids)]
    return fold(account) in map(fold, payment_queries.values_of(reader, PAYMENT, "account", inside).values())


def _balances(parsed: Parsed) -> tuple[Counter[str], Counter[str]]:
    """Return a statement's balances before each payment, and those after. A card's may be what is owed."""

    def spelt(balance: Decimal) -> str:
        return f"{balance.normalize() + 0:f}"

    after = Counter(spelt(balance) for _, balance in parsed.running)
    ways = (Counter(spelt(balance - way * moved) for moved, balance in parsed.running) for way in (1, -1))
    return max(ways, key=lambda before: (before & after).total()), after


def _evidence(parsed: Parsed, own: set[str]) -> dict[str, Json]:
    """Return what will tell a later statement of this account: its own number, and its first and last balance."""
    before, after = _balances(parsed)
    found = {"own": min(own, default=""), "opening": [*before - after][:5], "closing": [*after - before][:5]}
    return {key: value for key, value in found.items() if value}


def _continues(parsed: Parsed, earlier: list[_Named]) -> bool | None:
    """Tell whether a statement's balances meet those of an account's. None if there are none, or only at zero."""
    before, after = _balances(parsed)
    openings, closings = (
        {end for one in earlier for end in one.evidence.get(key, ())} for key in ("opening", "closing")
    )
    met = (closings & before.keys()) | (openings & after.keys())
    return None if met == {"0"} or not (after and closings) else bool(met)
