"""Tells whether two statements are of one account, by what they call it."""

import re

from neotoma_core.model.values.text import fold

_IBAN = re.compile(r"[a-z]{2}[0-9]{2}[a-z0-9]{11,30}")
_MASK = re.compile(r"[*•…]|xx|\.\.")


def is_number(account: str) -> bool:
    """Tell whether an account is called by its number, or by a part of it."""
    return sum(map(str.isdigit, account)) >= 4


def same_account(one: str, other: str) -> bool | None:
    """Tell whether two accounts are one. None if the names cannot tell, as a number and a nickname cannot."""
    one, other = (fold(account).replace(" ", "") for account in (one, other))
    if not (one and other) or is_number(one) != is_number(other):
        return None
    if one == other or not is_number(one):
        return one == other
    # A bank's code may stand before a slash.
    (short, _), (long, whole) = sorted(((_digits(name), name) for name in (one, other)), key=lambda one: len(one[0]))
    if len(short) > 5 and long.endswith(short) and _IBAN.fullmatch(whole) and long != short:
        return True
    is_masked = _MASK.search(one + " " + other) and short[-4:] == long[-4:]
    return None if is_masked or (short in long and not all(map(_IBAN.fullmatch, (one, other)))) else False


def _digits(account: str) -> str:
    return re.sub(r"\D", "", re.sub(r"^[a-z0-9]{8,11}/(?=.*[0-9]{4})", "", account)).lstrip("0")
