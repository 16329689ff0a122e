"""Words and their stems, and the everyday words for types, states and the owner that schemas do not list."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from neotoma_core import store
from neotoma_core.model.values.text import Json, as_text, fold, unaccented, word_set
from neotoma_core.model.values.types import elements

_TOKEN = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\d{4}-\d\d(?:-\d\d)?\b|\d+(?:/\d+)+|(?<![\w-])-?\d+(?:[.,]\d+)*(?!\w)"
    r"|(?:[^\W_]|[\u0900-\u0dff])+|[<>!]=|[<>=€$£]"
)
_ENDING = re.compile(r"(?<=\w)['’](?:s|ve|d|ll|re|m)\b")

_SELF = word_set("user owner me i human you self myself")

CHAT = ("message", "conversation")
PARTIES = ("contact", "company")
FILLER = word_set(
    """a an the of for to from in on at by with about and is are was were be been being am do does did have has had
    having i we me us my our you your it its this that these those there what which who whom whose when where how
    show list give tell find get got see all any every each please can could would will still currently now so far
    right many much number count total sum altogether their them they yet ever just know as"""
)
STOP = FILLER | word_set(
    """or not no but if then than why he she him her his should shall may might must up out into over again also
    last next latest first recent recently most time anything something everything some going go went s t re
    before after since until ago like one regarding remind whoever whats whens wheres whos ca wo"""
)
ASKING = word_set(
    """status state happen happened happening settle settled resolve resolved end ended outcome outcomes history
    progress stand stands update updates news detail details summary summarise summarize story change changed
    changes current work works wrong sorted result info information prefer"""
)
"""Words that say what is wanted of an entity, so that it need not hold them."""
OPEN = word_set(
    """pending open outstanding unfinished remaining remain left unpaid unsettled unresolved incomplete undone owe
    owed"""
)
TYPE_WORDS = {
    "transaction": word_set("payment expense purchase transfer charge spending income"),
    "contact": word_set("person people"),
    "event": word_set("meeting appointment visit calendar schedule agenda"),
    "task": word_set("todo chore"),
    "invoice": word_set("bill"),
    "company": word_set("organisation organization business firm"),
    "conversation": word_set("chat thread"),
    "message": word_set("email mail text"),
}


def tokens(text: str) -> list[str]:
    """Return a text's words, numbers, dates and comparison signs, without case or accents."""
    plain = re.sub(r"n['’]t\b", " not", unaccented(text))
    return _TOKEN.findall(_ENDING.sub("", re.sub(r"\b(to|e)-(?=do|mail)", r"\1", plain)))


def singular(word: str) -> str:
    """Return a noun without a regular plural ending."""
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")) else word


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Return a word's stem as the full-text index has it, so that dispute and disputed are one."""
    return " ".join(store.stems([word])) if word.isalpha() else word


def stems(text: str) -> set[str]:
    """Return the stems of a text's words."""
    return set(map(stem, tokens(text)))


def telling(words: Iterable[str]) -> list[str]:
    """Return, once each, the words that are no stop words."""
    return [word for word in dict.fromkeys(words) if word not in STOP and any(map(str.isalnum, word))]


def owner_speakers(name: str = "", fields: Mapping[str, Json] | None = None) -> set[str]:
    """Return the folded speakers who are the owner: `user` and the like, and their contact's names and addresses."""
    emails = map(as_text, elements((fields or {}).get("email")))
    return {*_SELF, *map(fold, (name, *name.split()[:1], *emails))} - {""}
