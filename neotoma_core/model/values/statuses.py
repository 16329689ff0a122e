"""Which statuses count as closed: done, cancelled, paid and the like."""

import re

from neotoma_core.model.values.text import unaccented, word_set

_CLOSED = word_set(
    """done cancelled canceled closed completed complete finished resolved paid settled void voided archived
    abandoned dropped refunded rejected delivered ended fixed written"""
)


def is_closed(status: object) -> bool:
    """Tell whether a status, such as `paid in full`, says that nothing is left to do."""
    words = re.findall(r"[^\W_]+", unaccented(str(status or "")))
    words = words[1:] if words[:1] == ["fully"] else words
    return bool(words) and words[0] in _CLOSED and not {"part", "partly", "partially"} & set(words)
