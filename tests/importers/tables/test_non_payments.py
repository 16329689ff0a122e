"""Rows that look like payments and moved no money: balances, totals and reversed payments."""

import random
from decimal import Decimal

import pytest

from neotoma_core.importers.tables.evidence.summaries import summaries

PAID = ["Tea,-3.50", "Pay,900.00", "Bus,-12.15"]


def statement(rows, more=""):
    return f"Date,Description,Amount{more}\n" + "".join(f"2026-03-14,{row}\n" for row in rows)


def amounts(result):
    return [row["amount"] for row in result.fields]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "labels", [("Nyitó", "Záró"), ("Alkusaldo 1.3.", "Loppusaldo 31.3."), ("前月繰越", "次月繰越")]
)
def test_opening_and_closing_balances_are_known_by_their_sum_in_any_language(load, labels, order):
    result = load(statement([f"{labels[0]},100.00", *PAID, f"{labels[1]},984.35"][::order]), None)
    assert amounts(result)[::order] == ["-3.50", "900.00", "-12.15"]
    assert "adds up as a balance or a total (row 2, row 6)" in result.warnings
    assert [one.is_meant for one in result.unread] == [True, True]


def test_a_balance_after_each_day_is_left_out(load):
    rows = ["Mwanzo,100.00", PAID[0], "Baki 14,96.50", *PAID[1:], "Baki 15,984.35"]
    assert amounts(load(statement(rows), None)) == ["-3.50", "900.00", "-12.15"]


def test_each_currency_has_balances_of_its_own(load):
    rows = [f"{row},{code}" for row in ("Nyitó,100.00", *PAID, "Záró,984.35") for code in ("EUR", "HUF")]
    assert len(load(statement(rows, ",Currency"), None).rows) == 6


def test_balances_in_columns_of_debits_and_credits_are_left_out_and_the_running_ones_add_up(load):
    rows = ["Nyitó,,100.00,100.00", "Tea,3.50,,96.50", "Pay,,900.00,996.50", "Bus,12.15,,984.35", "Záró,,984.35,984.35"]
    result = load(statement(rows).replace("Amount", "Debit,Credit,Balance"), None)
    assert amounts(result) == ["-3.50", "900.00", "-12.15"]
    assert [one.gaps for one in result.parsed.balances] == [0]


def test_balances_that_an_ofx_file_lists_as_entries_are_left_out(load):
    rows = (row.split(",") for row in ["Nyito,100.00", *PAID, "Zaro,984.35"])
    entries = "".join(f"<STMTTRN><DTPOSTED>20260314<TRNAMT>{amount}<MEMO>{text}</STMTTRN>\n" for text, amount in rows)
    assert amounts(load(f"<OFX><STMTRS>{entries}</STMTRS></OFX>", None, "bank.ofx")) == ["-3.50", "900.00", "-12.15"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_dated_total_of_spending_does_not_take_the_first_payment_with_it(load, order):
    result = load(statement(["Tea,-3.50", "Gas,-40.00", "Bus,-12.15", "Jumla,-55.65"][::order]), None)
    assert amounts(result)[::order] == ["-3.50", "-40.00", "-12.15"]


@pytest.mark.parametrize(
    "rows",
    [
        ["Tea,-3.50", "Gas,-40.00", "Bus,-12.15", "Paid back,55.65"],
        ["Gym,-19.99", "Shoes,-80.00", "Refund,80.00", "Music,-19.99"],
        ["Card Mill,-10.00", "Card Bus,-5.00", "Card Tea,-5.00", "Card Gas,-20.00"],
        ["Tea,-3.55", "Bus,-12.10", "Gas,-15.65"],
    ],
)
def test_payments_that_add_up_by_chance_or_by_repayment_all_count(load, rows):
    assert len(load(statement(rows), None).rows) == len(rows)


def test_random_statements_lose_no_payment():
    pick = random.Random(5)
    for _ in range(2000):
        cents = [pick.choice((-1, -1, -1, 1)) * pick.randint(1, 80) * pick.choice((1, 50, 500)) for _ in range(5)]
        found = summaries([Decimal(one) / 100 for one in cents], ["Tea", "Bus", "Gas", "Pay", "Gym"])
        assert not found.certain


def test_round_amounts_that_add_up_are_pointed_out(load):
    result = load(statement(["Nyitó,100.00", "Tea,-10.00", "Bus,-20.00", "Záró,70.00"]), None)
    assert len(result.rows) == 4 and "may be a balance counts as a payment (row 2, row 5)" in result.warnings


def test_outer_rows_without_a_reference_are_pointed_out_if_nothing_adds_up(load):
    rows = ["Nyitó,100.00,", *(f"{row},TX900010{at}" for at, row in enumerate(PAID)), "Záró,55.00,"]
    result = load(statement(rows, ",Ref"), None)
    assert len(result.rows) == 5 and 'only its first and last rows have nothing in "Ref"' in result.warnings


@pytest.mark.parametrize("header", ["Status", "Phase"])
def test_a_reversed_payment_is_left_out_and_pointed_out(load, header):
    result = load(statement(["Tea,-3.50,BOOKED", "Bus,-2.00,REVERSED"], f",{header}"), None)
    assert amounts(result) == ["-3.50"] and "reversed or cancelled, first in row 3, and left out" in result.warnings


def test_a_row_that_takes_a_reversed_payment_back_counts_with_it_and_with_no_other(load):
    rows = ["Bus,-2.00,REVERSED", "Bus,-2.00,REVERSED", "Bus,2.00,BOOKED", "Tea,-3.50,BOOKED"]
    assert amounts(load(statement(rows, ",Status"), None)) == ["-2.00", "2.00", "-3.50"]


def test_reversed_money_in_counts_and_is_pointed_out(load):
    result = load(statement(["Tea,-3.50,BOOKED", "Bus,2.00,REVERSED"], ",Status"), None)
    assert amounts(result) == ["-3.50", "2.00"] and "first in row 3, and counted" in result.warnings


@pytest.mark.parametrize(("bus", "pay", "count"), [("", "996.50", 3), ("94.50", "994.50", 4)])
def test_a_balance_shows_whether_a_reversed_payment_moved_money(load, bus, pay, count):
    rows = ["Gift,100.00,Done,100.00", "Tea,-3.50,Done,96.50", f"Bus,-2.00,Cancelled,{bus}", f"Pay,900.00,Done,{pay}"]
    result = load(statement(rows, ",Status,Balance"), None)
    assert len(result.rows) == count and [one.gaps for one in result.parsed.balances] == [0]
