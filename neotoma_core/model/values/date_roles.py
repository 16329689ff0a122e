"""Finds the dates among values that no schema reads, and tells the date of an event from a start or an expiry."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from neotoma_core.model.values.text import Json, fold, slug, unaccented
from neotoma_core.model.values.times import Unreadable, read_moment

DateRole: TypeAlias = Literal["plain", "term", "bound", "other"]
"""What a key says of its date: only that it is one, that a value holds or ends then, a bare from or to, or nothing."""

DateMeaning: TypeAlias = Literal["happens", "begins", "ends", "yearly", "bookkeeping"]
"""What falls on a key's date: the thing itself, the start of a term, an end or a due date, or a birthday."""

SHORT_SPAN_DAYS = 45
"""What lasts no longer is a stay or a trip, and not a term."""

_PLAIN = re.compile(r"date|day|when|on|datetime|timestamp|datum|fecha|dat[ao]|tag|jour|dia|tarih|дата|日付|日期|날짜")
_TERM = re.compile(
    r"(?:^|_)(?:(?:due|next|last|latest|since|as_of|as_at|end(?:s|ed|ing)?|finish(?:e[sd])?|completed|closed|fin"
    r"|updated|modified|seit|depuis|sinds)(?:_|$)|valid|effecti|expir|renew|deadline|warrant|nachste|letzte|prochain"
    r"|dernier|proxim|prossim|ultim|vigen|vigu?e?[uo]r|effet|echeance|venc|caduc|scad|decorren|geldig|verval|verloop"
    r"|ingang|giltig|gyldig|wazn|platn|voimassa|gecerli|действ)|gu?e?ltig|ablauf|fa?e?llig|frist|wirksam|有効|有效|期限|到期|生效|만료"
)
_BOUND = re.compile(
    r"(?:^|_)(?:from|to|until|till?|through|starting|ab|vo[nm]|bis|du|au|partir|jusqu[a-z]*|desde|hasta|ate|dal|al"
    r"|fino|vanaf|tot|fra|fran|od|do|с|до)(?:_|$)"
)
_TWO_DIGITS = re.compile(r"\d\d")
_DATE_LIKE = re.compile(
    r"(?:\w+[.,]* )?\d\d?(?:\.|er|º)?[ -](?:de )?[^\W\d]{3,12}\.?[ -](?:de )?(?:19|20)\d\d(?!\d).*"
    r"|(?:19|20)\d\d(?:-(?:0[1-9]|1[0-2])|[年년] ?\d\d?[月월].*)|[^\W\d]{3,12} 20\d\d"
    r"|[0-3]?\d([/.-])[0-3]?\d\1(?:19|20)\d\d(?: .*)?|[0-3]?\d/[0-3]?\d/\d\d|[0-3]\d\.[01]\d\.\d\d"
)
_OPENS = re.compile(
    r"(?:^|_)(?:start\w*|begin\w*|check_?in|from|ab|vo[nm]|du|debut|partir|desde|inici?o|dal|vanaf|fra|fran|od|с)(?:_|$)"
)
_CLOSES = re.compile(
    r"(?:^|_)(?:end(?:e|s|ing)?|check_?out|to|until|till?|through|bis|au|fin|jusqu[a-z]*|hasta|ate|al|fino|tot|do"
    r"|до)(?:_|$)"
)
_HOLDS_FROM = re.compile(
    r"(?:^|_)(?:since|as_of|as_at|seit|depuis|sinds|effe[ct]|vigu?e?[uo]r|decorren|ingang)|wirksam|生效"
)
_TO_DO = re.compile(r"due|deadline|next|fa?e?llig|frist|nachste|prochain|proxim|prossim")
_BEHIND = re.compile(r"(?:^|_)(?:last|latest|ended|finished|completed|closed|letzte|dernier|ultim)")
_YEARLY = re.compile(r"birth_?da|of_birth|^(?:dob|bday|born|born_on)$|anniversa|geburts|cumplea|naissance|nacimiento")
_BOOKKEEPING = re.compile(r"(?:^|_)(?:creat|updat|modif|edited|export|import|sync|added|observed|recorded|dtstamp)")
_LONGEST = 40


