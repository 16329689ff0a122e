"""Helpers for formats that give one type of record: its type, a derived id and a time."""

import hashlib
import re
from datetime import date, tzinfo

from neotoma_core.errors import NeedsChoice
from neotoma_core.importers.reading import Upload
from neotoma_core.model.values.text import Json, fold
from neotoma_core.model.values.times import instant_text, to_instant


def type_among(types: tuple[str, ...], what: str, upload: Upload) -> str:
    """Return the type that was asked for, else the first, and refuse one that such a file cannot give."""
    wanted = upload.catalog.lens(upload.options.entity_type).type if upload.options.entity_type else types[0]
    if wanted not in types:
        cause = f"{upload.name} is {what}, which gives a {types[0]} and no {wanted}."
        details: dict[str, Json] = {"argument": "entity_type", "choices": list(types), "file": upload.name}
        raise NeedsChoice(cause, code="wrong_type", fix="Leave out --type.", **details)
    return wanted


def fingerprint(*parts: str) -> str:
    """Return a short hash of some texts, in which case and spacing do not count."""
    return hashlib.sha256("\n".join(map(fold, parts)).encode()).hexdigest()[:20]


def is_plain_id(uid: str) -> bool:
    """Tell whether an id is a word or a count, such as `event-3@example.com`, that another origin could use too."""
    return bool(re.fullmatch(r"[A-Za-z_.-]{0,16}[0-9]{0,7}(?:@.*)?", uid))


def instant_of(moment: date | None, zone: tzinfo) -> str | None:
    """Return a moment as text in UTC, if it can be one."""
    try:
        return instant_text(to_instant(moment, zone)) if moment else None
    except (ValueError, OverflowError):
        return None
