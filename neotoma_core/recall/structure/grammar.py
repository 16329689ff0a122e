"""The small words of a question: comparisons, orders, operations, and where a verb or its object stands."""

import re
from collections.abc import Collection
from typing import Literal, TypeAlias

from neotoma_core.model.values.text import word_set
from neotoma_core.recall.text.words import ASKING, FILLER, OPEN, STOP, TYPE_WORDS

Operation: TypeAlias = Literal["list", "count", "sum", "average"]

MOST_WORDS = 12

COMPARISONS = {
    **dict.fromkeys(("no more than", "at most", "up to", "<="), "<="),
    **dict.fromkeys(("no less than", "at least", ">="), ">="),
    **dict.fromkeys(("more than", "greater than", "larger than", "bigger than", "higher than", "longer than"), ">"),
    **dict.fromkeys(("less than", "fewer than", "smaller than", "lower than", "shorter than"), "<"),
    **{"over": ">", "above": ">", "exceeding": ">", ">": ">", "under": "<", "below": "<", "<": "<"},
    **{"exactly": "=", "of": "=", "equal to": "=", "=": "=", "!=": "!=", "between": "between"},
}
CURRENCIES = {
    **dict.fromkeys(("$", "dollar", "buck"), "USD CAD AUD NZD SGD HKD MXN"),
    **{"€": "EUR", "euro": "EUR", "£": "GBP", "pound": "GBP", "quid": "GBP", "franc": "CHF", "rupee": "INR"},
    **{"eur": "EUR", "usd": "USD", "gbp": "GBP", "rs": "INR", "yen": "JPY", "rand": "ZAR", "kr": "SEK NOK DKK"},
    "r": "ZAR BRL",
}
"""The codes for which a sign or a word may stand, the likeliest first."""
TITLES = word_set("dr mr mrs ms miss prof")
NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_BOUND = re.compile(
    r"(?i)\b((?:over|under|above|below|than|least|most|exceeding) [$€£]? ?)(rs|r|kr)?(\d+(?: \d{3}\b)*(?:[.,]\d+)*)"
    r"((?!st\b|nd\b|rd\b|th\b|[ap]m\b)[a-z]{2,7})?\b"
)
SPENDING = word_set("pay paid paying spend spent spending expense expenses purchases cost costs buy bought outgoings")
EARNING = word_set("receive received earn earned earnings income incoming refund refunds refunded")
IDLE = FILLER | word_set(
    """made make belong belongs belonging linked related part under attend attended attending work works working
    planned scheduled need needs money stored recorded exist sent send issued called named involving live lives but
    overall combined up out off moment already own actually really exactly roughly whole entire date go goes
    went gone come came take took taken put keep logged booked usually normally typically again also one ones
    name names file anything everything something some else mine ours then going remind like regarding time
    stuff things thing back currently end ended there here"""
)
ORDERS = {
    **dict.fromkeys(("last", "latest", "recent", "most recent", "newest"), "last"),
    **dict.fromkeys(("first", "earliest", "oldest"), "first"),
    **dict.fromkeys(("biggest", "largest", "highest", "longest", "heaviest", "most expensive"), "largest"),
    **dict.fromkeys(("smallest", "lowest", "shortest", "lightest", "cheapest"), "smallest"),
    **dict.fromkeys(("coming up", "upcoming", "future"), "ahead"),
    **{"next": "next", "past": "behind"},
}
BEFORE_A_TIME = word_set("in on during before after since until till last this next")
NEGATIONS = word_set("not no neither never without except excluding apart aside besides minus")
COMPARING = word_set("more less fewer compare compared versus vs")
SELF = word_set("i we me us my our mine ours")
OCCASIONS = word_set(
    """see saw seen seeing visit visited visits appointment appointments meet met meeting meetings event been gone
    previous upcoming coming scheduled booked date day long due attend attended times often lesson lessons class
    classes session sessions"""
)
"""Words for taking place, which say nothing of what did."""
WRITING = word_set(
    "hear heard message messaged email emailed mail text texted write wrote written send sent reply say said"
)
FIGURES = word_set("average avg mean typical totals add times often worth")
JOINTS = word_set("and or in on since before after to from with last next")
"""Words that part one name from the next, unless a name has them."""
_LENGTHS = ("distance", "km", "kilometres", "kilometers", "miles", "metres", "meters", "length")
_DURATIONS = ("duration", "minutes", "hours")
CLIENTS = ("client", "customer")
PRICES = ("amount", "total", "price", "cost", "fee", "value", "quote")
TAKINGS = ("takings", "revenue", "earnings", "income", "profit", "pay", "wage")
_MONEY = (*PRICES, *TAKINGS)
UNITS = frozenset((*_LENGTHS, *_DURATIONS))
"""What many things are measured in, and so does not say which is meant."""
MEASURES = {
    "far": _LENGTHS,
    **dict.fromkeys(("longest", "shortest"), (*_LENGTHS, *_DURATIONS)),
    **dict.fromkeys(("long", "time"), (*_DURATIONS, *_LENGTHS)),
    **dict.fromkeys(("worth", "expensive", "cheapest", "money", "make", "made", *SPENDING, *EARNING), _MONEY),
    **dict.fromkeys((*CURRENCIES, "dollars", "euros", "pounds", "rupees"), _MONEY),
    "much": PRICES,
}
"""Words that ask for a number, with the words of the fields that hold it, the likeliest first."""
_PREPOSITIONS = word_set("at on to for from with in of about by before after since until into")
_DETERMINERS = word_set("the a an my our his her their this that")
_SUBJECTS = word_set("i we you he she they who whoever")
_BEFORE_A_VERB = word_set(
    "last first next not never ever still really actually usually just already most recently have has had been"
)
_AUXILIARIES = word_set("did does do has have had will would can could wo ca")
_OPERATIONS: dict[Operation, str] = {
    "average": r"\b(average|avg|mean|typical)\b",
    "count": r"\b(how many|how often|number of|count)\b",
    "sum": r"\b(how (much|far)|total|totals|sum|altogether|add up|c[oa]mes? to|outgoings|^money"
    r"|spen[dt]|spending|earn|earned|cost)\b"
    r"|^what (did|have|has) (\w+ ){1,3}(pay|paid|(make|made) (from|on|off))\b"
    r"|\b(which|what) (month|year|day) .*\b(most|least)\b",
}
WORDS = frozenset().union(
    *(
        STOP,
        IDLE,
        ASKING,
        OPEN,
        SPENDING,
        EARNING,
        NEGATIONS,
        OCCASIONS,
        WRITING,
        FIGURES,
        COMPARING,
        *TYPE_WORDS.values(),
    ),
    *(phrase.split() for phrase in (*COMPARISONS, *ORDERS, *CURRENCIES)),
    word_set("during between within until overdue late"),
    word_set("week weeks weekend month months year years days today tomorrow yesterday"),
)
"""Every word that has a meaning here, and so is no slip for another."""


