"""Tables as text: CSV, JSON and JSON Lines. They take whatever no other format has claimed."""

from neotoma_core.importers.reading import Format, Parsed, Upload
from neotoma_core.importers.recognition import recognise, refuse_binary
from neotoma_core.importers.tables.delimited import read_delimited
from neotoma_core.importers.tables.json.files import read_json, read_json_lines

_READERS = {"csv": read_delimited, "json": read_json, "jsonl": read_json_lines}


def _read(upload: Upload) -> Parsed:
    refuse_binary(upload)
    return _READERS[recognise(upload.text)](upload)


FORMAT = Format(lambda upload: True, _read)
