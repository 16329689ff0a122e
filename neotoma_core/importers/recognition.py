"""Tells CSV from JSON, and refuses the kinds of file that no format reads."""

import re
from itertools import islice
from typing import Literal

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import Text
from neotoma_core.importers.reading import Upload
from neotoma_core.importers.tables.json.syntax import is_object, is_remark

_EXPORT = "Export the data as CSV or JSON, and import that."
_STORE = f"If it is a Neotoma store or backup, open it with --db. {_EXPORT}"
_SAVE = "Save the sheet as CSV UTF-8, and import that."
_UNPACK = "Unpack it, and import the folder."
_BINARY = (
    (rb"PK\x03\x04.*(?:word/|ppt/|opendocument)", "an office document", _EXPORT),
    (rb"PK\x03\x04.*\[Content_Types\]", "an Office file, such as an XLSX workbook", _SAVE),
    (rb"PK(?:\x03\x04|\x05\x06)", "a zip archive inside another", _UNPACK),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd", "a compressed archive", _UNPACK),
    (rb"\xd0\xcf\x11\xe0", "an old or locked Office file, such as an XLS workbook", _SAVE),
    (rb"SQLite format 3\x00", "an SQLite database", _STORE),
)
_MAIL_HEADER = r"(?:from|to|subject|date|received|return-path|delivered-to|message-id|mime-version):"
_OTHER_TEXT = (
    (
        rf"(?=(?:.*\n){{0,40}}?from:.*@)(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?{_MAIL_HEADER}",
        "an email message without its usual headers",
    ),
    (r"<(?:\?xml|!doctype|!--|html|table|[\w:]+(?: [^>]*)?>\s*<)", "an HTML or XML document"),
    (r"\{\\rtf", "an RTF document"),
    (r"(?:---|\+\+\+) *\n[\w-]+ *[:=]", "a YAML document, or Markdown under another type than note"),
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_JSON_START = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|$)|\[\s*(?:[\[{"\]]|(?:-?[\d.]+|null|true|false)\s*,|$)""")


def refuse_binary(upload: Upload) -> None:
    """Refuse a file that is not text, saying what it is."""
    name, head = upload.name, upload.head[:4096]
    for signature, what, fix in _BINARY:
        if re.match(signature, head, re.DOTALL):
            code = "database_file" if fix is _STORE else "unknown_format"
            raise NeotomaError(f"{name} is {what}, which Neotoma does not read.", code=code, fix=fix, file=name)
    # Fixed-width exports pad their cells with NUL, so that alone does not make a file binary.
    text = re.sub(r"(?<=\w)\x00+(?=[,;|\t\r\n\"]|$)", "", upload.start[:4096])
    if len(_CONTROL.findall(text)) > max(len(text) // 50, 1):
        raise NeotomaError(f"{name} is binary data, not text.", code="unknown_format", fix=_EXPORT, file=name)


def recognise(text: Text) -> Literal["csv", "json", "jsonl"]:
    """Return the format of a text file. Its name counts only where its content would fit two."""
    head = list(islice((line for line in text.lines() if line.strip()), 100))
    if not head:
        raise NeotomaError(f"{text.name} is empty. Export it again, and check that it holds data.")
    start = "".join(line[:300] + "\n" for line in head).lstrip()
    for pattern, what in _OTHER_TEXT:
        if re.match(pattern, start, re.IGNORECASE):
            cause = f"{text.name} is {what}, which Neotoma does not read."
            raise NeotomaError(cause, code="unknown_format", fix=_EXPORT, file=text.name)
    content = [line for line in head if not is_remark(line)] or head
    first, suffix = content[0].strip(), text.name.lower().rpartition(".")[2]
    named_lines = suffix in ("jsonl", "ndjson")
    # An array or wrapper may hold one whole object a line too, but its first line is left open.
    if (len(content) > 1 or named_lines) and not first.endswith(("[", "{")) and not re.match(r"\[\s*\{", first):
        objects = [is_object(line) for line in content[:20]]
        if objects[0] or (any(objects) and named_lines) or 2 * sum(objects) > len(objects):
            return "jsonl"
    if _JSON_START.match(first):
        return "json"
    is_table = re.search(r"[,;\t|]", first) and not first.startswith(("[", "{"))
    return "json" if (named_lines or suffix == "json") and not is_table else "csv"
