"""Habits of single banks that must not mislead the reading of a statement."""

import pytest

from neotoma_core import NeotomaError


def column(result, field):
    return [row.get(field) for row in result.fields]


@pytest.mark.parametrize("thanks", ["KARTENZAHLUNG HOFLADEN SAGT DANKE", "Card payment Thank You Cafe"])
def test_a_shop_that_says_thanks_does_not_turn_an_account_into_a_card(load, thanks):
    rows = [(thanks, "-8.00"), ("Rent", "-600.00"), ("Bus", "-2.50"), ("Pay", "900.00"), ("Gas", "-40.00")]
    signed = "".join(f"2026-03-2{at},{text},{amount}\n" for at, (text, amount) in enumerate(rows))
    assert column(load("Date,Description,Amount\n" + signed, None), "amount") == [amount for _, amount in rows]
    sides = signed.replace("00\n", "00,\n").replace("2.50", "2.50,").replace("900.00,", ",900.00").replace(",-", ",")
    assert column(load(sides, None), "amount") == [amount for _, amount in rows]


@pytest.mark.parametrize("order", [1, -1])
def test_balances_before_each_payment_keep_the_signs_and_add_up(load, order):
    rows = ["14-03-2026,Pay,100.00,900.00", "15-03-2026,Gift,1000.00,50.00", "16-03-2026,Tea,1050.00,-3.50"]
    rows += ["17-03-2026,Interest,1046.50,1.25"]
    result = load("\n".join(rows[::order]), None)
    assert column(result, "amount")[::order] == ["900.00", "50.00", "-3.50", "1.25"]
    assert [(one.rows, one.gaps) for one in result.parsed.balances] == [(4, 0)]


@pytest.mark.parametrize(
    "form",
    [
        "2026.03.{}.",
        "202603{}120000[0:GMT]",
        '="2026-03-{}"',
        "2603{}",
        "{}0326",
        "03/{}",
        "{}.03.",
        "{} Mar",
        "3月{}日",
    ],
)
def test_dates_are_read_as_banks_write_them(load, form):
    content = f"{form.format(14)};Tea;-3.50\n{form.format(19)};Pay;900.00\n"
    assert column(load(content, None, name="bank-2026.csv"), "date") == ["2026-03-14", "2026-03-19"]


def test_a_title_gives_the_year_before_the_name_does(load):
    content = "Statement for March 2024\nDate,Description,Amount\n03/14,Tea,-3.50\n03/19,Pay,900.00"
    assert column(load(content, None, name="saved-2026.csv"), "date") == ["2024-03-14", "2024-03-19"]


@pytest.mark.parametrize(("name", "last"), [("bank.csv", "12/31"), ("bank-2026.csv", "01/02")])
def test_a_year_that_nothing_shows_is_not_guessed(load, name, last):
    content = f"Date,Description,Amount\n12/30,Tea,-3.50\n{last},Pay,900.00"
    with pytest.raises(NeotomaError) as refusal:
        load(content, None, name=name)
    assert refusal.value.code == "no_year"
    assert load(content, "transaction", name=name).column("Date") == ["12/30", last]


def test_numbers_of_six_digits_stay_numbers_outside_a_statement(load):
    result = load("Part,Name,Units\n260314,Bolt,4\n260319,Nut,9", "stock")
    assert result.column("Part") == ["260314", "260319"]
    with pytest.raises(NeotomaError, match="what type"):
        load("Part,Item,Units\n260314,Bolt,4\n260319,Nut,9", None)


def test_cells_that_are_written_as_formulas_give_their_text(load):
    result = load('="Date",="Text",="Amount"\n="14/03/2026",="Tea",="-3.50"', None)
    assert [column(result, field) for field in ("date", "description", "amount")] == [
        ["2026-03-14"],
        ["Tea"],
        ["-3.50"],
    ]


def test_a_backslash_before_an_amount_is_the_yen_sign(load):
    result = load("日付;出金;入金;残高;内容\n2026/03/14;;\\900;\\900;給与\n2026/03/15;\\40;;\\860;お茶", None)
    assert (column(result, "amount"), column(result, "currency")) == (["900", "-40"], ["¥", "¥"])


def test_without_a_header_account_numbers_and_directions_stay_out_of_the_text(load):
    result = load("0044556677,2026-03-14,DEBIT,Tea,-3.50\n0044556677,2026-03-15,CREDIT,Pay,900.00", None)
    assert column(result, "description") == ["Tea", "Pay"]


