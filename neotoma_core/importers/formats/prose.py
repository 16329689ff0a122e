"""Markdown and plain text: a note for each file."""

from neotoma_core.importers import notes
from neotoma_core.importers.decoding import Text, decode
from neotoma_core.importers.notes.fields import note_fields
from neotoma_core.importers.notes.sniffing import MARKDOWN, is_prose
from neotoma_core.importers.one_type import type_among
from neotoma_core.importers.reading import Format, Options, Parsed, Place, Row, Upload
from neotoma_core.model.records import MAX_TEXT
from neotoma_core.model.schema.lens import Catalog


def _read(upload: Upload, options: Options, catalog: Catalog) -> Parsed:
    from neotoma_core.importers.notes import front_matter

    entity_type = type_among(notes.TYPES, "a text document", upload, options, catalog)
    encoding, warnings = decode(upload.stream, upload.name, options.encoding)
    text = "".join(Text(upload.stream, upload.name, encoding).pieces())
    pairs, body, is_broken = front_matter.split(text)
    if is_broken:
        warnings.append("The front matter cannot be read, and was kept as part of the text.")
    fields = note_fields(pairs, body.lstrip("\n").rstrip(), upload.name, options.zone)
    record = fields | {"entity_type": entity_type, "external_id": f"file:{upload.name}"}
    place = Place("the whole file", 1, text.rstrip("\n").count("\n") + 1, (0, upload.size))
    kind = "markdown" if pairs or upload.suffix in MARKDOWN else "text"
    return Parsed(kind, encoding, iter([Row(record, place, {})]), warnings=warnings)


FORMAT = Format("prose", order=90, fits=is_prose, read=_read, max_bytes=MAX_TEXT)
