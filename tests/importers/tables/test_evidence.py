"""Statements that only their cells explain."""

from contextlib import suppress
from decimal import Decimal
from random import Random

import pytest

from neotoma_core import NeedsChoice, NeotomaError, wording
from tests.importers.tables.statement_layouts import statement


def payments(result):
    return [(row["date"], Decimal(row["amount"]), row["description"]) for row in result.fields]


def amounts(result):
    return [row["amount"] for row in result.fields]


def test_any_layout_gives_its_payments_and_balances_that_add_up(load):
    for seed in range(60):
        content, expected, stated = statement(seed)
        result = load(content, None)
        assert payments(result) == expected, content
        assert [(one.rows, one.gaps) for one in result.parsed.balances] == [(stated, 0)] * (stated > 1), content


def test_any_bytes_give_records_or_a_refusal(load):
    dice = Random(16)
    for seed in range(80):
        content = bytearray(statement(seed)[0].encode()[: dice.choice((150, 400, 900))])
        for _ in range(dice.choice((1, 4, 30))):
            at = dice.randrange(len(content))
            content[at : at + dice.randrange(3)] = dice.choice((dice.randbytes(1), b",", b";", b"\n", b"9" * 40, b"e9"))
        with suppress(NeotomaError):
            assert load(bytes(content) if seed % 10 else dice.randbytes(200), dice.choice((None, "transaction"))).rows


@pytest.mark.parametrize(
    "content",
    [
        "Päev;Selgitus;Kogus;Jääk\n2026-03-13;Algus;;100,00\n2026-03-14;Tea;3,50;96,50\n2026-03-16;Pay;900,00;996,50",
        "2026-03-14,Tea,3.50,,103.50\n2026-03-16,PAYMENT - THANK YOU,,900.00,-796.50",
        "Dato;Tekst;Ut;Inn\n14.03.2026;Tea;3,50;\n16.03.2026;Pay;;900,00\n;;3,50;900,00",
        "Date,Description,Type,Amount\n2026-03-14,Tea,Purchase,3.50\n2026-03-16,Transfer,Payment,-900.00",
        "Date,Text,Amount,Billed,Left\n2026-03-14,Tea,-40,-3.50,96.50\n2026-03-16,Pay,9000,900.00,996.50",
        "日付,摘要,金額\n2026年3月14日,Tea,-3.50\n2026年3月16日,Pay,900",
        "Fra;Til;Bokført;Tekst;Beløp\n1.3.26;31.3.26;14.03.2026;Tea;-3,50\n1.3.26;31.3.26;16.03.2026;Pay;900",
        "거래일,적요,출금액,입금액\n14032026,Tea,3.50,0\n16032026,Pay,0,900",
        "Datum;Tekst;Bedrag\n14 mrt. 2026;Tea;-3,50\n16 maart 2026;Pay;900,00",
    ],
)
def test_a_statement_in_unknown_words_is_read(load, content):
    assert [row[:2] for row in payments(load(content, None))] == [("2026-03-14", -3.5), ("2026-03-16", 900)]


def test_a_column_for_each_currency_gives_amount_and_currency(load):
    header = "Account Type,Account Number,Transaction Date,Cheque Number,Description 1,Description 2,CAD$,USD$\n"
    result = load(header + "Visa,451,3/14/2026,,Tea,Room,-4.25,\nVisa,451,3/15/2026,,Book,,,-20.00", None)
    found = [(row["amount"], row["currency"], row["description"]) for row in result.fields]
    assert found == [("-4.25", "CAD", "Tea Room"), ("-20.00", "USD", "Book")]


@pytest.mark.parametrize(
    "content",
    [
        "Date,Weight,Change,Note\n2026-03-01,80.25,-0.25,run\n2026-03-02,80.00,-0.25,tired\n2026-03-03,80.50,0.50,cake",
        "Datum;Stand;Verbrauch;Notiz\n2026-01-01;12000;300;kalt\n2026-02-01;12350;350;Gast\n2026-03-01;12650;300;mild",
        "Date,Route,Km,Minutes\n2026-03-01,River,5.25,31\n2026-03-03,Hills,12.40,80",
        "Order Date,Item,Quantity,Price,Currency\n2026-03-01,Lamp,1,25.99,USD\n2026-03-02,Desk,2,125.00,USD",
        "Date,City,Low,High\n2026-01-01,Oslo,-12.25,-3.50\n2026-01-02,Bergen,-2.75,4.00",
        "Date,Part,In,Out,Stock\n2026-01-01,Bolts,9,,9\n2026-01-02,Bolts,,2,7\n2026-01-03,Bolts,,3,4",
    ],
)
def test_a_log_of_dates_and_numbers_is_no_statement(load, content):
    with pytest.raises(NeedsChoice, match="what type") as refusal:
        load(content, None)
    assert "transaction" not in refusal.value.fix


