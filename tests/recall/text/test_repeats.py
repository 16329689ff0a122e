import pytest
from hypothesis import given
from hypothesis import strategies as st

from neotoma_core.recall.text.repeats import is_repeat


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I'm allergic to peanuts.", "As I said, I am really allergic to peanuts!"),
        ("I'm allergic to peanuts.", "Don't forget that I have a peanut allergy."),
        ("I'm allergic to peanuts.", "Reminder: i’m allergic to peanuts, by the way"),
        ("The rent is 950 euros.", "Just so you know, rent is still 950 euros."),
        ("On Friday I see Ana.", "I see Ana Friday."),
        ("I don't drink coffee.", "I do not drink coffee"),
        ("I'll raise the price of tickets.", "I will raise the ticket price."),
        ("I can't swim.", "I cannot swim."),
        ("我对花生过敏。", "我对花生过敏"),
    ],
)
def test_rephrasings_are_repeats(one, other):
    assert is_repeat(one, other)
    assert is_repeat(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("We meet at 9 am.", "We meet at 9."),
        ("Müller called.", "Muller called."),
        ("The rent is 950 euros.", "The rent is 905 euros."),
        ("The rent is 9.50 euros.", "The rent is 950 euros."),
        ("The rent is $950.", "The rent is €950."),
        ("It is -5 outside.", "It is 5 outside."),
        ("We have two cats.", "We have three cats."),
        ("We have 2 cats and 3 dogs.", "We have 3 cats and 2 dogs."),
        ("We have 2 cats and 3 dogs.", "We have 2 dogs and 3 cats."),
        ("It took thirty seconds.", "It took thirty-two seconds."),
        ("We meet on 2027-03-04.", "We meet on 2027-04-03."),
        ("We meet on Friday.", "We meet on Monday."),
        ("We meet on Friday.", "We meet on Fridays."),
        ("we meet on friday", "we meet on fridays"),
        ("We meet in May.", "We meet in March."),
        ("We meet today.", "We meet tomorrow."),
        ("I called Jan.", "I called Jane."),
        ("Adam called.", "Adams called."),
        ("i called adam", "i called adams"),
        ("We take plan A.", "We take the plan."),
        ("Ana owes Ben.", "Ben owes Ana."),
        ("ana owes ben", "ben owes ana"),
        ("Ana is Ben's boss.", "Ben is Ana's boss."),
        ("Ana is Ben's boss.", "Ana's boss is Ben."),
        ("I like coffee.", "I don't like coffee."),
        ("I like coffee.", "I never like coffee."),
        ("I like coffee.", "I dislike coffee."),
        ("The boiler works.", "The boiler no longer works."),
        ("I want tea, not coffee.", "I want coffee, not tea."),
        ("I prefer tea to coffee.", "I prefer coffee to tea."),
        ("Ich mag Kaffee.", "Ich mag keinen Kaffee."),
        ("我喜欢咖啡", "我不喜欢咖啡"),
        ("I have a dog.", "I have dogs."),
        ("today i called adams", "i called adam today"),
        ("I have a dog.", "I had a dog."),
        ("I'm allergic to peanuts.", "I'm allergic to shellfish."),
        ("The invoice is paid.", "The invoice is paid?"),
        ("Okay, so.", "Yes, please."),
    ],
)
def test_a_difference_in_meaning_is_no_repeat(one, other):
    assert not is_repeat(one, other)
    assert not is_repeat(other, one)


@given(st.text(max_size=30), st.text(max_size=30))
def test_any_two_texts_compare_the_same_both_ways(one, other):
    assert is_repeat(one, other) == is_repeat(other, one)
