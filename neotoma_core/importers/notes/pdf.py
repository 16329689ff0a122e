"""A PDF's text, as a note."""

import json
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import without_surrogates
from neotoma_core.importers.notes.fields import file_title
from neotoma_core.importers.one_type import fingerprint, instant_of, type_among
from neotoma_core.importers.reading import Format, Parsed, Place, Row, Upload
from neotoma_core.model.values.text import Json, counted
from neotoma_core.model.vault.names import DOCUMENTS, PATH_ID

MAX_SECONDS = 120
_FAULTS = {
    "locked": "is encrypted and needs a password. Open it, save a copy without the password, and import that.",
    "damaged": "is a damaged or incomplete PDF. Download or save it again.",
    "scanned": "has no text, as is usual for a scanned PDF. Run it through text recognition (OCR), and import that.",
    "slow": "takes too long to read. Split it into smaller PDFs, or save its text and import that.",
}
_NO_TITLE = re.compile(
    r"(?i)^(?:untitled|unbenannt|sans titre|microsoft \w+ - |(?:document|slide) ?\d*$)|\.[a-z]{3,4}$"
)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": ""})


def _fits(upload: Upload) -> bool:
    return upload.head.lstrip().startswith(b"%PDF-") or (upload.suffix == "pdf" and b"%PDF-" in upload.head[:1024])


def _read(upload: Upload) -> Parsed:
    entity_type = type_among(DOCUMENTS, "a PDF document", upload)
    found = _extracted(upload.stream.read())
    pages = found.get("pages", [])
    text = without_surrogates("\n\n".join(filter(None, pages))).translate(_LIGATURES)
    if not text.strip():
        fault = found.get("fault") or ("damaged" if None in pages or not pages else "scanned")
        raise NeotomaError(f"{upload.name} {_FAULTS[fault]}")
    title = without_surrogates(found.get("title", "")).translate(_LIGATURES).strip()
    # Many PDFs are called invoice.pdf, and the id that one keeps through its revisions tells them apart.
    identity = f"#{fingerprint(found['id'])}" if found.get("id") else ""
    record = {
        "entity_type": entity_type,
        "external_id": f"{PATH_ID}{upload.name}{identity}",
        "title": title if title and not _NO_TITLE.search(title) else file_title(upload.name),
        "text": text,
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


FORMAT = Format(_fits, _read, max_bytes=200_000_000)
