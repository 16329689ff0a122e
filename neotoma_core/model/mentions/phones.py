"""Finds a phone number in any spelling."""

import re
from functools import lru_cache

_RUN = re.compile(r"\+?\(?\d(?:[ ()./\u00a0\u2010-\u2015-]{0,3}\d){6,40}")
_GROUP = re.compile(r"\+?\(?\d+")
SHORTEST = 7


def _digits(phone: str) -> str:
    return re.sub(r"\D", "", re.split(r"[a-z#]", phone.lower().replace("(0)", ""))[0])


def ending(phone: str) -> str:
    """Return the last digits of a number, which all of its spellings share."""
    return _digits(phone)[-SHORTEST:]


def last_groups(phone: str) -> set[str]:
    """Return phrases of one or two groups of digits, in one of which any spelling of a number ends."""
    digits = _digits(phone)
    endings = {digits[start:] for start in range(len(digits) - 3)}
    endings |= {prefix + one for one in endings for prefix in ("0", "00") if len(one) >= SHORTEST}
    pairs = {f"{one[:-last]}-{one[-last:]}" for one in endings for last in (1, 2, 3)}
    pairs |= {f"{digits[-3]}-{digits[-2:]}", f"{digits[-3]}-{digits[-2]}-{digits[-1]}"}
    if not phone.startswith(("+", "00")):
        from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

        national = digits.removeprefix("0")
        endings |= {f"{prefix}{code}{national}" for code in COUNTRY_CODE_TO_REGION_CODE for prefix in ("", "00")}
    return endings | pairs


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


def find(text: str, phones: frozenset[str]) -> tuple[int, int] | None:
    """Return where a text first holds one of some numbers, which may stand beside other digits."""
    for run in _RUN.finditer(text):
        groups = [group.span() for group in _GROUP.finditer(text, *run.span())]
        for place, (start, _) in enumerate(groups):
            if place == 1 and run[0].startswith("+"):  # What follows a country's code belongs to that country.
                continue
            for _, end in groups[place:]:
                if len(ending(text[start:end])) == SHORTEST and among(text[start:end], phones):
                    return start, end
    return None
