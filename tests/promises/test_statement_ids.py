"""Payments that the first release read by their headers alone are found again when their cells say more."""

import pytest

# Each statement, with the ids that the first release gave its rows.
RELEASED = [
    (
        "Date,Details,Amount,D/K\n2026-05-04,Tram,2.40,D\n2026-05-05,Wage,700.00,K\n",
        ["statement:c6f76ff6ac63c47c483e-1", "statement:01771284c4c1d4b69e6d-1"],
    ),
    (
        "Date,Details,Net amount,Unit,Left\n2026-05-04,Tram,-2.40,NOK,97.60\n2026-05-05,Wage,700.00,NOK,797.60\n",
        ["statement:a2fd4c8eb763462fe15e-1", "statement:01771284c4c1d4b69e6d-1"],
    ),
    (
        "Datum,Opis,Amount\n2026-05-04,Tram,-2.40\n2026-05-05,Wage,700.00\n",
        ["statement:8f956d62a3bcf65a147a-1", "statement:bb2618243c0106b09145-1"],
    ),
    (
        "2026-05-04,Tram,-2.40,97.60\n2026-05-05,Wage,700.00,797.60\n",
        ["statement:69c2514ed83b4a66f74a-1", "statement:5df0565f5827acbf5138-1"],
    ),
]


@pytest.mark.parametrize(("content", "ids"), RELEASED)
def test_a_statement_imported_again_updates_its_payments(memory, content, ids):
    rows = zip(ids, ("Tram", "Wage"), strict=True)
    memory.store([{"entity_type": "transaction", "external_id": key, "description": text} for key, text in rows])
    memory.import_file("a.csv", content=content.encode())
    found = {one.fields["external_id"]: one.fields["amount"] for one in memory.find("transaction").items}
    assert found == dict(zip(ids, ("-2.40", "700.00"), strict=True))
