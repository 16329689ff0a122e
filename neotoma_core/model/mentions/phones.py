"""Finds a phone number in any spelling."""

import re
from collections.abc import Iterable
from functools import lru_cache

_RUN = re.compile(r"\+?\(?\d(?:[ ()./\u00a0\u2010-\u2015-]{0,3}\d){6,40}")
_GROUP = re.compile(r"\+?\(?\d+")
SHORTEST = 7


def ending(phone: str) -> str:
    """Return the last digits of a number, which all of its spellings share."""
    return re.sub(r"\D", "", re.split(r"[a-z#]", phone.lower())[0])[-SHORTEST:]


@lru_cache(maxsize=4096)
def among(number: str, phones: frozenset[str]) -> bool:
    """Tell whether a number is one of some others, with or without its country's code."""
    if not (likely := [phone for phone in phones if ending(phone) == ending(number)]):
        return False
    from phonenumbers import MatchType, is_number_match

    # Without a country, "07700 900123" keeps its zero, and "0044" is not read as a country's code.
    def bare(text: str) -> str:
        return re.sub(r"^\(?0", "", re.sub(r"^00", "+", text.strip()))

    same = (MatchType.EXACT_MATCH, MatchType.NSN_MATCH)
    return any(is_number_match(form(number), form(phone)) in same for phone in likely for form in (str, bare))


def find(text: str, phones: Iterable[str]) -> tuple[int, int] | None:
    """Return where a text first holds one of some numbers, which may stand beside other digits."""
    wanted = frozenset(phones)
    for run in _RUN.finditer(text):
        groups = [group.span() for group in _GROUP.finditer(text, *run.span())]
        for place, (start, _) in enumerate(groups):
            for _, end in groups[place:]:
                if len(ending(text[start:end])) == SHORTEST and among(text[start:end], wanted):
                    return start, end
    return None
