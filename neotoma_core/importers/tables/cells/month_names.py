"""Dates with German, French and Spanish names of months and days, put into English."""

import re

from neotoma_core.importers.tables.words import word, words
from neotoma_core.model.values.times import MONTHS

_NAMES = (
    "januar, jänner, jän, janvier, janv, enero, ene",
    "februar, février, févr, fév, febrero",
    "märz, mrz, mars, marzo",
    "avril, avr, abril, abr",
    "mai, mayo",
    "juni, juin, junio",
    "juli, juillet, juil, julio",
    "août, agosto, ago",
    "septembre, septiembre, setiembre",
    "oktober, okt, octobre, octubre",
    "novembre, noviembre",
    "dezember, dez, décembre, diciembre, dic",
)
_MONTHS = {name: month for month, names in zip(MONTHS, _NAMES, strict=True) for name in words(f"{names}, {month[:3]}")}
_MONTHS |= {word(month): month for month in MONTHS} | {"sept": "September"}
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
    if (found := _NAMED.fullmatch(cell)) and (month := _MONTHS.get(word(found[2]))):
        return f"{found[1]} {month} {found[3]}{found[4]}"
    return cell
