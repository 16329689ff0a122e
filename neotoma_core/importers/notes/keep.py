"""Google Keep's notes from Takeout: a JSON file for each, without an id."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, tzinfo

from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.turns import (
    digest,
    first_text,
    joined,
    list_in,
    moment_in,
    object_in,
    observed,
    whole_in,
)
from neotoma_core.importers.one_type import type_among
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.records import MAX_TEXT
from neotoma_core.model.values.text import Json, clip

_SIGNS = (r"\A[\s\[]*\{", r'"(?:userEdited|created)TimestampUsec"\s*:', r'"(?:isTrashed|textContent|listContent)"\s*:')


def _moment(microseconds: Json) -> datetime | None:
    return moment_in((whole_in(microseconds) or 0) / 1e6)


def _text(note: dict[str, Json]) -> str:
    """Return a note as Markdown: its text, its list as checkboxes, and the links that neither has."""
    boxes = [(object_in(one).get("isChecked"), first_text(one, "text")) for one in list_in(note.get("listContent"))]
    lines = (f"- [{'x' if is_checked else ' '}] {' '.join(text.split())}" for is_checked, text in boxes if text)
    text = joined((first_text(note, "textContent"), "\n".join(lines)))
    links = (first_text(one, "url") for one in list_in(note.get("annotations")))
    return joined((text, "\n".join(link for link in links if link not in text)))


def _fields(note: dict[str, Json], created: datetime | None, zone: tzinfo) -> dict[str, Json]:
    text, files = _text(note), [first_text(one, "filePath") for one in list_in(note.get("attachments"))]
    opening = (
        next((line for line in text.split("\n") if line.strip()), "").removeprefix("- [ ] ").removeprefix("- [x] ")
    )
    text = joined((text, "\n".join(f"Attached: {name}" for name in files if name)))
    return {
        "title": first_text(note, "title").strip() or clip(opening or text, 60),
        "text": text or None,
        "date": created and created.astimezone(zone).date().isoformat(),
        "tags": [name for one in list_in(note.get("labels")) if (name := first_text(one, "name"))] or None,
    }


def rows(upload: Upload) -> Iterator[Row | Unread]:
    """Yield a file's note. It is known by the moment of its creation, since its file's name follows its title."""
    seen = Counter[str]()
    for number, note in enumerate(map(object_in, items(upload.text)), 1):
        place, edited = Place(f"note {number}", 0, 0), _moment(note.get("userEditedTimestampUsec"))
        created = _moment(note.get("createdTimestampUsec"))
        fields = _fields(note, created, upload.options.zone)
        if note.get("isTrashed") is True:
            yield Unread.discarded(place, "trash")
        elif not fields["title"]:
            yield Unread(place, "it is empty.", is_meant=True)
        else:
            # Notes that a program brought into Keep can share a whole second, and old exports give no such time.
            is_unique = created and created.microsecond
            key = digest(created, "" if is_unique else fields["title"] if created else upload.name.rpartition("/")[2])
            seen[key] += 1
            record = {"entity_type": "note", "external_id": f"keep:{key}:{seen[key]}"}
            yield Row(
                record | {name: one for name, one in fields.items() if one} | observed(edited or created), place, {}
            )


def _read(upload: Upload) -> Parsed:
    type_among(("note",), "a note of Google Keep", upload)
    return upload.parsed("keep", rows(upload))


FORMAT = Format(lambda upload: upload.has(*_SIGNS), _read, MAX_TEXT)
