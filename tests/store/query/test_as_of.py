import os
import random
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from neotoma_core import NeotomaError, clock
from neotoma_core.model.values.times import to_micros

START = datetime(2025, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def lived(memory, chance, monkeypatch):
    """Make one random change a day from day 100 on, and return the ids of the payments and the firms."""
    payments = []
    monkeypatch.setattr(clock, "now", lambda: to_micros(day(99)))
    firms = [memory.store({"entity_type": "company", "name": name}).entities[0].id for name in ("Alba", "Brio", "Cato")]
    changes = []

    def observe():
        values = {
            "amount": chance.choice(["-5", "-20.50", "70", "lots"]),
            "currency": chance.choice(["EUR", "USD"]),
            "counterparty": chance.choice([*firms, None]),
            "description": chance.choice(["tea shop", "bus fare", "tea " + "long " * 80]),
        }
        record = {name: value for name, value in values.items() if chance.random() < 0.6}
        record |= {"entity_type": "transaction", "external_id": f"p{chance.randrange(6)}"}
        receipt = memory.store(record | {"observed_at": day(chance.randrange(100)).isoformat()})
        payments.append(receipt.entities[0].id)
        return receipt

    actions = [
        *[observe] * 7,
        lambda: memory.correct(chance.choice(payments), "amount", "-1"),
        lambda: memory.release(chance.choice(payments), "amount"),
        lambda: memory.delete(chance.choice(payments)),
        lambda: memory.restore(chance.choice(payments)),
        lambda: memory.merge(*chance.sample(payments, 2)),
        lambda: memory.merge(*chance.sample(firms[1:], 2)),
        lambda: memory.undo(chance.choice(changes)),
        lambda: memory.filing_rules.add("transaction", where=["description~tea"], set={"counterparty": firms[0]}),
    ]
    for number in range(100, 140):
        monkeypatch.setattr(clock, "now", lambda number=number: to_micros(day(number)))
        with suppress(NeotomaError):
            changes.append((observe if number < 106 else chance.choice(actions))().change_id)
    return set(payments), firms


def got(memory, ids, **times):
    found = {}
    for one in ids:
        with suppress(NeotomaError):
            entity = memory.get(one, **times)
            found[entity.id] = entity
    return found


@pytest.mark.parametrize("seed", range(int(os.environ.get("NEOTOMA_TEST_SEEDS", 4))))
def test_find_and_totals_agree_with_get_at_any_time(memory, monkeypatch, seed):
    chance = random.Random(seed)
    ids, firms = lived(memory, chance, monkeypatch)
    for _ in range(8):
        at, known_at = day(chance.randrange(140)), day(chance.randrange(100, 141))
        times = chance.choice([{"at": at}, {"known_at": known_at}, {"at": at, "known_at": known_at}])
        then = got(memory, ids, **times)
        assert {one.id: one for one in memory.find("transaction", **times).items} == then
        amounts = {key: Decimal(one.fields["amount"]) for key, one in then.items() if "amount" in one.fields}
        texts = {key: one.fields.get("description", "") for key, one in then.items()}
        of_first = {key for key, one in then.items() if one.fields.get("counterparty") == firms[0]}
        for query, expected in [
            ({"where": ["amount<0"]}, {key for key, amount in amounts.items() if amount < 0}),
            ({"where": ["description~tea"]}, {key for key, text in texts.items() if "tea" in text}),
            ({"where": ["description!:long"]}, {key for key, text in texts.items() if "long" not in text}),
            ({"where": ["counterparty=Alba"]}, of_first),
            ({"linked_to": firms[0]}, of_first),
        ]:
            assert {one.id for one in memory.find("transaction", **query, **times).items} == expected, (query, times)
        ordered = memory.find("transaction", sort="-amount,name", **times).items
        assert [amounts[one.id] for one in ordered[: len(amounts)]] == sorted(amounts.values(), reverse=True)
        sums = Counter()
        for key, amount in amounts.items():
            sums[then[key].fields.get("counterparty"), then[key].fields.get("currency")] += amount
        groups = memory.totals("transaction", ["amount!="], by="counterparty", sum="amount", **times)
        assert {(one.value, one.currency): Decimal(one.sum) for one in groups.items if Decimal(one.sum)} == {
            key: total for key, total in sums.items() if total
        }
        assert groups.unreadable == sum("amount" in one.preserved for one in then.values())


def test_a_record_that_was_dated_by_then_but_observed_later_is_counted_apart(memory, put):
    put("transaction", amount="-4", date="2025-03-01", observed_at="2025-03-01")
    put("transaction", amount="-9", date="2025-03-02", observed_at="2025-04-01")
    found = memory.totals("transaction", sum="amount", at="2025-03-15")
    assert (found.items[0].sum, found.observed_later) == ("-4", 1)
    assert [one.code for one in memory.find("transaction", at="2025-03-15").notices] == ["observed_later"]