def with_bounds_apart(text: str) -> str:
    """Return a question with `over R10 000` as `over r 10000`, and `under 5km` as `under 5 km`."""
    return _BOUND.sub(lambda one: f"{one[1]} {one[2] or ''} {one[3].replace(' ', '')} {one[4] or ''}", text)


def phrase(words: list[str], meanings: dict[str, str]) -> tuple[str | None, int]:
    """Return the meaning and the length of the longest phrase that some words start with."""
    for length in range(min(3, len(words)), 0, -1):
        if meaning := meanings.get(" ".join(words[:length])):
            return meaning, length
    return None, 0


def operation(text: str) -> Operation:
    """Return what a question's words, joined by spaces, want done with a set."""
    return next((name for name, form in _OPERATIONS.items() if re.search(form, text)), "list")


def without_comparison(words: list[str]) -> list[str]:
    """Return words without the `more` of `did I spend more`, though with that of `more than 20` and `20 or more`."""
    return [
        word
        for at, word in enumerate(words)
        if word not in COMPARING
        or (words[at + 1 : at + 2] == ["than"] and any(map(NUMBER.fullmatch, words[at + 2 : at + 4])))
        or (words[at - 1 : at] == ["or"] and any(map(NUMBER.fullmatch, words[:at][-3:])))
    ]


def verbs(words: list[str], names: Collection[str]) -> set[str]:
    """Return the words that follow a subject, as in `did I last fill` and `has Ana charged`."""
    found, is_due = set(), False
    for at, word in enumerate(words):
        if word in _SUBJECTS or words[max(0, at - 1) : at + 1] == ["how", "much"]:
            # "How much rent did I pay" has its verb further on.
            is_due = word in _SUBJECTS or not _AUXILIARIES.intersection(words[at + 2 :])
        elif word in ("last", "first") and not _DETERMINERS.intersection(words[:at][-1:]):
            is_due = is_due or bool(_AUXILIARIES.intersection(words[:at]))
        elif word in names:
            is_due = not _SUBJECTS.intersection(words[:at]) and bool(_AUXILIARIES.intersection(words[:at][-4:]))
            is_due = is_due and not is_object(words, at) and SPENDING.isdisjoint(words[at:])
        elif word not in _BEFORE_A_VERB:
            # In "how much has daycare cost" a subject comes first.
            is_subject = words[max(0, at - 3) : at - 1] == ["how", "much"] and words[at - 1] in _AUXILIARIES
            found |= {word} if is_due and not is_subject else set()
            is_due = False
    return found


def is_object(words: list[str], at: int) -> bool:
    """Tell whether a word follows a preposition, and so narrows what is asked."""
    return bool(_PREPOSITIONS.intersection([word for word in words[:at] if word not in _DETERMINERS][-1:]))
