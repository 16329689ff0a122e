import pytest

from neotoma_core import NeedsChoice, NeotomaError

ISSUER = "Hydraulika Wróbel"


@pytest.fixture
def invoice(put):
    put("company", name=ISSUER)
    usual = {"issuer": ISSUER, "amount": "738", "currency": "PLN", "status": "open", "date": "2025-03-01"}
    return lambda number, **fields: put("invoice", number=number, **usual | fields)


def cards(memory):
    return [card for card in memory.review.pending(kind="fact").items if card.settles_invoice]


@pytest.mark.parametrize(
    ("day", "words", "amount", "fits"),
    [
        ("2025-03-09", "PRZELEW FV/041/2025", "-738", True),
        ("2025-03-09", "PRZELEW FV 41-2025", "-738", True),
        ("2025-03-09", "PRZELEW FV0412025", "-738", True),
        ("2026-03-09", "ZA FAKTURE 41/2025", "-738", True),
        ("2025-03-01", "WROBEL HYDRAULIKA TORUN", "-738.00", True),
        ("2025-03-09", "HYDRAULIKA WROB", "-738", True),
        ("2025-02-27", "HYDRAULIKA WROBEL FV/041/2025", "-738", False),
        ("2025-03-09", "HYDRAULIKA WROBEL ZWROT FV/041/2025", "738", False),
        ("2025-03-09", "HYDRAULIKA WROBEL FV/041/2025", "-300", False),
        ("2025-03-09", "PRZELEW FV/141/2025", "-738", False),
        ("2025-03-09", "HYDRAULIKA SOWA", "-738", False),
        ("2025-03-09", "HYDRAULIKA WROBEL FV/007/2025", "-738", False),
        ("2026-03-09", "HYDRAULIKA WROBEL", "-738", False),
    ],
)
def test_a_payment_fits_by_amount_direction_date_and_number_or_party(
    memory, invoice, statement, day, words, amount, fits
):
    own = invoice("FV/041/2025")
    invoice("FV/007/2025", status="paid in full")
    line = statement((day, words, amount))[words]
    assert [[one.id for one in card.entities] for card in cards(memory)] == [[line, own]] * fits


@pytest.mark.parametrize("told", [{"observed_at": "2025-03-01"}, {}])
def test_approving_links_and_marks_paid_as_of_the_payment_and_undo_takes_it_back(memory, invoice, statement, told):
    own = invoice("FV/041/2025", **told)
    line = statement(("2025-03-09", "FV/041/2025", "-738"))["FV/041/2025"]
    before, [card] = memory.digest(), cards(memory)
    shown = memory.review.preview(card.id)
    receipt = memory.review.approve(card.id)
    assert [row.after for row in shown.rows] == [memory.get(line), memory.get(own)]
    assert memory.get(line).fields["invoice"] == own
    assert [memory.get(own, at).fields["status"] for at in ("2025-03-09T12:00", None)] == ["paid", "paid"]
    assert not told or memory.get(own, "2025-03-08").fields["status"] == "open"
    assert cards(memory) == []
    memory.undo(receipt.change_id)
    assert (memory.digest(), cards(memory)) == (before, [card])


def test_two_invoices_that_fit_equally_are_asked_about(memory, invoice, statement):
    first, second = invoice("FV/041/2025"), invoice("FV/042/2025")
    line = statement(("2025-03-09", "HYDRAULIKA WROBEL", "-738"))["HYDRAULIKA WROBEL"]
    [card] = cards(memory)
    for edits in ({}, {"onto": line}):
        with pytest.raises(NeedsChoice) as asked:
            memory.review.approve(card.id, **edits)
        assert (asked.value.details["argument"], set(asked.value.details["choices"])) == ("onto", {first, second})
    with pytest.raises(NeotomaError, match="cannot be edited"):
        memory.review.approve(card.id, name="x")
    memory.review.approve(card.id, onto=second)
    assert [memory.get(one).fields["status"] for one in (first, second)] == ["open", "paid"]
    assert cards(memory) == []


def test_two_payments_that_fit_equally_are_asked_about_unless_one_quotes_the_number(memory, invoice, statement):
    own = invoice("FV/041/2025")
    ids = statement(("2025-03-09", "HYDRAULIKA WROBEL 1", "-738"), ("2025-03-19", "HYDRAULIKA WROBEL 2", "-738"))
    assert [card.choices for card in cards(memory)] == [list(ids.values())]
    quoting = statement(("2025-03-25", "FV/041/2025", "-738"), name="b.csv")["FV/041/2025"]
    assert [[one.id for one in card.entities] for card in cards(memory)] == [[quoting, own]]


def test_equal_monthly_invoices_each_get_their_own_payment(memory, invoice, statement):
    march, april = invoice("A"), invoice("B", date="2025-04-01")
    ids = statement(("2025-03-09", "HYDRAULIKA WROBEL 3", "-738"), ("2025-04-09", "HYDRAULIKA WROBEL 4", "-738"))
    memory.review.approve([card.id for card in cards(memory)])
    assert [memory.get(one).fields["invoice"] for one in ids.values()] == [march, april]


def test_the_owners_own_invoice_is_settled_by_money_in(memory, invoice, statement, put):
    memory.settings.update(owner_id=put("contact", name="Ola Wróbel", company=ISSUER))
    own = invoice("FV/041/2025", client="Piekarnia Kłos")
    ids = statement(("2025-03-09", "PIEKARNIA KLOS", "738"), ("2025-03-09", "FV/041/2025", "-738"))
    assert [[one.id for one in card.entities] for card in cards(memory)] == [[ids["PIEKARNIA KLOS"], own]]


def test_the_balance_after_a_deposit_settles_it_once_though_it_was_entered_twice(memory, invoice, statement, record):
    own = invoice("FV/041/2025")
    record("2025-03-02", "-238", "Zaliczka", invoice=own)
    record("2025-03-08", "-500", "Reszta", counterparty=ISSUER)
    line = statement(("2025-03-09", "HYDRAULIKA WROBEL", "-500"))["HYDRAULIKA WROBEL"]
    assert [[one.id for one in card.entities] for card in cards(memory)] == [[line, own]]
