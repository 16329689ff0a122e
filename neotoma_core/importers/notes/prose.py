"""Markdown and plain text: a note for each file, once it is told apart from a table."""

import csv
import io
import re
from collections import Counter
from itertools import chain

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import Text
from neotoma_core.importers.notes.fields import note_fields
from neotoma_core.importers.notes.tasks import tasks_in
from neotoma_core.importers.one_type import type_among
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Upload
from neotoma_core.importers.recognition import recognise, refuse_binary
from neotoma_core.model.records import MAX_TEXT
from neotoma_core.model.values.text import slug
from neotoma_core.model.vault.names import DOCUMENTS, PATH_ID

MARKDOWN = ("md", "markdown", "mdown", "mkd", "mdx")
_PLAIN = ("txt", "text", "rst", "org", "adoc")
_DOCUMENT = re.compile(r"(?i)\s*(?:<\?xml|<!doctype|<html|\[\s*\{\s*\"|\{\s*\".*\}\s*$)", re.DOTALL)
_FRONT_MATTER = re.compile(r"(?s)\s*(---|\+\+\+)[-+]*[ \t]*\n.*?\1[-+]*[ \t]*(?:\n|$)")
_RULER = re.compile(r"(?m)^ *\|? *:?-{3,}:? *\|")
_HEADER = re.compile(r'[\w" ,;\t|-]*\w"?\n[^\n]')
_SENTENCE_END = tuple(".!?:…。！？")


def is_prose(upload: Upload) -> bool:
    """Tell whether a file is a note. Its name decides only where its content could be either."""
    start = re.sub(r"\r\r?\n?", "\n", upload.start[:50_000])
    if not start.strip() or _DOCUMENT.match(start) or (start[0] == "{" and upload.suffix not in MARKDOWN):
        return False
    try:
        refuse_binary(upload)
        if upload.suffix in MARKDOWN or (_FRONT_MATTER.match(start) and upload.suffix not in ("yml", "yaml")):
            return True
        if recognise(Text(io.BytesIO(start.encode()), upload.name, "utf-8")) != "csv":
            return False
    except NeotomaError:
        return False
    lines = [line[:5000] for line in start.split("\n") if line.strip()][:100]
    if upload.options.columns or (
        upload.options.entity_type and slug(upload.options.entity_type) not in ("note", "notes")
    ):
        return False
    if not _RULER.search(start) and any(_is_table(lines, separator) for separator in ",;\t|"):
        return False
    is_named_plain = upload.suffix in _PLAIN or "." not in upload.name.rpartition("/")[2]
    # A lone word on top may be the header of a table with one column.
    if upload.options.entity_type and lines[0].strip().lower() in ("title", "text"):
        return False
    # A title has a blank line under it, and a header does not.
    is_headed = _HEADER.match(start.lstrip()) and len(lines[0].split()) < 3
    return is_named_plain or (not is_headed and _has_sentences(lines))


def _is_table(lines: list[str], separator: str) -> bool:
    """Tell whether lines split evenly under a header, with more asked of a separator that prose would have too."""
    try:
        rows = list(csv.reader((line.replace("\0", "") for line in lines), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return False
    wide = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 1]
    if len(wide) < 2:
        return False
    width = Counter(map(len, wide)).most_common(1)[0][0]
    header = next(row for row in wide if len(row) >= width)
    body = rows[rows.index(header) :]
    even = sum(len(row) == width for row in body) / len(body)
    is_heading = not header[0].startswith(("- ", "* ")) and not header[-1].rstrip().endswith(("!", "。"))
    words = sum(len(cell.split()) for cell in header) / len(header)
    unquoted = re.sub(r'"[^"]*"', "x", "\n".join(lines))
    if separator in ",;" and 2 * unquoted.count(separator + " ") > unquoted.count(separator):
        # A title may stand above a table, but a letter's first lines with a comma are no header.
        is_heading &= not header[-1].rstrip().endswith((".", "?")) and 2 * len(body) > len(rows)
        is_heading &= rows[0] is header or width > 2 or not header[0].islower()
        return is_heading and words <= 2.5 and (even >= 0.8 or (rows[0] is header and words == 1 and width > 2))
    return is_heading and words <= 6 and 3 * len(wide) > len(rows) and (even >= 0.5 or 2 * len(wide) > len(body))


def _has_sentences(lines: list[str]) -> bool:
    def is_sentence(line: str) -> bool:
        words = line.split()
        is_wordy = len(words) >= 4 and 3 * sum(word.strip(",.;:!?").isalpha() for word in words) >= 2 * len(words)
        return (is_wordy and (len(words) >= 8 or line.rstrip().endswith(_SENTENCE_END))) or "。" in line

    sentences = sum(len(line) for line in lines if is_sentence(line))
    return 2 * sentences > sum(map(len, lines))


def _read(upload: Upload) -> Parsed:
    from neotoma_core.importers.notes import front_matter

    entity_type = type_among(DOCUMENTS, "a text document", upload)
    text = "".join(upload.text.pieces())
    pairs, body, is_broken = front_matter.split(text, upload.name)
    if is_broken:
        upload.warnings.append("The front matter cannot be read, and was kept as part of the text.")
    fields = note_fields(pairs, body.lstrip("\n").rstrip(), upload.name, upload.options.zone)
    record = fields | {"entity_type": entity_type, "external_id": f"{PATH_ID}{upload.name}"}
    place = Place("the whole file", 1, text.rstrip("\n").count("\n") + 1, (0, upload.size))
    kind = "markdown" if pairs or upload.suffix in MARKDOWN else "text"
    above = text.count("\n") - body.count("\n")
    listed = tasks_in(body, f"{PATH_ID}{upload.name}", above) if entity_type == "note" else ()
    return upload.parsed(kind, chain([Row(record, place, {})], listed))


FORMAT = Format(is_prose, _read, max_bytes=MAX_TEXT)
