import pytest


@pytest.fixture
def payments(put):
    put("company", name="Corner Shop")
    for description, counterparty, day, amount in [
        ("linked", "Corner Shop", "2024-03-01", "-1"),
        ("as text", "CORNER SHOP 0042", "2024-03-02", "-2"),
        ("other", "Bakery", "2024-03-03", "-3"),
        ("undated", "CORNER SHOP 0042", "Easter", "-4"),
        ("other undated", "Bakery", "Easter", "-5"),
        ("vague", "Bakery", "2024-03-04", "lots"),
    ]:
        put("transaction", description=description, counterparty=counterparty, date=day, amount=amount)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["counterparty~corner"], []),
        (["date!="], []),
        (["date>2024-01-01"], ["undated", "other undated"]),
        (["date!=2024-03-01"], ["undated", "other undated"]),
        (["date>2024-01-01", "counterparty~corner"], ["undated"]),
        (["date>2024-01-01", "counterparty!=Bakery"], ["undated"]),
        (["date>2024-01-01", "amount<-4"], ["other undated", "vague"]),
    ],
)
def test_only_those_that_no_condition_rules_out_count_as_unreadable(memory, payments, where, expected):
    assert [one.name for one in memory.find("transaction", where, unreadable=True).items] == expected
    assert memory.find("transaction", where).unreadable == len(expected)
    assert memory.totals("transaction", where).unreadable == len(expected)


def test_a_sum_counts_only_the_unreadable_amounts_within_its_filters(memory, payments):
    assert memory.totals("transaction", ["counterparty~corner"], sum="amount").unreadable == 0
    assert memory.totals("transaction", ["counterparty~bakery"], sum="amount").unreadable == 1


def test_a_list_that_fits_by_a_readable_element_was_compared(memory, put):
    put("contact", name="Ada", email=["ada@example.com", "ask Bo"])
    assert memory.find("contact", ["email~ada"]).unreadable == 0
    assert memory.find("contact", ["email~cy"]).unreadable == 1


def test_a_name_left_as_text_counts_only_within_the_other_filters(memory, put):
    put("transaction", description="Lesson", counterparty="Ida", amount="-5")
    ida = put("contact", name="Ida")
    assert memory.find("transaction", ["amount>0"], linked_to=ida).unreadable == 0
