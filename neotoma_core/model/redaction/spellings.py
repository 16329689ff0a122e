"""Finds an entity's names, keys and phone numbers in text."""

import re
from collections.abc import Iterable, Iterator

from neotoma_core.model.values.text import Json, unaccented

_WORD = re.compile(r"[^\W\d_]+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_WORD_GAP = r"[\W_]{0,4}"
_SHORTEST_PHONE, _PHONE_ENDING = 7, 8
_PHONE_GAP = r"[\s()./\u2010-\u2015-]{0,3}"
_FIRST_UNSPACED = "\u0e00"


def words(text: str) -> list[str]:
    """Return the words and numbers of a name or a label: `AnaRuiz2` has three."""
    return _WORD.findall(unaccented(_HUMP.sub(" ", text)))


def texts_in(value: Json) -> Iterator[str]:
    """Yield every text in some JSON, the keys too, and its whole numbers, which may be phone numbers."""
    if isinstance(value, dict | list | tuple):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from texts_in(part)
    elif type(value) in (str, int):
        yield str(value)


def _edge(character: str) -> str:
    """Return what would continue a word or a number. Scripts without spaces have no edges to their words."""
    return r"\d" if character.isdigit() else r"[^\W\d_]" if character < _FIRST_UNSPACED else "$^"


def word_orders(name: str) -> list[list[str]]:
    """Return a name's words as they stand and, if it has several, with the surname first and last."""
    parts = words(name)
    return [parts, parts[-1:] + parts[:-1], parts[1:] + parts[:1]] if " " in name else [parts]


def phone_ending(phone: str) -> str:
    """Return the digits by which a phone number is known whatever its prefix, or none if it is too short."""
    number = re.sub(r"\D", "", re.split(r"[a-z#]", phone.lower())[0])
    return number[-_PHONE_ENDING:] if len(number) >= _SHORTEST_PHONE else ""


def _of_name(name: str) -> Iterator[str]:
    if not words(name):
        yield re.escape(name)
    elif len(name) >= _SHORTEST_PHONE or not name.isdigit():  # A row's number is no name.
        for order in word_orders(name):
            yield f"(?<!{_edge(order[0][0])}){_WORD_GAP.join(order)}(?!{_edge(order[-1][-1])})"


class Spellings:
    """Some names, also as `ruiz_ana.vcf` and `AnaRuiz2` spell them, and phone numbers with any spacing and prefix."""

    def __init__(self, names: Iterable[str], phones: Iterable[str] = ()) -> None:
        self._names = [(words(name), re.compile("|".join(found))) for name in names if (found := [*_of_name(name)])]
        self._phones = [re.compile(_PHONE_GAP.join(one) + r"(?!\d)") for one in set(map(phone_ending, phones)) if one]

    def stand_in(self, value: Json) -> bool:
        """Tell whether one of them stands anywhere in some JSON."""
        if not (self._names or self._phones):
            return False
        text = " ~~~ ".join(texts_in(value))
        plain = unaccented(text)
        # Looking for the words first is many times faster than the patterns.
        likely = [pattern for parts, pattern in self._names if all(part in plain for part in parts)]
        forms = (plain, unaccented(_HUMP.sub(" ", text))) if likely else ()
        return any(one.search(form) for one in likely for form in forms) or any(
            one.search(plain) for one in self._phones
        )
