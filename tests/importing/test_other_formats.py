"""A payment counts once, in whichever formats the bank has listed it."""

from decimal import Decimal

import pytest

from neotoma_core.model.payments.accounts import same_account

IBAN = "DE02120300000000202051"
WEEK = [(2, "-4.00", "Tram"), (2, "-4.00", "Tram"), (3, "-9.00", "Clay shop"), (6, "900.00", "Wage")]


def csv(rows, account=""):
    lines = [f"2026-05-{day:02},{amount},Card {text.upper()}\n" for day, amount, text in rows]
    return f"{account and f'Account: {account}'}\ndate,amount,description\n{''.join(lines)}"


def ofx(rows, account="202051", ids=100_000_000):
    entries = (
        f"<STMTTRN><DTPOSTED>202605{day:02}<TRNAMT>{amount}<FITID>{ids + at}<NAME>{text}</STMTTRN>\n"
        for at, (day, amount, text) in enumerate(rows)
    )
    return f"<OFX><STMTRS><CURDEF>EUR<ACCTID>{account}\n{''.join(entries)}</STMTRS></OFX>"


def mt940(rows, account=IBAN):
    entries = (f":61:2605{day:02}{'CD'['-' in due]}{due.strip('-')}NTRF\n:86:{text}\n" for day, due, text in rows)
    return f":20:1\n:25:{account}\n:60F:C260501EUR0,\n{''.join(entries)}"


def qif(rows):
    return "!Type:Bank\n" + "".join(f"D2026-05-{day:02}\nT{amount}\nP{text}\n^\n" for day, amount, text in rows)


def camt(status="BOOK", day=3, parts=()):
    details = "".join(f"<TxDtls><Amt>{amount}</Amt></TxDtls>" for amount in parts)
    return (
        f"<Document><BkToCstmrStmt><Stmt><Acct><Id><IBAN>{IBAN}</IBAN></Id></Acct><Ntry><Amt Ccy='EUR'>9</Amt>"
        f"<CdtDbtInd>DBIT</CdtDbtInd><Sts>{status}</Sts><BookgDt><Dt>2026-05-{day:02}</Dt></BookgDt>"
        f"<NtryDtls>{details}</NtryDtls><AddtlNtryInf>Clay</AddtlNtryInf></Ntry></Stmt></BkToCstmrStmt></Document>"
    )


@pytest.fixture
def bank(memory):
    return lambda text, **options: memory.import_file("bank.txt", "transaction", content=text.encode(), **options)


def stored(memory, field="amount"):
    return sorted(str(one.fields.get(field)) for one in memory.find("transaction").items)


def codes(report):
    return [one.code for one in report.notices]


@pytest.mark.parametrize(("first", "second"), [(csv, ofx), (ofx, csv), (mt940, ofx), (qif, mt940), (csv, qif)])
def test_two_formats_give_each_payment_once_and_equal_ones_twice(memory, bank, first, second):
    earlier, texts = bank(first(WEEK)), stored(memory, "description")
    report = bank(second([*WEEK, (9, "-4.00", "Tram")]))
    assert (report.created, report.overwritten) == (1, 0)
    assert "same_payments" in codes(report)
    assert set(texts) <= set(stored(memory, "description"))
    assert bank(second([*WEEK, (9, "-4.00", "Tram"), (9, "-4.00", "Tram")])).created == 1
    assert set(texts) <= set(stored(memory, "description"))
    memory.undo(earlier.change_id)
    assert len(stored(memory)) == 6


def test_the_formats_of_one_folder_give_each_payment_once(memory, tmp_path):
    (folder := tmp_path / "bank").mkdir()
    for name, text in {"a.csv": csv(WEEK[:3]), "b.ofx": ofx(WEEK), "c.sta": mt940(WEEK)}.items():
        (folder / name).write_text(text)
    assert memory.import_file(folder).created == 4
    assert stored(memory) == sorted(amount for _, amount, _ in WEEK)


def test_a_purchase_is_found_on_the_day_of_its_booking(bank):
    bank(csv(WEEK))
    assert bank(ofx([(day + 2, amount, text) for day, amount, text in WEEK])).created == 0


def test_a_late_booking_is_not_taken_for_another_shops_payment_of_its_day(bank):
    bank(csv([(1, "-1.00", "Bun"), (2, "-4.00", "Tram"), (4, "-4.00", "Coffee"), (9, "-9.00", "Clay")]))
    late = [(1, "-1.00", "Bun"), (4, "-4.00", "Tram"), (6, "-4.00", "Coffee"), (9, "-9.00", "Clay")]
    assert bank(ofx(late)).created == 0


def test_a_daily_payment_is_not_lost_where_one_export_ends_and_another_starts(bank):
    bank(csv([(day, "-4.00", "Tram") for day in (1, 2, 3)], IBAN))
    assert bank(ofx([(day, "-4.00", "Tram") for day in (3, 3, 4, 5)])).created == 3
    assert bank(mt940([(day, "-4.00", "Tram") for day in (8, 9)])).created == 2
    assert bank(csv([(day, "-4.00", "Tram") for day in (6, 7)], IBAN)).created == 2


def test_equal_payments_of_other_accounts_stay_apart(bank):
    bank(ofx(WEEK))
    assert bank(ofx(WEEK, "202052")).created == 4
    assert bank(csv(WEEK, "NL91ABNA0417164300")).created == 4
    report = bank(qif([(2, "-1.00", "Bun"), WEEK[2], (5, "-2.00", "Tea")]))
    assert report.created == 3
    assert "maybe_same_payments" in codes(report)


def test_another_id_is_another_payment_unless_the_bank_has_changed_them_all(bank):
    bank(ofx(WEEK))
    assert bank(ofx(WEEK, ids=200_000_000)).created == 0
    assert bank(ofx(WEEK[:1], ids=300_000_000)).created == 1


def test_an_id_that_the_bank_uses_again_loses_no_payment(bank):
    bank(ofx([(2, "-4.00", "Tram")]))
    assert bank(ofx([(20, "-4.00", "Tram")])).created == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_batch_and_its_total_count_once(memory, bank, order):
    first, second = [csv(WEEK, IBAN), camt(parts=("2", "7"))][::order]
    bank(first)
    assert bank(second).unchanged
    assert sum(map(Decimal, stored(memory))) == 883


@pytest.mark.parametrize("booking", [camt(day=5), ofx(WEEK)])
def test_a_pending_entry_is_replaced_by_its_booking(memory, bank, booking):
    bank(camt("PDNG"))
    bank(booking)
    assert sum(Decimal(amount) == -9 for amount in stored(memory)) == 1
    assert "pending" not in str(stored(memory, "other_details"))


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        (IBAN, "de02 1203 0000 0000 2020 51", True),
        (IBAN, "12030000/202051", True),
        (IBAN, "12030000/202052", False),
        ("XXXX8812", "4000123412348812", None),
        ("Joint", IBAN, None),
        ("Joint", "Card", False),
        ("", "", None),
    ],
)
def test_an_account_is_known_in_each_spelling_of_its_number(one, other, verdict):
    assert same_account(one, other) is verdict
