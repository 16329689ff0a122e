import pytest

from neotoma_core.errors import NeotomaError


def table(header, *cells):
    return f"Memo\t{header}\n" + "".join(f"x\t{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        (["03/04/2027", "25/04/2027"], "day-first"),
        (["3.4.2027", "25. 4. 2027"], "day-first"),
        (["4/3/2027", "4/25/2027"], "month-first"),
        (["Sat 04-03-27", "Sun 04-25-27"], "month-first"),
    ],
)
def test_one_telling_date_decides_its_whole_column(load, cells, order):
    result = load(table("Due", *cells), "task")
    assert result.column("Due") == ["2027-04-03", "2027-04-25"]
    assert result.rows[0].typed == {"Due": cells[0]}
    assert result.parsed.choices["dates"] == {"Due": order}


def test_an_ambiguous_date_is_refused_with_both_readings(load):
    with pytest.raises(NeotomaError) as refusal:
        load(table("Date", "05/05/2027", "03/04/2027"), "transaction", "bank.csv")
    assert str(refusal.value) == (
        'bank.csv, column "Date": 03/04/2027 may be 3 April or 4 March. Pass --day-first or --month-first.'
    )


@pytest.mark.parametrize(("day_first", "expected"), [(True, "2027-04-03T21:30:00"), (False, "2027-03-04T21:30:00")])
def test_the_owner_settles_an_ambiguous_date(load, day_first, expected):
    assert load(table("Start", "03/04/2027 9:30 PM"), "event", day_first=day_first).column("Start") == [expected]


def test_an_order_that_the_column_disproves_is_refused(load):
    with pytest.raises(NeotomaError, match="25/04/2027 cannot be read as month-first"):
        load(table("Due", "03/04/2027", "25/04/2027"), "task", day_first=False)


def test_a_column_that_mixes_orders_needs_the_owners_word(load):
    content = table("Due", "25/04/2027", "04/26/2027", "03/04/2027")
    with pytest.raises(NeotomaError, match="both 25/04/2027 and 04/26/2027"):
        load(content, "task")
    result = load(content, "task", day_first=True)
    assert result.column("Due") == ["2027-04-25", "2027-04-26", "2027-04-03"]
    assert "mixes" in result.warnings


def test_another_date_column_settles_an_ambiguous_one(load):
    assert load("Number,Date,Due\n7,03/04/2027,17/04/2027\n", "invoice").column("Date") == ["2027-04-03"]


@pytest.mark.parametrize("cell", ["15-Mar-27", "15/Mar/2027", "March 15, 2027", "20270315", "2027/03/15"])
def test_a_date_that_needs_no_order_is_written_in_iso_form(load, cell):
    assert load(table("Due", cell), "task").column("Due") == ["2027-03-15"]


def test_the_century_of_a_short_year_is_reported(load):
    result = load(table("Birthday", "24/03/65", "0/0/00"))
    assert result.column("Birthday") == ["1965-03-24", None]
    assert "1930 to 2029" in result.warnings


def test_a_cell_that_is_no_date_stays_as_typed_and_proves_nothing(load):
    result = load(table("Due", "Pending", "31/02/2027", "46450", "4/25/2027", "4/3/2027"), "task")
    assert result.column("Due") == ["Pending", "31/02/2027", "46450", "2027-04-25", "2027-04-03"]
    assert "3 values could not be read as a date" in result.warnings


def test_an_instant_in_a_column_of_days_is_reported(load):
    assert "one off" in load(table("Due", "2027-03-28T22:00:00+0000"), "task").warnings


@pytest.mark.parametrize(
    ("cell", "amount", "currency"),
    [
        ("-1,234.50", "-1234.50", None),
        ("-1.234,50", "-1234.50", None),
        ("1\u202f234,50-", "-1234.50", None),
        ("(1'234.50)", "-1234.50", None),
        ("−1,23,456.70", "-123456.70", None),
        ("-1.23450E+03", "-1234.50", None),
        ("-.50", "-0.50", None),
        ("+ £1,100.00", "1100.00", "GBP"),
        ("-7,80 €", "-7.80", "EUR"),
        ("CHF -7.80", "-7.80", "CHF"),
        ("($7.80)", "-7.80", "$"),
        ("$-7.80", "-7.80", "$"),
        ("Fr.7.80", "7.80", "Fr."),
    ],
)
def test_an_amount_is_written_plainly_and_keeps_its_currency(load, cell, amount, currency):
    result = load(table("Amount", cell), "transaction")
    assert (result.fields[0]["amount"], result.fields[0].get("currency")) == (amount, currency)
    assert result.rows[0].typed["Amount"] == cell


@pytest.mark.parametrize("cell", ["007", "12 PCS", "5.00 XY", "-(5)", "5()", "1.2.3", "12,34,5", "10%", "5²", "NaN"])
def test_a_cell_that_is_no_plain_number_stays_as_typed(load, cell):
    result = load(table("Price", cell), "stock")
    assert (result.column("Price"), result.rows[0].typed) == ([cell], {})


def test_a_currency_column_outranks_a_sign(load):
    (fields,) = load("Amount,Currency Code\n$-5,CAD\n", "transaction").fields
    assert (float(fields["amount"]), fields["currency"]) == (-5, "CAD")


@pytest.mark.parametrize(("telling", "expected"), [("7,80", "1250"), ("7.80", "1.250"), ("0.125", "1.250")])
def test_one_telling_number_decides_its_whole_column(load, telling, expected):
    assert load(table("Price", "1.250", telling), "stock").column("Price")[0] == expected


def test_an_ambiguous_decimal_mark_needs_the_owners_word(load):
    content = table("Price", "1,250", "40")
    with pytest.raises(NeotomaError, match=r"1,250 may be 1250 or .* --decimal-point or --decimal-comma"):
        load(content, "stock")
    assert load(content, "stock", decimal_mark=".").column("Price") == ["1250", "40"]
    assert load(content, "stock", decimal_mark=",").column("Price") == ["1.250", "40"]


def test_a_whole_number_is_never_rounded(load):
    assert load(table("Units", "1.250", "12"), "stock").column("Units") == ["1250", "12"]
    assert load(table("Units", "12.0", "12.5", "1.250"), "stock").column("Units") == ["12", "12.5", "1.250"]


@pytest.mark.parametrize(
    ("content", "day", "clue"),
    [
        ("Period 01/04/2027 to 30/04/2027\n\nDate,Memo,Amount\n03/04/2027,Tea,-1", "2027-04-03", "30/04/2027"),
        ("Date,Post Date,Memo,Amount\n03/12/2027,03/13/2027,Tea,-1", "2027-03-12", "03/13/2027"),
        ("Buchungstag;Buchungstext;Betrag\n03.04.2027;Tee;-1", "2027-04-03", "German"),
    ],
)
def test_a_clue_outside_the_column_settles_its_order_and_is_reported(load, content, day, clue):
    result = load(content, "transaction")
    assert (result.fields[0]["date"], clue in result.warnings) == (day, True)


@pytest.mark.parametrize(
    "title", ["Version 1.13.2027.4", "From 25.04.2027", "Made 28/03/2027", "From 25/04/2027 to 04/26/2027"]
)
def test_dates_of_another_form_of_both_orders_or_before_the_rows_are_no_clue(load, title):
    with pytest.raises(NeotomaError, match="--day-first"):
        load(f"{title}\n\nDate,Memo,Amount\n03/04/2027,Tea,-1", "transaction")
