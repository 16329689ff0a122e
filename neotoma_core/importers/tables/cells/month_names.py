"""Dates with the names of months in Western Europe's languages, put into English."""

import re

from neotoma_core.importers.tables.words import word, words
from neotoma_core.model.values.times import MONTHS

# A month goes by how its name starts. The longest start counts.
_STARTS = (
    "jan, ene, gen", "feb, fev", "mar, mrz, mrt, maa", "apr, avr, abr", "may, mai, mei, maj, mag", "jun, juin, giu",
    "jul, juil, lug", "aug, aou, ago", "sep, set", "oct, okt, ott, out", "nov, marras", "dec, dez, dic, des",
)  # fmt: skip
_MONTHS = {start: month for month, starts in zip(MONTHS, _STARTS, strict=True) for start in words(starts)}
_DAYS = words("""mo, di, mi, do, fr, sa, so, montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag,
    lun, mar, mer, jeu, ven, sam, dim, lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche,
    mié, jue, vie, sáb, dom, lunes, martes, miércoles, jueves, viernes, sábado, domingo""")
# A whole date must follow, since `Mar 3, 2026` starts with no Tuesday.
_DAY = re.compile(r"([^\W\d]+)\.?,? (?=\d\d?(?:[-/.]\d\d?[-/.]|(?:\.|er)? ?[^\W\d]{2}))(?!\d\d?(?:st|nd|rd|th))")
_NAMED = re.compile(r"(\d\d?)(?:\.|er|º)?(?: de |[-/ ])?([^\W\d]{3,10})\.?(?: del? |[-/ ])(\d{4}|\d\d)((?: .*)?)")


def in_english(cell: str) -> str:
    """Return a date such as `lundi 2 févr. 2026` as `2 February 2026`, and any other text as it is."""
    if (day := _DAY.match(cell)) and word(day[1]) in _DAYS:
        cell = cell[day.end() :]
    if found := _NAMED.fullmatch(cell):
        for month in filter(None, (_MONTHS.get(word(found[2])[:length]) for length in (6, 4, 3))):
            return f"{found[1]} {month} {found[3]}{found[4]}"
    return cell
