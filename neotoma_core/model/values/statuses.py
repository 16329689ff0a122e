"""Which statuses count as closed: done, cancelled, paid and the like."""

import re

from neotoma_core.model.values.text import unaccented, word_set

_CLOSED = word_set(
    """done cancelled canceled closed completed complete finished resolved paid settled void voided archived
    abandoned dropped refunded rejected delivered ended fixed written"""
)
_CALLED_OFF = re.compile(r"cancel|called.off|no.?show|missed|postponed|declined|abgesagt|storniert|annul")
_MARKED = re.compile(r"(?i:^\W*cancell?ed\s*[-–:)\]]|[-–:(\[]\s*cancell?ed\W*$)|\bCANCELL?ED\b")

STATUS_KEYS = ("status", "state")


def is_cancelled(status: object) -> bool:
    """Tell whether a status says that something did not, or will not, take place."""
    return bool(_CALLED_OFF.match(unaccented(str(status or ""))))


def says_cancelled(title: str) -> bool:
    """Tell whether an event's title is marked as cancelled, as in `Canceled: Lunch` or `Lunch (cancelled)`."""
    return bool(_MARKED.search(title))


def is_closed(status: object) -> bool:
    """Tell whether a status, such as `paid in full`, says that nothing is left to do."""
    words = re.findall(r"[^\W_]+", unaccented(str(status or "")))
    words = words[1:] if words[:1] == ["fully"] else words
    return bool(words) and words[0] in _CLOSED and not {"part", "partly", "partially"} & set(words)
