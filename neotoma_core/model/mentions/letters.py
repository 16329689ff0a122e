"""Text without case and accents, with every character still in its place."""

import re
import unicodedata

from neotoma_core.model.values.text import unaccented

_FIRST_UNSPACED = "\u2e80"
WORD = re.compile(r"\d+|(?:[^\W\d_]|[\u0900-\u0963\u0970-\u0dff])+")
"""A word or a number. Python does not count the vowel signs of Indic scripts as letters."""
_SIGNS = {"’": "'", "ʼ": "'", "‐": "-", "‑": "-", "\u00a0": " ", "\u202f": " ", "\t": " ", "ς": "σ"}


class _Plain(dict[int, str]):
    def __missing__(self, code: int) -> str:
        bare = _SIGNS.get(chr(code)) or unaccented(chr(code))
        self[code] = found = bare if len(bare) == 1 else chr(code).lower()[0]
        return found


_PLAIN = _Plain()
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


def composed(text: str) -> str:
    """Return text in which a letter and its accent are one character."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def plain(text: str) -> str:
    """Return composed text in lower case and without accents. Its length stays."""
    if text.isascii():
        return text.lower()
    # The dotted capital I is the one letter whose lower case is two characters.
    return _NOT_ASCII.sub(lambda found: _PLAIN[ord(found[0])], text.replace("İ", "I").lower())


def words_of(text: str) -> tuple[str, ...]:
    """Return the plain words of a text."""
    return tuple(word.replace("ß", "ss") for word in WORD.findall(plain(composed(text))))


def is_unspaced(character: str) -> bool:
    """Tell whether a character is of a script, such as Chinese or Thai, that leaves no space after a name."""
    return character >= _FIRST_UNSPACED or "\u0e00" <= character <= "\u109f"
