from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neotoma_core.model.values.times import Unreadable
from neotoma_core.model.values.types import KEYS, READERS, decimal_from_key, decimal_key

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("field_type", "given_value", "expected"),
    [
        ("text", 42, "42"),
        ("integer", " -12 ", -12),
        ("integer", 3.0, 3),
        ("decimal", 0.1, "0.1"),
        ("decimal", "1,234.50", "1234.50"),
        ("decimal", "-0.00", "0.00"),
        ("decimal", "12345678901234567890.01", "12345678901234567890.01"),
        ("boolean", "No", False),
        ("date", "Jan 5, 2027", "2027-01-05"),
        ("date", "Tuesday, 5th of January 2027", "2027-01-05"),
        ("date", "25/12/2026", "2026-12-25"),
        ("date", "2027-03-15T23:30:00-08:00", "2027-03-15"),
        ("datetime", "2027-07-01 09:00", "2027-07-01T07:00:00Z"),
        ("datetime", "Mon, 15 Mar 2027 09:00:00 +0530", "2027-03-15T03:30:00Z"),
        ("datetime", "March 15, 2027 at 12:15 am", "2027-03-14T23:15:00Z"),
        ("datetime", "2027-03-15", "2027-03-15"),
        ("email", " Ana@Example.COM", "ana@example.com"),
        ("phone", "+49 (30) 555-0100 x12", "+49 (30) 555-0100 x12"),
        ("url", "example.com/a", "example.com/a"),
    ],
)
def test_value_is_read(field_type, given_value, expected):
    assert READERS[field_type](given_value, BERLIN) == expected


@pytest.mark.parametrize(
    ("field_type", "given_value"),
    [
        *(("integer", text) for text in ("10 Elm", "007", "1_000", "1e3", 1.5, True, "9" * 19)),
        *(("decimal", text) for text in ("007", "1,234", "12,50", "NaN", "$5", True, 1e300)),
        *(("date", text) for text in ("next Friday", "03/04/2027", "2027-02-30", "5 Jan", "1/2/27", 20270315)),
        *(("datetime", text) for text in ("2027-03-15 25:00", "2027-03-15 9", "0001-01-01T00:00")),
        ("text", {"a": 1}),
        ("boolean", "maybe"),
        ("email", "a@example.com, b@example.com"),
        ("phone", "ask Ana"),
        ("url", "javascript:alert(1)"),
    ],
)
def test_value_is_not_guessed(field_type, given_value):
    with pytest.raises(Unreadable):
        READERS[field_type](given_value, BERLIN)


numbers = st.decimals(-(10**30), 10**30, places=12) | st.decimals(-20, 20, places=2)


@given(numbers, numbers)
def test_decimal_keys_sort_as_their_numbers_and_give_them_back(one, other):
    first, second = (decimal_key(READERS["decimal"](format(n, "f"), BERLIN)) for n in (one, other))
    assert (first < second, first == second) == (one < other, one == other)
    assert decimal_from_key(first) == Decimal(one)


@given(st.sampled_from(sorted(READERS)), st.text("0123456789-+:./, Tz@aJn٣²") | st.text() | st.floats(-1e308, 1e308))
def test_any_value_is_read_to_a_fixed_point_or_refused(field_type, value):
    try:
        read = READERS[field_type](value, BERLIN)
    except Unreadable:
        return
    assert KEYS[field_type](READERS[field_type](read, BERLIN)) == KEYS[field_type](read)
