"""The values that serve the program that exported a record, and no reader."""

import re
from functools import lru_cache

from neotoma_core.model.values.text import slug

OTHER_DETAILS = "other_details"
"""The field that keeps, a line each, the columns that an import has no field for."""

_BOOKKEEPING = re.compile(
    r"external_id|other_details|original_start|time_zone|id|[gu]?uid|sequence|seq|etag|rev|revision|prodid|dtstamp"
    r"|transp|message_id|thread_id|in_reply_to|checksum|hash|css_?class(?:es)?|x_.+_.+"
    r"|(?:created|updated|modified|last_modified|last_edited)(?:_at|_on|_time)?"
)


@lru_cache(maxsize=1024)
def is_bookkeeping(name: str) -> bool:
    """Tell whether a field or a preserved value serves the program that exported it, rather than a reader."""
    return bool(_BOOKKEEPING.fullmatch(slug(name)))
