"""The record of a note, from its front matter, its body and the name of its file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import tzinfo
from pathlib import PurePosixPath

from neotoma_core.importers.one_type import instant_of
from neotoma_core.model.records import MAX_KEY
from neotoma_core.model.schema.definition import EXTERNAL_ID, RESERVED_KEYS
from neotoma_core.model.values.text import Json, as_text, label
from neotoma_core.model.values.times import Unreadable, read_moment
from neotoma_core.model.values.types import elements
from neotoma_core.model.vault.markdown import as_shown

_OURS = {label(key) for key in (*RESERVED_KEYS, EXTERNAL_ID, "text", "body", "content")}
_REVISED = ("updated", "modified", "lastmod", "lastmodified", "lastmodifiedat", "datemodified", "updatedat")
_HEADING = re.compile(r"(?m)\s*+(?:#[ \t]+(\S.*)$|(\S.*)\n={3,}[ \t]*$)")
_NOTHING: tuple[Json, ...] = ("", "null", "~", [], None)


def file_title(name: str) -> str:
    """Return a file's name without its folders and its ending."""
    return PurePosixPath(name).stem


def note_fields(pairs: Iterable[tuple[str, Json]], body: str, name: str, zone: tzinfo) -> dict[str, Json]:
    """Return a note's fields. No key of its front matter is dropped, and none can steer where the record goes."""
    fields: dict[str, Json] = {}
    tags: list[Json] = []
    for given, value in pairs:
        key = label(given) if label(given) in ("title", "date") else given[: MAX_KEY - 30] or "unnamed"
        if label(key) in ("tags", "tag"):
            tags += _tags(value)
        elif value not in ("", None) and not (key in ("title", "date") and value in _NOTHING):
            key = f"front_matter_{key}" if label(key) in _OURS else key
            key = "front_matter_title" if key == "title" and isinstance(value, list | dict) else key
            fields[f"{key}_{len(fields)}" if fields.get(key, value) != value else key] = value
    by_label = {label(key): value for key, value in fields.items()}
    heading = _HEADING.match(body)
    found = {
        "title": fields.get("title") or (heading and _heading_text(heading)) or file_title(name),
        "date": fields.get("date") or by_label.get("created") or _day_in(file_title(name)),
        "tags": tags,
        "observed_at": next(filter(None, (_revision(by_label.get(key), zone) for key in _REVISED)), None),
    }
    return fields | {key: value for key, value in found.items() if value} | {"text": body or None}


def _heading_text(heading: re.Match[str]) -> str:
    return as_shown(re.sub(r"\s#+$", "", (heading[1] or heading[2]).strip())).strip()


def _tags(value: Json) -> list[Json]:
    if isinstance(value, str):
        value = value.split("," if "," in value else None)
    tags = (tag.strip().removeprefix("#") if isinstance(tag, str) else tag for tag in elements(value))
    return [tag for tag in tags if tag not in _NOTHING]


def _day_in(title: str) -> str | None:
    with suppress(Unreadable):
        return read_moment(title[:10]).isoformat() if re.match(r"\d{4}-\d\d-\d\d(?!\d)", title) else None
    return None


def _revision(value: Json, zone: tzinfo) -> str | None:
    with suppress(Unreadable):
        return instant_of(read_moment(as_text(value)), zone) if value else None
    return None
