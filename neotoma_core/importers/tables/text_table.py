"""Tables as text: CSV, JSON and JSON Lines. They take whatever no other format has claimed."""

from neotoma_core.importers.decoding import decode
from neotoma_core.importers.reading import Format, Options, Parsed, Upload
from neotoma_core.importers.recognition import recognise, refuse_binary
from neotoma_core.importers.tables.delimited import read_delimited
from neotoma_core.importers.tables.json.files import read_json, read_json_lines
from neotoma_core.model.schema.lens import Catalog

_READERS = {"csv": read_delimited, "json": read_json, "jsonl": read_json_lines}


def _read(upload: Upload, options: Options, catalog: Catalog) -> Parsed:
    refuse_binary(upload)
    text, warnings = decode(upload.stream, upload.name, options.encoding)
    parsed = _READERS[recognise(text)](text, options, catalog)
    parsed.warnings[:0] = warnings
    return parsed


FORMAT = Format(lambda upload, options: True, _read)
