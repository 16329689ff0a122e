"""The small words of a set question: comparisons, the edges of a period, and words that ask for nothing."""

import re
from datetime import date

from neotoma_core.model.values.text import word_set
from neotoma_core.model.values.times import MONTH_NUMBERS
from neotoma_core.recall.periods import Lean, period_at
from neotoma_core.recall.words import FILLER

COMPARISONS = {
    **dict.fromkeys(("no more than", "at most", "up to", "<="), "<="),
    **dict.fromkeys(("no less than", "at least", ">="), ">="),
    **dict.fromkeys(("more than", "greater than", "larger than", "bigger than", "higher than", "longer than"), ">"),
    **dict.fromkeys(("less than", "fewer than", "smaller than", "lower than", "shorter than"), "<"),
    **{"over": ">", "above": ">", "exceeding": ">", ">": ">", "under": "<", "below": "<", "<": "<"},
    **{"exactly": "=", "of": "=", "equal to": "=", "=": "=", "!=": "!=", "between": "between"},
}
EDGES = {
    **dict.fromkeys(("on or before", "no later than", "by", "until", "till", "through", "up to"), "by"),
    **dict.fromkeys(("before", "earlier than", "prior to"), "before"),
    **{"on or after": "since", "since": "since", "after": "after", "later than": "after"},
    **dict.fromkeys(("between", "from", "during", "within", "over", "in", "on", "for"), "in"),
}
CURRENCIES = {"€": "EUR", "euro": "EUR", "$": "USD", "dollar": "USD", "£": "GBP", "pound": "GBP"}
NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
SPENDING = word_set("pay paid spend spent spending expense expenses purchases cost")
EARNING = word_set("receive received earn earned income incoming")
IDLE = FILLER | word_set(
    """made make belong belongs belonging linked related part under attend attended attending work works working
    planned scheduled need needs money stored recorded exist sent send issued called named involving live lives but"""
)
PAST = word_set("did was were had")
ORDERS = {
    **dict.fromkeys(("last", "latest", "recent", "most recent", "newest"), "last"),
    **dict.fromkeys(("first", "earliest", "oldest"), "first"),
    **dict.fromkeys(("biggest", "largest", "highest", "most expensive"), "largest"),
    **dict.fromkeys(("smallest", "lowest", "cheapest"), "smallest"),
    **dict.fromkeys(("coming up", "upcoming", "future"), "ahead"),
    **{"next": "next", "past": "behind"},
}
BEFORE_A_TIME = word_set("in on during before after since until till last this next")


def phrase(words: list[str], meanings: dict[str, str]) -> tuple[str | None, int]:
    """Return the meaning and the length of the longest phrase that some words start with."""
    for length in range(min(3, len(words)), 0, -1):
        if meaning := meanings.get(" ".join(words[:length])):
            return meaning, length
    return None, 0


def span_in(words: list[str], today: date, lean: Lean) -> tuple[list[str], tuple[str, str] | None]:
    """Return words without their first period, and its first day and the day after it. Open ends are "" and "~"."""
    for at in range(len(words)):
        edge, used = phrase(words[at:], EDGES)
        period = period_at(words[at + used :], today, lean)
        # By themselves, Jan and May are as likely people.
        if period and (edge or words[at] not in MONTH_NUMBERS or period.length > 1):
            first, after = period.first.isoformat(), period.after.isoformat()
            spans = {"before": ("", first), "by": ("", after), "after": (after, "~"), "since": (first, "~")}
            return words[:at] + words[at + used + period.length :], spans.get(edge or "", (first, after))
    return words, None
