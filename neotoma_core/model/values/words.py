"""Text as the full-text index sees it. Stored text and queries go through the same preparation."""

import re
import unicodedata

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
    name = snapshot.fields.get(lens.by_name or "", "")
    return prepared(str(name)), prepared("\n".join(indexed_values(snapshot, lens)))


def indexed_values(snapshot: Snapshot, lens: Lens) -> list[str]:
    """Return the texts of all values but the name. They are sorted, so that promoting or renaming moves none."""
    parts = []
    for key, value in snapshot.fields.items():
        field = lens.fields[key]
        if field.type == "phone":
            parts += [str(field.key(number)) for number in elements(value)]
        if key == lens.by_name or field.type == "ref" or key == EXTERNAL_ID:
            continue
        if type(value) is str:
            parts.append(value)
        else:
            _add_texts(value, parts)
    for value in snapshot.preserved.values():
        _add_texts(value, parts)
    parts.sort()
    return parts


def _add_texts(value: Json, parts: list[str]) -> None:
    if type(value) is str:
        parts.append(value)
    elif type(value) in (list, dict):
        for element in value.values() if type(value) is dict else value:
            _add_texts(element, parts)
    elif value is not None and type(value) is not bool:
        parts.append(str(value))