def test_the_other_party_is_found_beside_a_mix_of_ibans_and_older_numbers(load):
    rows = ["2026-03-14;-3,50;NL20INGB0001234567;Tea Room;EUR;Lunch", "2026-03-15;900,00;7654321;Mill Works;EUR;"]
    result = load("\n".join(["Dag;Som;Nummer;Houder;Munt;Tekst", *rows, "2026-03-16;-9,00;5551234;Bo;EUR;Gift"]), None)
    assert result.column("counterparty") == ["Tea Room", "Mill Works", "Bo"]
    assert result.parsed.columns["Houder"] == "counterparty"


def test_a_gap_among_balances_before_the_payments_quotes_the_cell(load):
    rows = ["14-03-2026,Pay,100.00,900.00", "15-03-2026,Gift,1000.00,50.00", "16-03-2026,Tea,1050.00,-3.50"]
    result = load("\n".join([*rows, "17-03-2026,Bus,1046.50,-2.00", "18-03-2026,Gas,1040.00,-9.00"]), None)
    assert [(one.row, one.stated, one.expected) for one in result.parsed.balances] == [(5, "1040.00", "1044.50")]


@pytest.mark.parametrize(("unit", "amount"), [("CLP", "-1.200"), ("JPY", "-1,200")])
def test_three_digits_after_a_mark_are_thousands_only_in_a_currency_without_cents(load, unit, amount):
    content = f"Date;Description;Amount;Currency\n2026-03-14;Rent;{amount};{unit}\n2026-03-15;Pay;900;{unit}"
    assert column(load(content, None), "amount") == ["-1200", "900"]
    with pytest.raises(NeotomaError) as refusal:
        load(content.replace(unit, "CHF"), None)
    assert refusal.value.code == "decimal_mark"


@pytest.mark.parametrize("header", ["Buchungstext", "Umsatzart", "Merkmal"])
@pytest.mark.parametrize(("out", "into"), [("LASTSCHRIFT", "GUTSCHRIFT"), ("(-)", "(+)")])
def test_a_word_or_a_bracketed_sign_in_any_column_signs_the_amounts(load, header, out, into):
    rows = f"14.03.2026;{out};Strom;45,00\n15.03.2026;{into};Lohn;900,00"
    assert column(load(f"Datum;{header};Verwendungszweck;Betrag\n{rows}", None), "amount") == ["-45.00", "900.00"]


@pytest.mark.parametrize("header", ["Buchungstext", "Umsatzart"])
def test_credits_stay_money_in_when_the_owner_answers_that_the_rest_is_spending(load, header):
    kinds = ["LASTSCHRIFT", "GUTSCHRIFT", "DAUERAUFTRAG", "ENTGELT", "BARGELD"]
    content = f"Datum;{header};Verwendungszweck;Betrag\n" + "".join(f"14.03.2026;{one};Text;5,00\n" for one in kinds)
    with pytest.raises(NeotomaError) as question:
        load(content, None)
    assert question.value.code == "amount_sign"
    result = load(content, None, columns={"Betrag": "money_out"})
    assert column(result, "amount") == ["-5.00", "5.00", "-5.00", "-5.00", "-5.00"]
    assert "1 payment is marked as money in" in result.warnings


@pytest.mark.parametrize(
    "rows",
    [
        "Date,Description,Credit,Debit,Balance\n2026-03-14,Tea,3.50Dr,EUR\n2026-03-15,Pay,900.00Cr,EUR",
        "Date,Description,Credit,Debit\n2026-03-14,Tea,3.50 DR,\n2026-03-15,Pay,,900.00 CR",
    ],
)
def test_a_mark_beside_an_amount_outweighs_its_header(load, rows):
    assert column(load(rows, None), "amount") == ["-3.50", "900.00"]


def test_a_column_of_zeros_for_income_makes_its_neighbour_spending(load):
    content = "Dag;Kredit;Ut;Vad\n2026-03-14;0.00;3.50;Tea\n2026-03-15;0.00;12.00;Bus"
    assert column(load(content, None), "amount") == ["-3.50", "-12.00"]


@pytest.mark.parametrize("foreign", [";", "USD;-4,00"])
def test_of_two_columns_with_one_header_the_amount_is_the_one_in_the_accounts_currency(load, foreign):
    rows = f"14.03.2026;Tee;{foreign};-3,50;EUR\n15.03.2026;Bus;USD;-2,40;-2,00;EUR"
    result = load(f"Datum;Verwendungszweck;Fremdwährung;Betrag;Betrag;Währung\n{rows}", None)
    assert (column(result, "amount"), column(result, "currency")) == (["-3.50", "-2.00"], ["EUR", "EUR"])


