"""Text as the full-text index sees it. Stored text and queries go through the same preparation."""

import re
import unicodedata
from collections.abc import Iterator

from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.text import Json, fold
from neotoma_core.model.values.types import elements

# Scripts written without spaces, and pictographs: each character is indexed as a word, and a query is a phrase.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u0f00-\u0fff\u1000-\u109f\u1780-\u17ff\u2600-\u27bf\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uf900-\ufaff\U0001f300-\U0001faff\U00020000-\U0003ffff])"
)
# Indic scripts and Korean join endings to a word, so a query matches the start of one.
_SUFFIXING = re.compile("[\u0900-\u0dff\uac00-\ud7af]$")
# Vowel points of Hebrew and Arabic, joiners and variation selectors, which people leave out when they search.
_OPTIONAL = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u200c\u200d\ufe0e\ufe0f]")
# Letters whose accents SQLite does not take off.
_PLAIN = str.maketrans("øłđħıёάέήίόύώϊϋ", "oldhiеαεηιουωιυ")


def prepared(text: str) -> str:
    """Return text ready for SQLite's tokenizer."""
    if text.isascii():
        return text.replace("\0", " ")
    return _UNSPACED.sub(r" \1 ", _OPTIONAL.sub("", fold(text)).translate(_PLAIN))


def match_expression(query: str) -> str:
    """Return a query in which every word is plain text, or nothing if it has no word."""
    phrases = []
    for word in dict.fromkeys(query.split()):
        text = prepared(word).strip()
        if any(unicodedata.category(c)[0] in "LN" or unicodedata.category(c) == "So" for c in text):
            phrases.append('"' + text.replace('"', '""') + ('"*' if _SUFFIXING.search(text) else '"'))
    return " ".join(phrases)


def indexed_text(snapshot: Snapshot, lens: Lens) -> tuple[str, str]:
    """Return an entity's name and its other values, preserved ones too, as they are indexed."""
    name, parts = "", []
    for key, value in sorted(snapshot.fields.items()):
        if key == lens.by_name:
            name = str(value)
        elif lens.fields[key].type == "ref" or key == EXTERNAL_ID:
            continue
        elif type(value) is str:
            parts.append(value)
        else:
            parts.extend(_texts(value))
        if lens.fields[key].type == "phone":
            parts += [str(lens.fields[key].key(number)) for number in elements(value)]
    for key in sorted(snapshot.preserved):
        parts.extend(_texts(snapshot.preserved[key]))
    return prepared(name), prepared("\n".join(parts))


def _texts(value: Json) -> Iterator[str]:
    if type(value) is dict:
        value = [value[key] for key in sorted(value)]
    if type(value) is list:
        for element in value:
            yield from _texts(element)
    elif value is not None and type(value) is not bool:
        yield str(value)
