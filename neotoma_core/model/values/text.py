"""The forms in which text is compared, named and shown."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

import orjson

Json: TypeAlias = Any

_INVISIBLE = dict.fromkeys([0x00AD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKES = str.maketrans("øłđħı", "oldhi")
_SIGNS = {"+": " plus ", "#": " number ", "%": " percent "}
_FINAL_MINUS = re.compile(r"(?<=\w)[-−]$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def fold(text: str) -> str:
    """Return text without its case, spacing and Unicode form."""
    if text.isascii():
        text = text.lower()
    else:
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).translate(_INVISIBLE)
    return " ".join(text.replace("\0", " ").split())


def unaccented(text: str) -> str:
    """Return folded text without the accents of European scripts, so that Émile sorts among the Es."""
    return (
        fold(text) if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", fold(text))).translate(_STROKES)
    )


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """Return a header or key as a field name: `Shoe Size` and `shoeSize` give `shoe_size`."""
    text = _FINAL_MINUS.sub(" minus", fold(_HUMP.sub(" ", name)))
    return "_".join("".join(map(_spelt_out, text)).split())


def _spelt_out(character: str) -> str:
    """Keep letters and digits, and the signs that tell names apart, as in `Price $` and `Price €`, or `A+` and `A`."""
    category = unicodedata.category(character)
    if category == "Sc":
        return f" {unicodedata.name(character, '').lower().removesuffix(' sign').replace('-', ' ')} "
    return character if category[0] in "LNM" else _SIGNS.get(character, " ")


@lru_cache(maxsize=4096)
def label(name: str) -> str:
    """Return the form in which keys match fields and aliases: `E-mail` and `email` are one label."""
    return slug(name).replace("_", "") or fold(name)


def clip(text: str, length: int) -> str:
    """Return text on one line, cut with an ellipsis at the given length."""
    line = " ".join(text[: length * 8].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def canonical(value: Json) -> str:
    """Return a value as JSON that does not depend on the order of its keys."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()


def same(one: Json, other: Json) -> bool:
    """Tell whether two values are the same JSON. To Python, 1, 1.0 and true are equal."""
    return bool(one is other or (one == other and (type(one) is str or canonical(one) == canonical(other))))


def as_text(value: Json) -> str:
    """Return text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else canonical(value)


def quoted(value: Json) -> str:
    """Return the start of a value in quotes, for a message."""
    return '"' + clip(as_text(value), 60).encode(errors="backslashreplace").decode() + '"'


def stands_in(value: Json, text: str) -> bool:
    """Tell whether a value stands in a text as whole words or a whole number, so that 150 is not found in 1,500."""
    wanted, plain = fold(as_text(value)), fold(text)
    if re.fullmatch(r"-?\d+(\.\d+)?", wanted):
        numbers = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", plain).replace(",", "."))
        return float(wanted.lstrip("-")) in map(float, numbers)
    # Scripts without spaces have no edges to their words.
    start, end = (
        "[^\\W_]" if one and ord(one) < 0xE00 and one.isalnum() else "$^" for one in (wanted[:1], wanted[-1:])
    )
    return bool(wanted) and re.search(f"(?<!{start}){re.escape(wanted)}(?!{end})", plain) is not None


def word_set(text: str) -> frozenset[str]:
    """Return the words of a text as a set."""
    return frozenset(text.split())


def counted(number: int, one: str, many: str = "") -> str:
    """Return a number with its noun: `1 entity`, `2,000 entities`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that most resembles the given one, if any does."""
    from rapidfuzz import fuzz, process  # Only now, since every command would wait for it.

    found = process.extractOne(slug(name), list(known), scorer=fuzz.WRatio, score_cutoff=72)
    return found[0] if found else None
