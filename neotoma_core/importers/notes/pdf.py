"""A PDF's text, as a note. A scan, which has none, is a document."""

import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import without_surrogates
from neotoma_core.importers.documents.records import Content, parsed_as, title_of, wants_document
from neotoma_core.importers.one_type import fingerprint, instant_of, type_among
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Upload
from neotoma_core.model.values.text import Json, counted
from neotoma_core.model.vault.names import DOCUMENTS, PATH_ID

MAX_SECONDS = 120
_FAULTS = {
    "locked": "is encrypted and needs a password. Open it, save a copy without the password, and import that.",
    "damaged": "is a damaged or incomplete PDF. Download or save it again.",
    "slow": "takes too long to read. Split it into smaller PDFs, or save its text and import that.",
}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": ""})


def is_pdf(head: bytes, suffix: str) -> bool:
    """Tell a PDF by its first bytes and the ending of its name."""
    return head.lstrip().startswith(b"%PDF-") or (suffix == "pdf" and b"%PDF-" in head[:1024])


def content_of(data: bytes, name: str) -> Content:
    """Read a PDF's title and its text, of which a scan has none."""
    return _content(_extracted(data), name)


def _content(found: dict[str, Json], name: str) -> Content:
    pages = found.get("pages", [])
    text = without_surrogates("\n\n".join(filter(None, pages))).translate(_LIGATURES)
    if not text.strip() and (None in pages or not pages):
        raise NeotomaError(f"{name} {_FAULTS[found.get('fault', 'damaged')]}")
    return Content("application/pdf", text, without_surrogates(found.get("title", "")).translate(_LIGATURES).strip())


def _read(upload: Upload) -> Parsed:
    entity_type = "" if wants_document(upload) else type_among(DOCUMENTS, "a PDF document", upload)
    found = _extracted(data := upload.stream.read())
    content, pages = _content(found, upload.name), found["pages"]
    if not content.text.strip():
        upload.warnings.append("It has no text, as is usual for a scan, so only its name can be searched for.")
    if not (entity_type and content.text.strip()):
        return parsed_as("pdf", "a PDF document", content, upload, data)
    # Many PDFs are called invoice.pdf, and the id that one keeps through its revisions tells them apart.
    identity = f"#{fingerprint(found['id'])}" if found.get("id") else ""
    record = {
        "entity_type": entity_type,
        "external_id": f"{PATH_ID}{upload.name}{identity}",
        "title": title_of(content.title, upload.name),
        "text": content.text,
    }
    if "revised" in found and (at := instant_of(datetime.fromisoformat(found["revised"]), upload.options.zone)):
        record["observed_at"] = at
    parsed = Parsed("pdf", "utf-8", iter([Row(record, Place(counted(len(pages), "page"), 0, 0), {})]))
    if empty := [number for number, page in enumerate(pages, 1) if not page]:
        parsed.warnings.append(
            f"{counted(len(empty), 'page')} gave no text (blank, scanned or damaged), the first being page {empty[0]}."
        )
    return parsed


def _extracted(data: bytes) -> dict[str, Json]:
    # By its path, so that the process loads the PDF library and not the rest of Neotoma.
    command = [sys.executable, "-P", str(Path(__file__).with_name("pdf_text.py"))]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        return {"fault": "slow"}
    except subprocess.CalledProcessError as error:
        why = error.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {error.returncode}"
        raise NeotomaError(f"The PDF reader stopped ({why}). Save the PDF's text, and import that.") from None
    return dict(json.loads(done.stdout))


FORMAT = Format(lambda upload: is_pdf(upload.head, upload.suffix), _read, max_bytes=200_000_000)
