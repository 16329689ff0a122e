from datetime import date

import pytest


def periods(memory, name, on, key):
    found = memory.versions(name, on).items
    return [(one.state, str((one.preserved | one.fields)[key]), one.since, one.until) for one in found]


@pytest.fixture
def rate(put):
    put("rate", name="Lesson", amount=40, per="hour", observed_at="2026-02-01")
    put("rate", name="Lesson", amount=50, valid_from="2027-01-01", observed_at="2026-10-01")
    put("rate", name="Lesson", amount=45, valid_from="2026-06-01", observed_at="2026-11-01")
    return "Lesson"


def test_the_version_in_force_is_the_same_before_and_after_promotion(memory, rate):
    expected = [
        ("past", "40", None, date(2026, 5, 31)),
        ("in_force", "45", date(2026, 6, 1), date(2026, 12, 31)),
        ("coming", "50", date(2027, 1, 1), None),
    ]
    assert periods(memory, rate, "2026-12-10", "amount") == expected
    memory.review.approve(next(one.id for one in memory.review.pending().items if one.kind == "type"))
    assert "amount" in memory.get(rate).fields
    assert periods(memory, rate, "2026-12-10", "amount") == expected
    assert [one[:2] for one in periods(memory, rate, "2027-01-01", "per")][-1] == ("in_force", "hour")


def test_a_renewal_that_gives_only_its_end_starts_when_the_old_term_is_over(memory, put):
    put("policy", name="Car", premium=400, expires="2026-12-31", observed_at="2026-01-02")
    put("policy", name="Car", premium=450, expires="2027-12-31", observed_at="2026-12-01")
    assert periods(memory, "Car", "2026-12-10", "premium") == [
        ("in_force", "400", None, date(2026, 12, 31)),
        ("coming", "450", date(2027, 1, 1), date(2027, 12, 31)),
    ]


def test_a_date_that_is_put_right_or_a_plan_that_moves_makes_no_version(memory, put):
    put("rate", name="Rent", amount=700, effective_from="2027-01-01")
    put("rate", name="Rent", effective_from="2027-02-01")
    assert periods(memory, "Rent", "2027-01-10", "amount") == [("coming", "700", date(2027, 2, 1), None)]
    put("task", title="Pay", due_date="2027-01-01", priority="low")
    put("task", title="Pay", due_date="2027-02-01", priority="high")
    assert memory.versions("Pay").items == []


def test_the_brief_gives_the_value_in_force_and_then_the_coming_one(memory, rate):
    assert "rate Lesson (amount: 45), then from 2027-01-01: amount: 50" in memory.brief(now="2026-12-10").text