@pytest.mark.parametrize(
    "content",
    [
        "Data,Opis,Kwota\n2026-03-14,Tea,3.50\n2026-03-15,Bus,2.00\n2026-03-16,Spłata,-900.00",
        "Nap,Hely,Érték,Kártya\n2026-03-14,Tea,3.50,**** 1234\n2026-03-15,Bus,2.00,**** 1234",
        "2026-03-14,Tea,3.50,,103.50\n2026-03-15,Bus,20.00,,123.50\n2026-03-16,Transfer,,100.00,23.50",
    ],
)
def test_what_may_be_a_card_with_positive_spending_is_a_question(load, content):
    with pytest.raises(NeedsChoice, match="money_out") as question:
        load(content, None)
    assert amounts(load(content, None, columns={question.value.details["column"]: "money_out"}))[0] == "-3.50"


def test_balances_settle_the_decimal_mark(load):
    content = "Dia;Texto;Monto;Queda\n2026-03-14;Tea;-1.500;900\n2026-03-15;Pay;2.000;2.900\n2026-03-16;Bus;-700;2.200"
    assert amounts(load(content, None)) == ["-1500", "2000", "-700"]


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (("11/03/2026", "02/04/2026", "05/04/2026"), "2026-03-11"),
        (("03/11/2026", "04/02/2026", "04/05/2026"), "2026-03-11"),
        (("26-03-11", "26-03-14", "26-03-19"), "2026-03-11"),
    ],
)
def test_the_order_of_a_statements_dates_shows_how_they_are_written(load, days, first):
    result = load("Date,Description,Amount\n" + "".join(f"{day},Tea,-3.50\n" for day in days), None)
    assert (result.fields[0]["date"], 'column "Date"' in result.warnings) == (first, True)


def test_payments_on_one_day_of_each_month_leave_the_order_open(load):
    with pytest.raises(NeedsChoice, match="day-first"):
        load("Date,Description,Amount\n" + "".join(f"01/0{month}/2026,Rent,-700\n" for month in (2, 3, 4)), None)


def test_the_report_says_that_balances_add_up_or_where_they_stop(memory):
    lines = ["Date,Description,Amount,Balance"] + [
        f"2026-03-1{n},Tea,-{n}.00,{100 - sum(range(n + 1))}" for n in range(1, 7)
    ]
    whole = memory.import_file("a.csv", content="\n".join(lines).encode())
    assert (wording.balances_added_up(whole), whole.warnings) == ("The 6 balances of a.csv add up.", [])
    broken = memory.import_file("b.csv", content="\n".join(lines[:4] + lines[5:]).encode())
    (check,) = broken.balances
    assert (check.gaps, check.line, check.stated, check.expected) == (1, 5, "85", "89.00")
    assert (wording.balances_added_up(broken), [one.code for one in broken.notices]) == ("", ["balance_gap"])


def test_a_payment_without_an_amount_is_reported(memory):
    content = b"Date,Description,Amount\n2026-03-14,Tea,-3.50\n2026-03-15,Bus,\n2026-03-16,Cab,n/a"
    report = memory.import_file("a.csv", content=content)
    assert (report.created, [one.line for one in report.problems]) == (1, [3, 4])


def test_a_refund_is_not_taken_for_its_purchase_under_a_former_id(memory):
    header, refund = "Date,Details,Amount,D/K\n2026-03-13,Tea,1.00,D\n", "2026-03-14,Lamp,40.00,K\n"
    for rows in (refund, refund + "2026-03-14,Lamp,40.00,D\n"):
        memory.import_file("a.csv", content=(header + rows).encode())
    assert sorted(one.fields["amount"] for one in memory.find("transaction").items) == ["-1.00", "-40.00", "40.00"]


def test_emails_and_phone_numbers_show_a_list_of_people(load):
    content = "Osoba;Poczta;Komórka\nJan Kot;jan@example.pl;+48 600 100 200\nEwa Lis;ewa@example.pl;+48 600 100 201"
    assert load(content, None).fields[0] == {
        "name": "Jan Kot",
        "email": ["jan@example.pl"],
        "phone": ["+48 600 100 200"],
    }


def test_a_row_with_a_balance_and_no_amount_is_named(load):
    result = load("Date,Description,Amount,Balance\n2026-03-14,Tea,,96.50\n2026-03-15,Bus,-2.00,94.50", None)
    assert (amounts(result), "a balance and no amount (row 2" in result.warnings) == (["-2.00"], True)


@pytest.mark.parametrize(("closing", "count"), [("987,50", 2), ("987,60", 6)])
def test_balances_and_totals_that_look_like_payments_are_known_by_their_sums(load, closing, count):
    rows = ("Algus;100,00;K", "Pood;12,50;D", "Palk;900,00;K", "Käive;12,50;D", "Käive;900,00;K", f"Lõpp;{closing};K")
    assert len(load("Päev;Selgitus;Summa;D/K\n" + "".join(f"2026-03-14;{row}\n" for row in rows), None).rows) == count
