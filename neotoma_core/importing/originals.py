"""An entity's original: the file that it was read from, or the attachment in a mail of that file."""

from typing import NamedTuple

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.documents import CONTENT_ID, TYPES, safe_file_name
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.model.values.types import elements
from neotoma_core.model.vault.names import DOCUMENTS, PATH_ID
from neotoma_core.results import Original
from neotoma_core.store import Reader, Tracked, blobs, originals

_WHOLE_FILES = {
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "webpage": "text/html",
    "mhtml": "multipart/related",
    **{kind: f"image/{kind}" for kind in ("jpeg", "png", "gif", "webp", "tiff", "heic")},
}
"""The media type of each format whose file is one entity's original."""
_MAIL = ("mbox", "eml")


class _Found(NamedTuple):
    original: Original
    file: dict[str, Json]
    span: tuple[int, int] | None
    keys: list[str]


def described(reader: Reader, entity: Tracked) -> Original | None:
    """Return what an entity's original is, if it has one."""
    found = _find(reader, entity)
    return found.original if found else None


def read(reader: Reader, entity: Tracked) -> tuple[Original, bytes]:
    """Return an entity's original with its bytes."""
    if not (found := _find(reader, entity)):
        cause = f"{quoted(entity.name)} has no original. Only a document or a PDF that was imported has one."
        raise NotFound(cause, code="no_original", entity_id=entity.id)
    with blobs.opened(reader.db, found.file["hash"], found.file["size"]) as stream:
        if found.file["format"] not in _MAIL:
            return found.original, stream.read()
        from neotoma_core.importers import mail

        if (data := mail.attachment(stream, found.file["name"], found.span, found.keys)) is None:
            cause = f"The attachment {quoted(entity.name)} cannot be found in {found.file['name']} any more."
            raise NeotomaError(cause, code="no_original", fix="Open that file in a mail program.", entity_id=entity.id)
        return found.original, data


def _find(reader: Reader, entity: Tracked) -> _Found | None:
    """Return the newest original whose bytes are kept, or else the newest."""
    values = {**entity.snapshot.preserved, **entity.snapshot.fields}
    keys = [key for key in map(str, elements(values.get(EXTERNAL_ID))) if key.startswith(CONTENT_ID)]
    # This spares a contact with a long history the search.
    if not (keys or entity.lens.type in (*TYPES, *DOCUMENTS) or str(values.get(EXTERNAL_ID)).startswith(PATH_ID)):
        return None
    gone = None
    for seq, file, (_, _, _, *span) in originals.file_rows(reader, entity):
        if file["format"] in _WHOLE_FILES:
            name, media_type = file["name"], _WHOLE_FILES[file["format"]]
        elif file["format"] in _MAIL and keys:
            name, media_type = values.get("file_name", entity.name), values.get("media_type", "")
        else:
            continue
        original = Original(
            entity_id=entity.id,
            file_name=safe_file_name(str(name)),
            media_type=str(media_type),
            source_id=f"src_{seq}",
            has_bytes=blobs.is_kept(reader.db, file["hash"]),
        )
        found = _Found(original, file, (span[0], span[1]) if span else None, keys)
        if original.has_bytes:
            return found
        gone = gone or found
    return gone