def test_a_separator_of_three_characters_is_one_separator(load):
    content = "Date~|~Description~|~Amount\n2026-03-14~|~~|~-3.50\n2026-03-15~|~Pay~|~900.00"
    assert column(load(content, None), "amount") == ["-3.50", "900.00"]


@pytest.mark.parametrize(("stated", "kept", "said"), [("15.50", 2, "was left out"), ("-80.00", 3, "counts as a")])
def test_a_dated_row_called_balance_is_left_out_only_if_it_adds_up_the_others(load, stated, kept, said):
    content = f"Date,Description,Amount\n2026-03-14,Tea,-3.50\n2026-03-15,Bus,-12.00\n2026-03-16,Balance,{stated}"
    result = load(content, None)
    assert len(result.rows) == kept and said in result.warnings


def test_rows_that_add_up_by_chance_do_not_make_a_named_column_the_balance(load):
    rows = ["14,Pay,,300.00,7", "15,Gift,,20.00,280.00", "16,Tea,4.00,,0", "17,Refund,,65.00,9"]
    content = "Date,Description,Paid out,Paid in,Ref\n" + "\n".join(f"2026-03-{row}" for row in rows)
    assert column(load(content, None), "amount") == ["300.00", "20.00", "-4.00", "65.00"]


def test_a_mostly_empty_column_of_details_does_not_hide_the_payments_text(load):
    rows = "2026-03-14,Tea Room,-3.50,\n2026-03-15,Mill Works,900.00,\n2026-03-16,Bus,-2.00,Late"
    texts = column(load(f"Date,Wording,Amount,Details\n{rows}", None), "description")
    assert texts == ["Tea Room", "Mill Works", "Bus Late"]


def test_spreadsheet_apostrophes_and_equals_signs_are_no_part_of_a_date_or_an_account(load):
    content = "Account No.,=,5550001\nDate,Description,Amount\n'14/03,Tea,-3.50\n'15/03,Pay,900.00"
    result = load(content, None, name="bank-2026.csv")
    assert (column(result, "date"), column(result, "account")) == (["2026-03-14", "2026-03-15"], ["5550001"] * 2)


@pytest.mark.parametrize(("header", "sign"), [("Card #", "-"), ("Order", "")])
def test_unsigned_amounts_beside_a_cards_number_are_spending(load, header, sign):
    rows = "".join(f"'4000123400001111',2026-03-14,{row}\n" for row in ("3.50,Tea", "12.00,Bus"))
    assert column(load(f"{header},Date,Amount,Description\n{rows}", None), "amount") == [f"{sign}3.50", f"{sign}12.00"]


def test_many_rows_of_further_text_do_not_hide_a_statement(load):
    rows = ("14,Tea,3.50,", "15,Pay,,900.00", "16,Bus,12.00,")
    content = "Zi,Detalii,Debit,Credit\n" + "".join(f"2026-03-{row}\n" + ",more,,\n" * 4 for row in rows)
    result = load(content, None)
    assert column(result, "amount") == ["-3.50", "900.00", "-12.00"]
    assert column(result, "description")[0] == "Tea more more more more"


@pytest.mark.parametrize(("out", "back"), [("Debit", "Credit"), ("D", "C"), ("", "CR")])
def test_marks_under_any_header_outweigh_signs_that_say_the_opposite(load, out, back):
    rows = f"2026-03-14,Tea,3.50,{out}\n2026-03-15,Tea back,-1.50,{back}\n2026-03-16,Settled,-2.00,{back}"
    assert column(load(f"Date,Description,Amount,Flag\n{rows}", None), "amount") == ["-3.50", "1.50", "2.00"]


def test_a_c_for_cleared_beside_spending_changes_no_sign(load):
    rows = "2026-03-14,Tea,-3.50,C\n2026-03-15,Bus,-2.00,C\n2026-03-16,Pay,900.00,"
    assert column(load(f"Date,Description,Amount,Flag\n{rows}", None), "amount") == ["-3.50", "-2.00", "900.00"]


@pytest.mark.parametrize(("out", "back"), [("出 Dr", "入 Cr"), ("Χρέωση (Debit)", "Πίστωση (Credit)")])
def test_a_mark_in_two_languages_gives_the_direction(load, out, back):
    rows = f"2026-03-14,Tea,3.50,{out}\n2026-03-15,Pay,900.00,{back}"
    assert column(load(f"Α,Β,Γ,Δ\n{rows}", None), "amount") == ["-3.50", "900.00"]
