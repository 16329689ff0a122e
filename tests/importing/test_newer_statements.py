"""Each payment is stored once, whichever statements list it."""

import pytest

PLAIN = "date,amount,description\n2026-05-02,-4.00,Tram\n2026-05-02,-4.00,Tram\n2026-05-03,-9.00,Clay\n"
STATES = "date,amount,description,State\n"
PENDING, BOOKED = "2026-05-15,-38.20,CARD 7731,Pending\n", "2026-05-18,-38.20,Farm shop,Completed\n"
WAGE = "2026-05-14,900.00,Wage,Completed\n"


@pytest.fixture
def bank(memory):
    return lambda text, **options: memory.import_file("bank.csv", "transaction", content=text.encode(), **options)


def column(memory, field):
    return sorted(str(one.fields.get(field)) for one in memory.find("transaction").items)


@pytest.mark.parametrize("more", ["", "2026-05-04,-1.00,Bun\n"])
def test_payments_gain_the_account_that_is_named_later(memory, bank, more):
    bank(PLAIN)
    assert bank(PLAIN + more, account="Joint").updated == 3
    assert bank(PLAIN + more + "2026-05-05,-2.00,Tea\n", account="Joint").created == 1
    assert bank(PLAIN, account="Card").created == 3
    assert column(memory, "account") == ["Card"] * 3 + ["Joint"] * (4 + bool(more))


def test_one_equal_payment_on_another_card_is_no_overlap(memory, bank):
    bank(PLAIN)
    bank("date,amount,description\n2026-05-03,-9.00,Clay\n2026-05-04,-7.00,Glaze\n", account="Card")
    assert column(memory, "account") == ["Card"] * 2 + ["None"] * 3


def test_words_in_an_unknown_column_keep_equal_payments_apart(memory, bank):
    bank("date,amount,Whither\n2026-06-19,-20.00,Bookshop\n")
    bank("date,amount,Whither\n2026-06-19,-20.00,Garage\n")
    bank("date,amount,Whither\n2026-06-19,-20.00,Garage\n2026-06-19,-20.00,Bookshop\n")
    assert sorted(one.name for one in memory.find("transaction").items) == ["Bookshop", "Garage"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("together", [False, True])
def test_a_pending_payment_is_replaced_by_its_booking(memory, bank, tmp_path, order, together):
    (tmp_path / "bank").mkdir()
    for number, text in enumerate([STATES + WAGE + PENDING, STATES + WAGE + BOOKED][::order]):
        (tmp_path / f"bank/{number}.csv").write_text(text)
        report = memory.import_file(tmp_path / "bank", "transaction") if number or not together else None
    assert report.created + report.updated + report.skipped == report.total
    assert (column(memory, "description"), column(memory, "date")[1]) == (["Farm shop", "Wage"], "2026-05-18")
    assert bank(STATES + WAGE + BOOKED + BOOKED.replace("-18", "-19")).created == 1


def test_a_booking_keeps_what_the_owner_added_and_its_undo_brings_the_pending_one_back(memory, bank, put):
    shop = put("company", name="Farm")
    bank("date,amount,description\nPending,-38.20,FARM SHOP 7731\n2026-05-14,900.00,Wage\n")
    pending = memory.find("transaction", where=["amount<0"]).items[0]
    memory.correct(pending.id, "counterparty", shop)
    before = memory.digest()
    report = bank("date,amount,description\n2026-05-18,-38.20,Farm shop\n")
    booked = memory.get(pending.id).fields
    assert (booked["date"], booked["counterparty"], booked.get("other_details")) == ("2026-05-18", shop, None)
    memory.undo(report.change_id)
    assert memory.digest() == before


@pytest.mark.parametrize("later", [PENDING + BOOKED, BOOKED.replace("05-18", "07-18"), BOOKED.replace("38.2", "3.2")])
def test_another_payment_does_not_replace_a_pending_one(memory, bank, later):
    bank(STATES + PENDING), bank(STATES + later)
    assert column(memory, "description") == ["CARD 7731", "Farm shop"]
