from datetime import date

import pytest

from neotoma_core.recall import periods
from neotoma_core.recall.text.words import tokens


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


@pytest.mark.parametrize(
    ("question", "first", "after"),
    [
        ("what expires in the next 60 days", "2026-11-18", "2027-01-18"),
        ("what did we do at Christmas", "2025-12-24", "2025-12-27"),
        ("what is due before Christmas", None, "2026-12-24"),
        ("what is on at Easter", "2027-03-26", "2027-03-30"),
        ("what have I spent since New Year", "2026-01-01", None),
        ("where were we on New Year's Eve 2023", "2023-12-31", "2024-01-01"),
        ("what did we do at the weekend", "2026-11-14", "2026-11-16"),
        ("how much since March", "2026-03-01", None),
        ("what came recently", "2026-11-04", "2026-11-19"),
        ("where was I between 3 and 9 May", "2026-05-03", "2026-05-10"),
        ("where will I be May 3-9", "2027-05-03", "2027-05-10"),
        ("what happened on 25 March", "2026-03-25", "2026-03-26"),
        ("what is on 25 March", "2027-03-25", "2027-03-26"),
        ("what have I got booked in December", "2026-12-01", "2027-01-01"),
        ("what have I ordered in December", "2025-12-01", "2026-01-01"),
        ("last summer", "2026-06-01", "2026-09-01"),
        ("this autumn", "2026-09-01", "2026-12-01"),
        ("last autumn", "2025-09-01", "2025-12-01"),
        ("what will I do in winter", "2026-12-01", "2027-03-01"),
        ("what did I earn in Q3", "2026-07-01", "2026-10-01"),
        ("what will I earn in the fourth quarter", "2026-10-01", "2027-01-01"),
        ("what did I do on Friday", "2026-11-13", "2026-11-14"),
        ("due by the end of next week", None, "2026-11-30"),
        ("what was paid from November to February 2025", "2024-11-01", "2025-03-01"),
        ("what was paid between October and February", "2025-10-01", "2026-03-01"),
        ("from now until Monday", "2026-11-18", "2026-11-24"),
        ("the day after tomorrow", "2026-11-20", "2026-11-21"),
        ("the week after next", "2026-11-30", "2026-12-07"),
        ("what was on the 25th", "2026-10-25", "2026-10-26"),
        ("within a fortnight", "2026-11-18", "2026-12-03"),
        ("the last few days", "2026-11-15", "2026-11-19"),
        ("the rest of the month", "2026-11-18", "2026-12-01"),
    ],
)
def test_a_question_gives_its_period_by_its_tense(question, first, after):
    words = tokens(question)
    span = periods.span_in(words, date(2026, 11, 18), periods.lean_of(words))
    assert [day and str(day) for day in span[:2]] == [first, after]


@pytest.mark.parametrize(
    "question",
    [
        "May I call Jan?",
        "the most recently used",
        "on 31 February",
        "spring onions",
        "at Christmas dinner",
        "gifts for Christmas",
    ],
)
def test_words_that_only_look_like_a_period_are_none(question):
    assert periods.span_in(tokens(question), date(2026, 11, 18), "near") is None
