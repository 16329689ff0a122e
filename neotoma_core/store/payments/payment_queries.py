"""Reads payments as the rules for them need them."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from neotoma_core.model.payments import PAYMENT, Party, Payment
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import as_text
from neotoma_core.model.values.times import from_micros
from neotoma_core.model.values.types import decimal_key, elements
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.reader import Reader


def has_amounts(lens: Lens) -> bool:
    """Tell whether a type has one amount and one date, as it does unless the owner has changed its schema."""
    fields = ((lens.fields.get(name), kind) for name, kind in (("amount", "decimal"), ("date", "date")))
    return all(field and field.type == kind and not field.list for field, kind in fields)


def of_size(reader: Reader, size: Decimal) -> list[tuple[str | None, int]]:
    """Return the date and the number of each payment of some size, in or out, in order of date."""
    amount, day = (reader.slots.find(PAYMENT, Role.FIELD, name) for name in ("amount", "date"))
    return reader.db.execute(
        "select (select value from vals where entity = a.entity and slot = ?), entity from vals a"
        " where slot = ? and value in (?, ?) order by 1, 2",
        (day, amount, *(decimal_key(format(one, "f")) for one in (size, size.copy_negate()))),
    ).fetchall()


def values_of(reader: Reader, entity_type: str, field: str, numbers: Iterable[int]) -> dict[int, str]:
    """Return the key of one field of some entities."""
    sql = f"select entity, value from vals where entity in {IN_LIST} and +slot = ?"
    return dict(reader.db.execute(sql, (listed(numbers), reader.slots.find(entity_type, Role.FIELD, field))))


def payment(reader: Reader, number: int) -> Payment:
    """Return a payment that has an amount. Without a date, it counts as made when it was observed."""
    entity = reader.entities.candidate(number)
    fields = entity.snapshot.fields
    words = as_text(fields.get("description", ""))
    party = party_in(reader, entity, "counterparty")
    return Payment(
        number, entity.id, day_of(reader, entity), Decimal(fields["amount"]), currency_of(entity), words, party
    )


def day_of(reader: Reader, entity: Tracked) -> date:
    """Return an entity's date, or else the day on which its amount was observed."""
    if day := entity.snapshot.fields.get("date"):
        return date.fromisoformat(day)
    told = entity.snapshot.origins.get("amount")
    return from_micros(told.at if told else entity.state.latest).astimezone(reader.zone).date()


def currency_of(entity: Tracked) -> str | None:
    """Return an entity's currency, if it is given as a code."""
    code = as_text(entity.snapshot.fields.get("currency", "")).strip().upper()
    return code if len(code) == 3 and code.isalpha() else None


def party_in(reader: Reader, entity: Tracked, name: str) -> Party | None:
    """Return whom a field or a preserved value names. A person also goes by their firm's name."""
    snapshot, field = entity.snapshot, entity.lens.fields.get(name)
    if field and field.type == "ref" and name in snapshot.fields:
        target = reader.entities.known(elements(snapshot.fields[name])[0])
        firms = elements(target.snapshot.fields.get("company")) if target.lens.field("company") else []
        return Party(target.id, (target.name, *reader.names(map(as_text, firms)).values()))
    text = snapshot.fields.get(name) or snapshot.preserved.get(name)
    return Party(None, (as_text(text),)) if text else None


def ids_between(reader: Reader, first: date, last: date) -> dict[int, list[str]]:
    """Return every `external_id` that the payments of some days were ever given, by their numbers."""
    slots = (reader.slots.find(PAYMENT, Role.MARK, EXTERNAL_ID), reader.slots.find(PAYMENT, Role.FIELD, "date"))
    sql = (
        "select v.entity, m.value from vals v cross join marks m on m.entity = v.entity and m.slot = ?"
        " where v.slot = ? and v.value between ? and ? order by v.entity"
    )
    found: dict[int, list[str]] = {}
    for number, key in reader.db.execute(sql, (*slots, first.isoformat(), last.isoformat())):
        found.setdefault(number, []).append(key)
    return found