class Dated(NamedTuple):
    """A date as it compares. `day` is None for one that can only be compared as text, such as `5. März 2027`."""

    text: str
    day: date | None = None
    instant: datetime | None = None

    def differs(self, other: "Dated") -> bool:
        """Tell whether two dates are different ones. A day agrees with any time on it."""
        if self.instant and other.instant:
            if bool(self.instant.tzinfo) == bool(other.instant.tzinfo):
                return self.instant != other.instant
            return self.instant.replace(tzinfo=UTC) != other.instant.replace(tzinfo=UTC)
        return self.text != other.text


@lru_cache(maxsize=4096)
def role_of(key: str) -> DateRole:
    """Return what a key's words say about the date under it."""
    words = unaccented(slug(key))
    if _PLAIN.fullmatch(words) or _PLAIN.fullmatch(fold(key)):
        return "plain"
    if _TERM.search(words) or _TERM.search(fold(key)):
        return "term"
    return "bound" if _BOUND.search(words) else "other"


@lru_cache(maxsize=4096)
def meaning_of(key: str) -> DateMeaning:
    """Return what a key's words say falls on the date under it."""
    words = unaccented(slug(key)) or fold(key)
    if _YEARLY.search(words):
        return "yearly"
    if _BOOKKEEPING.search(words):
        return "bookkeeping"
    if _CLOSES.search(words):
        return "ends"
    if _OPENS.search(words) or _HOLDS_FROM.search(words):
        return "begins"
    return "ends" if role_of(key) == "term" and not _BEHIND.search(words) else "happens"


def is_to_do(key: str) -> bool:
    """Tell whether a key's date is one by which something is to be done, as against one on which a term ends."""
    return bool(_TO_DO.search(unaccented(slug(key))))


def span_keys(keys: Iterable[str]) -> tuple[str, str] | None:
    """Return the keys of a start and of its end, if there are both among some."""
    spelt = sorted((len(key), unaccented(slug(key)), key) for key in keys)
    start, end = (next((key for _, words, key in spelt if edge.search(words)), None) for edge in (_OPENS, _CLOSES))
    return (start, end) if start and end and start != end else None


@lru_cache(maxsize=4096)
def _dated(text: str) -> Dated | None:
    try:
        moment = read_moment(text.strip())
    except Unreadable:
        return Dated(fold(text)) if _DATE_LIKE.fullmatch(fold(text)) else None
    if isinstance(moment, datetime):
        return Dated(moment.date().isoformat(), moment.date(), moment)
    return Dated(moment.isoformat(), moment)


def dated(key: str, value: Json) -> Dated | None:
    """Return a value as a date, if it looks like one or its key says that it is."""
    if type(value) is not str or len(value) > _LONGEST:
        return None
    found = _dated(value) if _TWO_DIGITS.search(value) else None
    return found or (Dated(fold(value)) if role_of(key) == "plain" else None)


def occurrence_dates(values: Mapping[str, Json]) -> dict[str, Dated]:
    """Return, by key, the dates of a record that may say when it happened: those that neither start nor end a term."""
    dates = {key: found for key, value in values.items() if (found := dated(key, value))}
    happened = {key: one for key, one in dates.items() if role_of(key) in ("plain", "other")}
    bounds = sorted((one.day, key) for key, one in dates.items() if one.day and role_of(key) == "bound")
    # From Friday to Sunday is a stay, and not the term of a price.
    if len(bounds) == 2 and (bounds[1][0] - bounds[0][0]).days <= SHORT_SPAN_DAYS:
        happened[bounds[0][1]] = dates[bounds[0][1]]
    return happened
