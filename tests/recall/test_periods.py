from datetime import date

import pytest

from neotoma_core.recall import periods


def spelt(found):
    return ["/".join(str(date.fromordinal(day)) for day in period.ordinals) for period in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on May 7, 2023", ["2023-05-07/2023-05-07"]),
        ("on the 7th of May", ["2024-05-07/2024-05-07"]),
        ("in February", ["2024-02-01/2024-02-29"]),
        ("in summer 2022", ["2022-06-01/2022-08-31"]),
        ("on 03/04/2023", ["2023-03-04/2023-03-04", "2023-04-03/2023-04-03"]),
        ("between 3 May and 9 May 2023", ["2023-05-03/2023-05-09"]),
        ("on 2023/5/7", ["2023-05-07/2023-05-07"]),
        ("in Sept. 2023", ["2023-09-01/2023-09-30"]),
        ("on 31/31/2023", []),
        ("May I see what Jan said?", []),
    ],
)
def test_a_named_period_is_read(text, expected):
    assert spelt(periods.named(text, [2024])[0]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("yesterday", "2024-01-09/2024-01-09"),
        ("last Wednesday", "2024-01-03/2024-01-03"),
        ("last weekend", "2024-01-06/2024-01-07"),
        ("last night", "2024-01-09/2024-01-09"),
        ("This morning", "2024-01-10/2024-01-10"),
        ("a few days back", "2024-01-07/2024-01-07"),
        ("last month", "2023-12-01/2023-12-31"),
        ("two weeks ago", "2023-12-24/2023-12-30"),
    ],
)
def test_a_relative_period_counts_from_the_given_day(text, expected):
    assert spelt(periods.relative(text, date(2024, 1, 10))) == [expected]


def test_a_weekday_or_tomorrow_depends_on_the_day_of_saying():
    assert [periods.is_relative(text) for text in ("See Ana tomorrow", "Due Friday", "Due 3 May")] == [
        True,
        True,
        False,
    ]
