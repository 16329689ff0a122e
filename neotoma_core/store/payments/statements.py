"""The months in which each account's statements have lines."""

from bisect import bisect_right
from dataclasses import dataclass, field

import orjson

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.text import Json, label
from neotoma_core.store.cache import Cache
from neotoma_core.store.log.imported import Imported
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query import queries
from neotoma_core.store.query.reader import Reader


@dataclass
class Account:
    """The statements of one account, or of one bank's layout if they name none, with the days that have a line."""

    name: str
    days: set[str] = field(default_factory=set)


_ACCOUNTS = Cache[list[Account]](4)


def accounts(reader: Reader) -> list[Account]:
    """Return the accounts that statements were imported for. They are kept until a payment changes."""
    return _ACCOUNTS.get(queries.stamps(reader).get(PAYMENT), lambda: _read(reader))


def _read(reader: Reader) -> list[Account]:
    db, imported = reader.db, Imported(reader.db)
    sql = "select seq, json_extract(body, '$.name', '$.columns', '$.format') from sources join payloads using (seq)"
    files = db.execute(f"{sql} order by seq").fetchall()
    starts, named = [seq for seq, _ in files], dict(zip(*_values(reader, "account"), strict=True))
    by_file: dict[tuple[int, str], set[str]] = {}
    for number, day in zip(*_values(reader, "date"), strict=True) if files else ():
        if number in imported and (place := bisect_right(starts, number)):
            by_file.setdefault((place - 1, named.get(number, "")), set()).add(day[:10])
    found: dict[object, Account] = {}
    for (place, account), days in sorted(by_file.items()):
        name, columns, form = orjson.loads(files[place][1])
        key = account or (tuple(sorted(map(label, columns))) if type(columns) is dict else form)
        found.setdefault(key, Account(account or name)).days |= days
    return list(found.values())


def _values(reader: Reader, name: str) -> list[list[Json]]:
    sql = "select json_group_array(entity), json_group_array(value) from vals where slot = ?"
    return list(map(orjson.loads, reader.db.execute(sql, (reader.slots.find(PAYMENT, Role.FIELD, name),)).fetchone()))
